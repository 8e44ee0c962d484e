package openshift

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/provider/rootdevice"
)

// parse_install_config returns an installConfigModel. Each data source declares the part that it
// reads, and Terraform drops the rest.

type installConfigModel struct {
	hostsConfigModel
	BootstrapAddresses      []types.String `tfsdk:"bootstrap_addresses"`
	ClusterProvisioningIP   types.String   `tfsdk:"cluster_provisioning_ip"`
	ProvisioningNetwork     types.String   `tfsdk:"provisioning_network"`
	ProvisioningNetworkCIDR types.String   `tfsdk:"provisioning_network_cidr"`
	ProvisioningDHCPRange   types.String   `tfsdk:"provisioning_dhcp_range"`
	BootstrapOSImage        types.String   `tfsdk:"bootstrap_os_image"`
	ClusterOSImage          types.String   `tfsdk:"cluster_os_image"`
}

type clusterModel struct {
	ClusterName     types.String   `tfsdk:"cluster_name"`
	BaseDomain      types.String   `tfsdk:"base_domain"`
	Platform        types.String   `tfsdk:"platform"`
	CloudName       types.String   `tfsdk:"cloud_name"`
	LoadBalancer    types.String   `tfsdk:"load_balancer"`
	MachineNetworks []types.String `tfsdk:"machine_networks"`
	APIVIPs         []types.String `tfsdk:"api_vips"`
	IngressVIPs     []types.String `tfsdk:"ingress_vips"`
	DNSVIP          types.String   `tfsdk:"dns_vip"`
	WorkerReplicas  types.Int64    `tfsdk:"worker_replicas"`
}

type hostsConfigModel struct {
	clusterModel
	BootstrapProvisioningIP types.String            `tfsdk:"bootstrap_provisioning_ip"`
	DNSRecordsType          types.String            `tfsdk:"dns_records_type"`
	CPUPartitioning         types.String            `tfsdk:"cpu_partitioning"`
	MasterReplicas          types.Int64             `tfsdk:"master_replicas"`
	ArbiterReplicas         types.Int64             `tfsdk:"arbiter_replicas"`
	Fencing                 types.Bool              `tfsdk:"fencing"`
	Masters                 map[string]*hostModel   `tfsdk:"masters"`
	Arbiters                map[string]*hostModel   `tfsdk:"arbiters"`
	Workers                 map[string]*hostModel   `tfsdk:"workers"`
	BMCPasswords            map[string]types.String `tfsdk:"bmc_passwords"`
}

type addressesConfigModel struct {
	clusterModel
	BootstrapAddresses []types.String                 `tfsdk:"bootstrap_addresses"`
	Masters            map[string]*hostAddressesModel `tfsdk:"masters"`
	Workers            map[string]*hostAddressesModel `tfsdk:"workers"`
}

type hostAddressesModel struct {
	Index     types.Int64    `tfsdk:"index"`
	Addresses []types.String `tfsdk:"addresses"`
}

type hostModel struct {
	hostAddressesModel
	Name            types.String      `tfsdk:"name"`
	Role            types.String      `tfsdk:"role"`
	BMC             *hostBMCModel     `tfsdk:"bmc"`
	Ports           []hostPortModel   `tfsdk:"ports"`
	BootMode        types.String      `tfsdk:"boot_mode"`
	RootDeviceHints *rootdevice.Hints `tfsdk:"root_device_hints"`
	NetworkConfig   types.String      `tfsdk:"network_config"`
}

type hostBMCModel struct {
	Address             types.String `tfsdk:"address"`
	Username            types.String `tfsdk:"username"`
	DisableVerification types.Bool   `tfsdk:"disable_certificate_verification"`
}

type hostPortModel struct {
	Address    types.String `tfsdk:"address"`
	PXEEnabled types.Bool   `tfsdk:"pxe_enabled"`
}

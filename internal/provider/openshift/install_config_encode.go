package openshift

import (
	"net/netip"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/rootdevice"
)

func encodeInstallConfig(config cluster.InstallConfig) installConfigModel {
	m := installConfigModel{
		hostsConfigModel: hostsConfigModel{
			clusterModel: clusterModel{
				ClusterName: types.StringValue(config.Name), BaseDomain: types.StringValue(config.BaseDomain),
				Platform: types.StringValue(string(config.Platform)), CloudName: convert.TextOrNull(config.CloudName),
				LoadBalancer:    types.StringValue(string(config.LoadBalancer)),
				MachineNetworks: convert.List(config.MachineNetworks, validOrNull[netip.Prefix]),
				APIVIPs:         convert.List(config.APIVIPs, validOrNull[netip.Addr]),
				IngressVIPs:     convert.List(config.IngressVIPs, validOrNull[netip.Addr]),
				DNSVIP:          validOrNull(config.DNSVIP),
				WorkerReplicas:  types.Int64Value(int64(config.WorkerReplicas)),
			},
			BootstrapProvisioningIP: validOrNull(config.Provisioning.BootstrapIP),
			DNSRecordsType:          convert.TextOrNull(string(config.DNSRecords)),
			CPUPartitioning:         types.StringValue(string(config.CPUPartitioning)),
			MasterReplicas:          types.Int64Value(int64(config.MasterReplicas)),
			ArbiterReplicas:         types.Int64Value(int64(config.ArbiterReplicas)),
			Fencing:                 types.BoolValue(config.Fencing),
			Masters:                 encodeHosts(config.Masters),
			Arbiters:                encodeHosts(config.Arbiters),
			Workers:                 encodeHosts(config.Workers),
			BMCPasswords:            map[string]types.String{},
		},
		BootstrapAddresses:      convert.List(config.BootstrapAddresses, validOrNull[netip.Addr]),
		ClusterProvisioningIP:   validOrNull(config.Provisioning.ClusterIP),
		ProvisioningNetwork:     convert.TextOrNull(string(config.Provisioning.Mode)),
		ProvisioningNetworkCIDR: validOrNull(config.Provisioning.Network),
		ProvisioningDHCPRange:   convert.TextOrNull(config.Provisioning.DHCPRange.String()),
		BootstrapOSImage:        convert.TextOrNull(config.BootstrapOSImage),
		ClusterOSImage:          convert.TextOrNull(config.ClusterOSImage),
	}
	for _, host := range slices.Concat(config.Masters, config.Arbiters, config.Workers) {
		if host.HasBMC() {
			m.BMCPasswords[host.Name] = types.StringValue(host.Password)
		}
	}
	return m
}

func encodeHosts(hosts []cluster.Host) map[string]*hostModel {
	encoded := map[string]*hostModel{}
	for i, host := range hosts {
		encoded[host.Name] = &hostModel{
			hostAddressesModel: hostAddressesModel{Index: types.Int64Value(int64(i)), Addresses: convert.List(host.Addresses, validOrNull[netip.Addr])},
			Name:               types.StringValue(host.Name),
			Role:               types.StringValue(string(host.Role)),
			Ports:              []hostPortModel{{Address: types.StringValue(host.BootMAC), PXEEnabled: types.BoolValue(true)}},
			BootMode:           types.StringValue(string(host.BootMode)),
			RootDeviceHints:    rootdevice.Encode(host.RootDeviceHints),
			NetworkConfig:      convert.TextOrNull(host.NetworkConfig),
		}
		if host.HasBMC() {
			encoded[host.Name].BMC = &hostBMCModel{
				Address: types.StringValue(host.BMC.Address), Username: types.StringValue(host.Username),
				DisableVerification: types.BoolValue(host.DisableCertificateVerification),
			}
		}
	}
	return encoded
}

func validOrNull[T interface {
	IsValid() bool
	String() string
}](address T) types.String {
	if !address.IsValid() {
		return types.StringNull()
	}
	return types.StringValue(address.String())
}

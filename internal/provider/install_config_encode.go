package provider

import (
	"net/netip"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

func encodeInstallConfig(config cluster.InstallConfig) installConfigModel {
	m := installConfigModel{
		hostsConfigModel: hostsConfigModel{
			clusterModel: clusterModel{
				ClusterName: types.StringValue(config.Name), BaseDomain: types.StringValue(config.BaseDomain),
				Platform: types.StringValue(string(config.Platform)), CloudName: textOrNull(config.CloudName),
				LoadBalancer:    types.StringValue(string(config.LoadBalancer)),
				MachineNetworks: dataList(config.MachineNetworks, validOrNull[netip.Prefix]),
				APIVIPs:         dataList(config.APIVIPs, validOrNull[netip.Addr]),
				IngressVIPs:     dataList(config.IngressVIPs, validOrNull[netip.Addr]),
				DNSVIP:          validOrNull(config.DNSVIP),
				WorkerReplicas:  types.Int64Value(int64(config.WorkerReplicas)),
			},
			BootstrapProvisioningIP: validOrNull(config.Provisioning.BootstrapIP),
			DNSRecordsType:          textOrNull(string(config.DNSRecords)),
			CPUPartitioning:         types.StringValue(string(config.CPUPartitioning)),
			MasterReplicas:          types.Int64Value(int64(config.MasterReplicas)),
			ArbiterReplicas:         types.Int64Value(int64(config.ArbiterReplicas)),
			Fencing:                 types.BoolValue(config.Fencing),
			Masters:                 encodeHosts(config.Masters),
			Arbiters:                encodeHosts(config.Arbiters),
			Workers:                 encodeHosts(config.Workers),
			BMCPasswords:            map[string]types.String{},
		},
		BootstrapAddresses:      dataList(config.BootstrapAddresses, validOrNull[netip.Addr]),
		ClusterProvisioningIP:   validOrNull(config.Provisioning.ClusterIP),
		ProvisioningNetwork:     textOrNull(string(config.Provisioning.Mode)),
		ProvisioningNetworkCIDR: validOrNull(config.Provisioning.Network),
		ProvisioningDHCPRange:   textOrNull(config.Provisioning.DHCPRange.String()),
		BootstrapOSImage:        textOrNull(config.BootstrapOSImage),
		ClusterOSImage:          textOrNull(config.ClusterOSImage),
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
			hostAddressesModel: hostAddressesModel{Index: types.Int64Value(int64(i)), Addresses: dataList(host.Addresses, validOrNull[netip.Addr])},
			Name:               types.StringValue(host.Name),
			Role:               types.StringValue(string(host.Role)),
			Ports:              []nodePortModel{{Address: types.StringValue(host.BootMAC), PXEEnabled: types.BoolValue(true)}},
			BootMode:           types.StringValue(string(host.BootMode)),
			RootDeviceHints:    encodeRootDeviceHints(host.RootDeviceHints),
			NetworkConfig:      textOrNull(host.NetworkConfig),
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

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
			},
			BootstrapProvisioningIP: validOrNull(config.Provisioning.BootstrapIP),
			WorkerReplicas:          types.Int64Value(int64(config.WorkerReplicas)),
			Masters:                 encodeHosts(config.Masters),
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
	for _, host := range slices.Concat(config.Masters, config.Workers) {
		m.BMCPasswords[host.Name] = types.StringValue(host.Password)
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
			BMC: hostBMCModel{
				Address: types.StringValue(host.BMC.Address), Username: types.StringValue(host.Username),
				DisableVerification: types.BoolValue(host.DisableCertificateVerification),
			},
			Ports:           []nodePortModel{{Address: types.StringValue(host.BootMAC), PXEEnabled: types.BoolValue(true)}},
			BootMode:        types.StringValue(string(host.BootMode)),
			RootDeviceHints: encodeRootDeviceHints(host.RootDeviceHints),
			NetworkConfig:   textOrNull(host.NetworkConfig),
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

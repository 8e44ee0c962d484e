package openshift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// argumentPath is the path of an argument, for the errors of package cluster.
type argumentPath string

const installConfigPath argumentPath = "install_config"

func (p argumentPath) field(name string) argumentPath { return p + "." + argumentPath(name) }
func (p argumentPath) key(key string) argumentPath {
	return argumentPath(fmt.Sprintf("%s[%.80q]", p, key))
}
func (p argumentPath) item(i int) argumentPath { return argumentPath(fmt.Sprintf("%s[%d]", p, i)) }

func (p argumentPath) text(value types.String) cluster.Text { return p.literal(value.ValueString()) }
func (p argumentPath) literal(value string) cluster.Text {
	return cluster.Text{Path: string(p), Value: value}
}

func (p argumentPath) number(value types.Int64) cluster.Text {
	if value.IsNull() {
		return p.literal("")
	}
	return p.literal(value.String())
}

func (p argumentPath) list(values []types.String) cluster.List {
	list := cluster.List{Path: string(p)}
	for i, value := range values {
		list.Items = append(list.Items, p.item(i).text(value))
	}
	return list
}

// eachEntry decodes a map's entries in the order of their keys.
func eachEntry[V, T any](at argumentPath, entries map[string]V, decode func(at argumentPath, key string, value V) T) []T {
	return convert.List(slices.Sorted(maps.Keys(entries)), func(key string) T { return decode(at.key(key), key, entries[key]) })
}

// hostSettings decodes a map by host name.
func hostSettings[V, T any](at argumentPath, entries map[string]V, decode func(argumentPath, V) T) []cluster.HostSetting[T] {
	return eachEntry(at, entries, func(at argumentPath, name string, value V) cluster.HostSetting[T] {
		return cluster.HostSetting[T]{Host: at.literal(name), Value: decode(at, value)}
	})
}

func (m clusterModel) decode() cluster.Input {
	at := installConfigPath.field
	return cluster.Input{
		Name: at("cluster_name").text(m.ClusterName), BaseDomain: at("base_domain").text(m.BaseDomain),
		Platform: at("platform").text(m.Platform), CloudName: at("cloud_name").text(m.CloudName),
		LoadBalancer: at("load_balancer").text(m.LoadBalancer), MachineNetworks: at("machine_networks").list(m.MachineNetworks),
		APIVIPs: at("api_vips").list(m.APIVIPs), IngressVIPs: at("ingress_vips").list(m.IngressVIPs), DNSVIP: at("dns_vip").text(m.DNSVIP),
	}
}

func (m hostsConfigModel) decode() cluster.Input {
	in, at := m.clusterModel.decode(), installConfigPath.field
	in.DNSRecords, in.CPUPartitioning = at("dns_records_type").text(m.DNSRecordsType), at("cpu_partitioning").text(m.CPUPartitioning)
	return in
}

func decodeHostAddresses(at argumentPath, name string, m *hostAddressesModel) cluster.HostInput {
	if m == nil {
		m = new(hostAddressesModel)
	}
	return cluster.HostInput{Name: at.literal(name), Index: m.Index.ValueInt64(), Addresses: at.field("addresses").list(m.Addresses)}
}

func (m hostsConfigModel) decodeHost(at argumentPath, name string, host *hostModel) cluster.HostInput {
	if host == nil {
		host = new(hostModel)
	}
	in, bmc := decodeHostAddresses(at, name, &host.hostAddressesModel), at.field("bmc")
	in.Role, in.BootMode = at.field("role").text(host.Role), at.field("boot_mode").text(host.BootMode)
	login := cmp.Or(host.BMC, new(hostBMCModel))
	in.BMCAddress, in.Username = bmc.field("address").text(login.Address), bmc.field("username").text(login.Username)
	in.Password = installConfigPath.field("bmc_passwords").key(name).text(m.BMCPasswords[name])
	in.DisableCertificateVerification = login.DisableVerification.ValueBool()
	in.NetworkConfig = host.NetworkConfig.ValueString()
	if in.BootMAC = at.field("ports").item(0).field("address").literal(""); len(host.Ports) > 0 {
		in.BootMAC.Value = host.Ports[0].Address.ValueString()
	}
	if host.RootDeviceHints != nil {
		in.RootDeviceHints = host.RootDeviceHints.Decode()
	}
	in.HintPath = func(hint string) string { return string(at.field("root_device_hints").field(hint)) }
	return in
}

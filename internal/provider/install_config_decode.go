package provider

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

// place is the path of an argument, for the errors of package cluster.
type place string

const installConfigPlace place = "install_config"

func (p place) field(name string) place { return p + "." + place(name) }
func (p place) key(key string) place    { return place(fmt.Sprintf("%s[%.80q]", p, key)) }
func (p place) item(i int) place        { return place(fmt.Sprintf("%s[%d]", p, i)) }

func (p place) text(value types.String) cluster.Text { return p.literal(value.ValueString()) }
func (p place) literal(value string) cluster.Text    { return cluster.Text{Path: string(p), Value: value} }

func (p place) number(value types.Int64) cluster.Text {
	if value.IsNull() {
		return p.literal("")
	}
	return p.literal(value.String())
}

func (p place) list(values []types.String) cluster.List {
	list := cluster.List{Path: string(p)}
	for i, value := range values {
		list.Items = append(list.Items, p.item(i).text(value))
	}
	return list
}

// eachEntry decodes a map's entries in the order of their keys.
func eachEntry[V, T any](at place, entries map[string]V, decode func(at place, key string, value V) T) []T {
	return dataList(slices.Sorted(maps.Keys(entries)), func(key string) T { return decode(at.key(key), key, entries[key]) })
}

// hostSettings decodes a map by host name.
func hostSettings[V, T any](at place, entries map[string]V, decode func(place, V) T) []cluster.HostSetting[T] {
	return eachEntry(at, entries, func(at place, name string, value V) cluster.HostSetting[T] {
		return cluster.HostSetting[T]{Host: at.literal(name), Value: decode(at, value)}
	})
}

func (m clusterModel) decode() cluster.Input {
	at := installConfigPlace.field
	return cluster.Input{
		Name: at("cluster_name").text(m.ClusterName), BaseDomain: at("base_domain").text(m.BaseDomain),
		Platform: at("platform").text(m.Platform), CloudName: at("cloud_name").text(m.CloudName),
		LoadBalancer: at("load_balancer").text(m.LoadBalancer), MachineNetworks: at("machine_networks").list(m.MachineNetworks),
		APIVIPs: at("api_vips").list(m.APIVIPs), IngressVIPs: at("ingress_vips").list(m.IngressVIPs), DNSVIP: at("dns_vip").text(m.DNSVIP),
	}
}

func (m hostsConfigModel) decode() cluster.Input {
	in, at := m.clusterModel.decode(), installConfigPlace.field
	in.DNSRecords, in.CPUPartitioning = at("dns_records_type").text(m.DNSRecordsType), at("cpu_partitioning").text(m.CPUPartitioning)
	return in
}

func decodeHostAddresses(at place, name string, m *hostAddressesModel) cluster.HostInput {
	if m == nil {
		m = new(hostAddressesModel)
	}
	return cluster.HostInput{Name: at.literal(name), Index: m.Index.ValueInt64(), Addresses: at.field("addresses").list(m.Addresses)}
}

func (m hostsConfigModel) decodeHost(at place, name string, host *hostModel) cluster.HostInput {
	if host == nil {
		host = new(hostModel)
	}
	in, bmc := decodeHostAddresses(at, name, &host.hostAddressesModel), at.field("bmc")
	in.Role, in.BootMode = at.field("role").text(host.Role), at.field("boot_mode").text(host.BootMode)
	login := cmp.Or(host.BMC, new(hostBMCModel))
	in.BMCAddress, in.Username = bmc.field("address").text(login.Address), bmc.field("username").text(login.Username)
	in.Password = installConfigPlace.field("bmc_passwords").key(name).text(m.BMCPasswords[name])
	in.DisableCertificateVerification = login.DisableVerification.ValueBool()
	in.NetworkConfig = host.NetworkConfig.ValueString()
	if in.BootMAC = at.field("ports").item(0).field("address").literal(""); len(host.Ports) > 0 {
		in.BootMAC.Value = host.Ports[0].Address.ValueString()
	}
	if host.RootDeviceHints != nil {
		in.RootDeviceHints = host.RootDeviceHints.decode()
	}
	in.HintPath = func(hint string) string { return string(at.field("root_device_hints").field(hint)) }
	return in
}

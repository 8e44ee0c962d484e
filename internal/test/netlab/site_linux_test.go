package netlab_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const domain = "ostest.example.com"

// Each address is the same place in every machine network.
const (
	clientPlace, dnsPlace, ingressPlace, apiPlace, bootstrapPlace = 1, 3, 4, 5, 9
	firstMasterPlace                                              = 20
)

// site is a bootstrap host, three masters and a client on one segment.
type site struct {
	t                 *testing.T
	networks          []netip.Prefix
	coreDNS           string
	client, bootstrap *host
	masters           []*host
}

func (s *site) addresses(place int) []netip.Addr {
	var addresses []netip.Addr
	for _, network := range s.networks {
		ip := network.Addr()
		for range place {
			ip = ip.Next()
		}
		addresses = append(addresses, ip)
	}
	return addresses
}

func (s *site) plugIn(name, link string, place int) *host {
	var prefixes []netip.Prefix
	for i, ip := range s.addresses(place) {
		prefixes = append(prefixes, netip.PrefixFrom(ip, s.networks[i].Bits()))
	}
	return plugIn(s.t, name, link, prefixes)
}

func (s *site) hosts() []*host { return append([]*host{s.bootstrap}, s.masters...) }

// holder returns the host that has a VIP, or an error unless there is exactly one.
func (s *site) holder(vip netip.Addr) (*host, error) {
	holders := slices.DeleteFunc(s.hosts(), func(h *host) bool { return !h.holds(vip) })
	if len(holders) != 1 {
		return nil, fmt.Errorf("%d hosts have %s", len(holders), vip)
	}
	return holders[0], nil
}

// newSite gives each host the files that Terraform renders for it, and starts nothing.
func newSite(t *testing.T, coreDNS, vrrp string, networks ...string) *site {
	s := &site{t: t, coreDNS: coreDNS}
	for _, network := range networks {
		s.networks = append(s.networks, netip.MustParsePrefix(network))
	}
	newSegment(t)
	s.client, s.bootstrap = s.plugIn("client", "eth0", clientPlace), s.plugIn("bootstrap", "ens3", bootstrapPlace)
	for i := range 3 {
		s.masters = append(s.masters, s.plugIn(fmt.Sprintf("master-%d", i), "br-ex", firstMasterPlace+i))
	}

	rendered := s.render(vrrp)
	s.bootstrap.ignite(rendered.Text("bootstrap", "ignition"))
	for _, master := range s.masters {
		master.ignite(rendered.Text("masters", master.name, "ignition"))
	}
	return s
}

func (s *site) render(vrrp string) testbed.Object {
	list := func(place int) []byte {
		encoded, _ := json.Marshal(s.addresses(place))
		return encoded
	}
	var networks, hosts, addresses strings.Builder
	for _, network := range s.networks {
		fmt.Fprintf(&networks, "{cidr: %q},", network)
	}
	for i, master := range s.masters {
		fmt.Fprintf(&hosts, "\n    - {name: %[1]s, bootMACAddress: '52:54:00:00:00:0%[2]d', bmc: {address: '%[1]s', username: u, password: p}}", master.name, i)
		fmt.Fprintf(&addresses, "%s = %s,", master.name, list(firstMasterPlace+i))
	}
	bootstrap := list(bootstrapPlace)
	if vrrp == "multicast" {
		bootstrap = []byte("null")
	}

	w := testbed.NewWorkspace(s.t)
	w.Write("install-config.yaml", fmt.Sprintf(`
metadata: {name: ostest}
baseDomain: example.com
networking: {machineNetwork: [%s]}
platform:
  baremetal:
    apiVIPs: %s
    ingressVIPs: %s
    dnsVIP: %q
    hosts: %s
`, &networks, list(apiPlace), list(ingressPlace), s.addresses(dnsPlace)[0], &hosts))
	w.Write("main.tf", testbed.RequiredProviders+fmt.Sprintf(`
data "ironic_control_plane_services" "lab" {
  install_config      = provider::ironic::parse_install_config(file("install-config.yaml"))
  images              = { for tag in ["coredns", "haproxy", "keepalived"] : tag => "localhost/${tag}" }
  addresses           = { %s }
  bootstrap_addresses = %s
  interface           = "br-ex"
  bootstrap_interface = "ens3"
  vrrp                = %q
  revision            = 3
  dns_upstreams       = %s
  etcd_srv_records    = true
}

output "services" {
  value = data.ironic_control_plane_services.lab
}
`, &addresses, bootstrap, vrrp, list(clientPlace)))
	w.Run("apply", "-auto-approve")
	return testbed.ParseObject(w.Run("output", "-json", "services"))
}

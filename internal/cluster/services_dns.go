package cluster

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// dnsEntry gives names to addresses. The first name is the answer to a reverse lookup.
type dnsEntry struct {
	Names     []string
	Addresses Addresses
	// path is where a host's addresses were given.
	path string
}

// DNSEntries has every name but the wildcard for applications.
func (c controlPlane) DNSEntries() []dnsEntry {
	entries := []dnsEntry{{Names: []string{"api-int." + c.Domain(), "api." + c.Domain()}, Addresses: c.APIVIPs}}
	etcd := c.EtcdNames()
	for i, n := range slices.Concat(c.Masters, c.Workers) {
		entry := dnsEntry{Names: []string{n.Name}, Addresses: n.Addresses, path: n.path}
		// A name with dots is taken to be a full one.
		if !strings.Contains(n.Name, ".") {
			entry.Names = []string{n.Name + "." + c.Domain(), n.Name}
		}
		if i < len(etcd) && etcd[i] != entry.Names[0] {
			entry.Names = append(entry.Names, etcd[i])
		}
		entries = append(entries, entry)
	}
	return entries
}

// EtcdNames are the targets of the SRV records, one for each master, if they were asked for.
func (c controlPlane) EtcdNames() []string {
	var names []string
	for i := 0; c.EtcdRecords && i < len(c.Masters); i++ {
		names = append(names, fmt.Sprintf("etcd-%d.%s", i, c.Domain()))
	}
	return names
}

// checkNames refuses a host whose name would change what another name resolves to.
func (c controlPlane) checkNames(p *Problems) {
	const maxDNSName = 253
	taken := map[string]bool{}
	for _, entry := range c.DNSEntries() {
		for _, name := range entry.Names {
			switch {
			case len(name) > maxDNSName:
				p.addf(entry.path, "this host's DNS name is longer than %d characters", maxDNSName)
			case taken[name] || strings.HasSuffix("."+name, ".apps."+c.Domain()):
				p.addf(entry.path, "this host's DNS name %s has another use in the cluster: rename the host", name)
			}
			taken[name] = true
		}
	}
}

// Resolvers are the servers that a host asks: its own CoreDNS, and the site's until that runs.
func (h servicesHost) Resolvers() []netip.Addr {
	own := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	// Pods copy the host's resolvers, and have a loopback of their own.
	if len(h.Self.Addresses) > 0 {
		own = h.Self.Addresses[0]
	}
	// A CoreDNS that reads this list skips the host's address only in the primary family, and would ask itself at the other.
	if primary, has := h.Self.Addresses.like(h.APIVIPs[0]); has {
		own = primary
	}
	return append([]netip.Addr{own}, h.DNSUpstreams...)
}

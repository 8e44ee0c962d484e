package bootstrap

import (
	"fmt"
	"net"
	"net/netip"
)

// CheckSubnet refuses a DHCP range that leaves the subnet of the bootstrap host's address, since dnsmasq would start
// and then offer nothing. addresses are this machine's. It cannot judge on a machine that lacks the address.
func (s Settings) CheckSubnet(addresses []net.Addr) (err error) {
	for _, address := range addresses {
		own, _ := netip.ParsePrefix(address.String())
		switch {
		case !s.HasDHCP() || own.Addr() != s.IP:
		case own.Contains(s.FirstLease) && own.Contains(s.LastLease):
			return nil
		default:
			err = fmt.Errorf("the range from %s to %s is not within %s, the subnet of %s on this machine", s.FirstLease, s.LastLease, own.Masked(), s.IP)
		}
	}
	return err
}

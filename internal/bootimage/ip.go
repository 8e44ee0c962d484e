package bootimage

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

var hostName = regexp.MustCompile(`^[A-Za-z0-9.-]*[A-Za-z][A-Za-z0-9.-]*$`)

// ParseIP reads the IPv4 or IPv6 address of one host, with or without brackets.
func ParseIP(text string) (netip.Addr, error) {
	text = usertext.Trim(text)
	bare := text
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		bare = text[1 : len(text)-1]
	}
	ip, err := netip.ParseAddr(bare)
	switch {
	case err != nil:
		return netip.Addr{}, notAnIP(text)
	case ip.Zone() != "":
		return netip.Addr{}, fmt.Errorf("%q has a zone, which means nothing to the hosts that boot from it: use an address with none", text)
	case ip.Unmap().IsUnspecified() || ip.IsMulticast():
		return netip.Addr{}, fmt.Errorf("%q is not the address of one host: use the address that the booting hosts reach", text)
	}
	return ip.Unmap(), nil
}

func notAnIP(text string) error {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return fmt.Errorf("%q is in CIDR form: write the host's address without /%d", text, prefix.Bits())
	}
	if socket, err := netip.ParseAddrPort(text); err == nil {
		return fmt.Errorf("%q has a port: write %s, and set the port apart", text, socket.Addr())
	}
	switch {
	case strings.Contains(text, "://"):
		return errors.New("the value is a URL: write the IP address alone")
	case hostName.MatchString(text):
		return fmt.Errorf("%q is a host name: write an IP address, as a provisioning network often has no DNS", text)
	default:
		return fmt.Errorf("%q is not an IPv4 or IPv6 address", text)
	}
}

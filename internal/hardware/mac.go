package hardware

import (
	"fmt"
	"net"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// ParseMAC returns a MAC address as Ironic stores it: lower case, with colons.
func ParseMAC(text string) (string, error) {
	mac, err := net.ParseMAC(usertext.Trim(text))
	if err != nil || len(mac) != 6 {
		return "", fmt.Errorf("%q is not a MAC address: write six pairs of hex digits, such as 52:54:00:ab:cd:ef", text)
	}
	return mac.String(), nil
}

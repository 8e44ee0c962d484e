package cluster

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

func apiVIPInput() APIVIPInput {
	return APIVIPInput{Revision: Text{"revision", revision}, VIPs: list("api_vips", "192.0.2.5", "2001:db8::5"), Interface: Text{Path: "interface"}}
}

func mustRenderAPIVIP(t *testing.T, in APIVIPInput) map[string]string {
	t.Helper()
	rendered, err := RenderAPIVIP(in)
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

// A change to these bytes needs a new revision.
func TestTheAPIVIPIsTheSameInEveryRelease(t *testing.T) {
	digest := func(in APIVIPInput) string {
		return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, mustRenderAPIVIP(t, in))))
	}
	typed, named := apiVIPInput(), apiVIPInput()
	typed.VIPs, named.Interface.Value = list("api_vips", " 192.0.2.5", "2001:DB8:0::5 "), "bond0.12"
	equal(t, "digests", []string{digest(apiVIPInput()), digest(typed), digest(named)}, []string{"9b2471024b789afd", "9b2471024b789afd", "dc6f7256e46cf55f"})
	if script := mustRenderAPIVIP(t, named)[configDir+"/vip.sh"]; !strings.Contains(script, "ipv4=bond0.12\n") {
		t.Errorf("the interface is not in:\n%s", script)
	}
}

func TestEachVIPOfANetworkHasItsOwnRouterID(t *testing.T) {
	for address, want := range map[string]byte{"192.0.2.5": 5, "192.0.2.254": 254, "198.18.1.0": 255, "2001:db8::1a": 26} {
		equal(t, address, apiVIP{netip.MustParseAddr(address)}.RouterID(), want)
	}
}

func TestTheAPIVIPRefuses(t *testing.T) {
	for _, row := range []struct {
		edit           func(*APIVIPInput)
		path, fragment string
	}{
		{func(in *APIVIPInput) { in.Revision.Value = "" }, "revision", "set revision = 3"},
		{func(in *APIVIPInput) { in.VIPs.Items = nil }, "api_vips", "needs an address"},
		{func(in *APIVIPInput) { in.VIPs.Items[0].Value = "192.0.2.5/24" }, "api_vips[0]", "CIDR"},
		{func(in *APIVIPInput) { in.VIPs.Items[0].Value = "127.0.0.1" }, "api_vips[0]", "cannot be a VIP"},
		{func(in *APIVIPInput) { in.VIPs.Items[1].Value = "192.0.2.6" }, "api_vips[1]", "second IPv4"},
		{func(in *APIVIPInput) { in.Interface.Value = "eth0; true" }, "interface", "not an interface name"},
		{func(in *APIVIPInput) { in.Others = []string{"images"} }, "images", "no use with api_vips"},
	} {
		in := apiVIPInput()
		row.edit(&in)
		_, err := RenderAPIVIP(in)
		blames(t, err, row.path, row.fragment)
	}
}

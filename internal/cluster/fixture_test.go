package cluster

import (
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var (
	//go:embed testdata/install-config.yaml
	sample string
	//go:embed testdata/root-ca.crt
	rootCA string
)

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// edited is the sample with pairs of old and new text replaced, once each.
func edited(t testing.TB, pairs ...string) string {
	t.Helper()
	text := sample
	for i := 0; i+1 < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("the sample has no %q", pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

func withPlatformFields(t testing.TB, fields ...string) string {
	return edited(t, "    hosts:", "    "+strings.Join(fields, "\n    ")+"\n    hosts:")
}

func mustParse(t testing.TB, text string) InstallConfig {
	t.Helper()
	config, err := ParseInstallConfig(text)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// blames wants an error about one field alone.
func blames(t testing.TB, err error, path, fragment string) {
	t.Helper()
	var problems Problems
	if !errors.As(err, &problems) || len(problems) != 1 || problems[0].Path != path || !strings.Contains(err.Error(), fragment) {
		t.Errorf("got the error %q, want one for %s with %q", fmt.Sprint(err), path, fragment)
	}
}

func list(path string, values ...string) List {
	l := List{Path: path}
	for i, value := range values {
		l.Items = append(l.Items, Text{fmt.Sprintf("%s[%d]", path, i), value})
	}
	return l
}

func dualStack() Input {
	return Input{
		Name: Text{"name", "ostest"}, BaseDomain: Text{"domain", "example.com"}, Platform: Text{Path: "platform"},
		CloudName: Text{Path: "cloud"}, LoadBalancer: Text{Path: "balancer"}, DNSVIP: Text{"dns", "192.0.2.3"},
		DNSRecords: Text{Path: "records"}, CPUPartitioning: Text{Path: "cpus"},
		MachineNetworks: list("networks", "192.0.2.0/24", "2001:db8::/64"),
		APIVIPs:         list("api", "192.0.2.5", "2001:db8::5"), IngressVIPs: list("ingress", "192.0.2.4", "2001:db8::4"),
	}
}

// hostInputs have addresses that end in first, and count up from it.
func hostInputs(first int, names ...string) []HostInput {
	var hosts []HostInput
	for i, name := range names {
		field := func(field, format string) Text { return Text{name + "." + field, fmt.Sprintf(format, first+i)} }
		hosts = append(hosts, HostInput{
			Name: Text{name + ".name", name}, BMCAddress: field("bmc", "redfish://198.51.100.%d"), BootMAC: field("mac", "52:54:00:00:00:%d"),
			Username: field("username", "admin%d"), Password: field("password", "hunter%d"),
			Addresses: list(name+".addresses", fmt.Sprint("192.0.2.", first+i), fmt.Sprint("2001:db8::", first+i)),
			HintPath:  func(hint string) string { return name + "." + hint },
		})
	}
	return hosts
}

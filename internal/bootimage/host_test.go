package bootimage

import (
	"net/netip"
	"strings"
	"testing"
)

func wantError(t *testing.T, input string, err error, fragment string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), fragment) {
		t.Errorf("%.80q: error %v, want one with %q", input, err, fragment)
	}
}

func TestParseIP(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF172.22.0.2\r\n": "172.22.0.2",
		" [2001:DB8:0::2] ":    "2001:db8::2",
		"::ffff:172.22.0.2":    "172.22.0.2",
	} {
		if got, err := ParseIP(text); got.String() != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
	for text, fragment := range map[string]string{
		"172.22.0.2/24":         "CIDR",
		"172.22.0.2:80":         "has a port",
		"fe80::1%eth0":          "zone",
		"bootstrap.example.com": "host name",
		"http://172.22.0.2":     "URL",
		"0.0.0.0":               "one host",
		"172.22.0":              "not an IPv4 or IPv6",
	} {
		_, err := ParseIP(text)
		wantError(t, text, err, fragment)
	}
}

func FuzzParseIP(f *testing.F) {
	f.Add("[2001:db8::2]")
	f.Add("172.22.0.2")
	f.Fuzz(func(t *testing.T, text string) {
		ip, err := ParseIP(text)
		if err != nil {
			return
		}
		if again, err := ParseIP(ip.String()); again != ip {
			t.Errorf("%s reads back as %s, %v", ip, again, err)
		}
	})
}

func TestURLs(t *testing.T) {
	v4 := Host{IP: netip.MustParseAddr("172.22.0.2"), Port: 80}
	v6 := Host{IP: netip.MustParseAddr("2001:db8::2"), Port: 6181}
	image := Source{Name: "os-openstack.qcow2"}
	for _, test := range [][2]string{
		{v4.Kernel(), "http://172.22.0.2:80/images/ironic-python-agent.kernel"},
		{v6.Ramdisk(), "http://[2001:db8::2]:6181/images/ironic-python-agent.initramfs"},
		{v6.IronicURL(), "http://[2001:db8::2]:6385/v1"},
		{v4.ImageURL(image, LayoutCached), "http://172.22.0.2:80/images/os-openstack.qcow2/cached-os-openstack.qcow2"},
		{v4.ChecksumURL(image, LayoutCompressed, MD5), "http://172.22.0.2:80/images/os-openstack.qcow2/os-compressed.qcow2.md5sum"},
		{v4.ChecksumURL(Source{Name: "a b?#%"}, LayoutCached, SHA256), "http://172.22.0.2:80/images/a%20b%3F%23%25/cached-a%20b%3F%23%25.sha256sum"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %s, want %s", test[0], test[1])
		}
	}
}

func TestParseLayout(t *testing.T) {
	for text, want := range map[string]Layout{"": LayoutCached, "cached": LayoutCached, " Compressed": LayoutCompressed} {
		if got, err := ParseLayout(text); got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	_, err := ParseLayout("flat")
	wantError(t, "flat", err, "cached, compressed, versioned or firmware")
}

package bootimage

import (
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"testing"
)

func TestParseSource(t *testing.T) {
	for _, test := range []struct {
		text, name       string
		compression      Format
		sha256, download string
	}{
		{"https://m/a/os.qcow2", "os.qcow2", "", "", "https://m/a/os.qcow2"},
		{" HTTPS://m/os.qcow2.GZ#top\r\n", "os.qcow2", Gzip, "", "https://m/os.qcow2.GZ"},
		{"http://m/os.raw.xz?sha256=" + strings.ToUpper(someSHA256), "os.raw", XZ, someSHA256, "http://m/os.raw.xz"},
		{"http://u:p@m/my%20os.zst?z=%2f&sha256=" + someSHA256 + "&a=1", "my os", Zstd, someSHA256, "http://u:p@m/my%20os.zst?z=%2f&a=1"},
	} {
		got, err := ParseSource(test.text)
		if err != nil || got.Name != test.name || got.Compression != test.compression || got.SHA256 != test.sha256 || got.DownloadURL() != test.download {
			t.Errorf("%q: got %q, %q, %q, %q, %v", test.text, got.Name, got.Compression, got.SHA256, got.DownloadURL(), err)
		}
	}
}

func TestSourcePrintsNoSecret(t *testing.T) {
	source, err := ParseSource("https://user:hunter2@m/os.gz?signature=hunter2")
	if err != nil {
		t.Fatal(err)
	}
	for _, verb := range []string{"%s", "%v", "%+v", "%#v"} {
		if got := fmt.Sprintf(verb, source); got != "https://m/os.gz" {
			t.Errorf("%s prints %s", verb, got)
		}
	}
}

func TestParseSourceRefuses(t *testing.T) {
	const mirror = "https://user:hunter2@m"
	for _, test := range [][2]string{
		{"os.qcow2", "must start with http"},
		{"https:///os.qcow2", "no host"},
		{mirror, "file name"},
		{mirror + "/os/", "ends in a slash"},
		{mirror + "/.gz", "file name"},
		{mirror + "/%2e%2e.gz", "file name"},
		{mirror + "/a%0Ab", "control character"},
		{mirror + "/100%", "malformed"},
		{mirror + "/os?sha256=abc", "64 hex digits, not 3"},
		{mirror + "/os?sha256=" + someSHA256 + "&sha256=" + strings.Repeat("0", 64), "two different"},
		{mirror + "/" + strings.Repeat("a", maxNameBytes+1), "limit of 238"},
		{mirror + "/os?" + strings.Repeat("a", maxSourceBytes), "limit of 16384"},
	} {
		_, err := ParseSource(test[0])
		wantError(t, test[0], err, test[1])
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error gives the password away: %v", err)
		}
	}
}

func FuzzParseSource(f *testing.F) {
	f.Add("https://u:p@m/a/os-openstack.qcow2.gz?sha256=" + someSHA256)
	f.Add("http://m/..%2f%3F%23.xz")
	host := Host{IP: netip.MustParseAddr("2001:db8::2"), Port: 80}
	f.Fuzz(func(t *testing.T, text string) {
		source, err := ParseSource(text)
		if err != nil {
			return
		}
		for _, layout := range []Layout{LayoutCached, LayoutCompressed} {
			served, err := url.Parse(host.ImageURL(source, layout))
			if err != nil {
				t.Fatal(err)
			}
			if served.Path != layout.Path(source) || served.Path != path.Clean(served.Path) || strings.Count(served.Path, "/") != 3 {
				t.Errorf("the name %q does not stay a name in %s", source.Name, served)
			}
		}
	})
}

func TestANameThatTheCacheWouldHideIsRefused(t *testing.T) {
	if source, err := ParseSource("https://mirror.example.com/.os.qcow2.gz"); err == nil {
		t.Errorf("got the name %q", source.Name)
	}
}

package bootimage

import (
	"net/netip"
	"testing"
)

// A changed path would reimage every host.
func TestPathIsTheSameInEveryRelease(t *testing.T) {
	for _, test := range []struct {
		layout Layout
		url    string
		given  Digests
		want   string
	}{
		{LayoutCached, "https://m/os.img.bz2", Digests{}, "/images/os.img.bz2/cached-os.img.bz2"},
		{LayoutCached, "https://m/os.tar.xz", Digests{SHA256: someSHA256}, "/images/os.tar/cached-os.tar"},
		{LayoutVersioned, "https://m/v1/os.raw.xz", Digests{}, "/images/os.raw-191a5d1a538e/os.raw"},
		{LayoutVersioned, "https://me:pw@M:443/v1/os.raw.xz?signature=new", Digests{}, "/images/os.raw-191a5d1a538e/os.raw"},
		{LayoutVersioned, "https://m/v2/os.raw.xz", Digests{}, "/images/os.raw-cdbfe554d0a3/os.raw"},
		{LayoutVersioned, "https://m/os.img.bz2?sha256=" + someSHA256, Digests{}, "/images/os.img-3985dac9133f/os.img"},
		{LayoutVersioned, "https://n/os.tar.xz", Digests{SHA256: someSHA256, SHA512: someSHA512}, "/images/os-3985dac9133f/os"},
		{LayoutVersioned, "https://m/os.tgz?SHA512=" + someSHA512, Digests{}, "/images/os-0b4aac24437f/os"},
	} {
		source, err := ParseSource(test.url)
		source.Given = test.given
		if got := test.layout.Path(source); err != nil || got != test.want {
			t.Errorf("%s: got %s, %v", test.url, got, err)
		}
		host := Host{IP: netip.MustParseAddr("127.0.0.1"), Port: 80}
		if url := host.ChecksumURL(source, test.layout, SHA256); !host.Computes(url) {
			t.Errorf("%s is not recognised", url)
		}
	}
}

package bootimage

import (
	"strings"
	"testing"
)

var (
	streamPacked, streamUnpacked = strings.Repeat("ab", 32), strings.Repeat("cd", 32)

	streamDigests = `"sha256": "` + streamPacked + `", "uncompressed-sha256": "` + streamUnpacked + `"`
	streamSample  = `{"stream": "stable", "architectures": {
"aarch64": {"artifacts": {"qemu": {"formats": {"qcow2.xz": {"disk": {"location": "https://m.test/arm.qcow2.xz", ` + streamDigests + `}}}}}},
"x86_64": {"images": {"aws": {"regions": {}}}, "artifacts": {
  "openstack": {"formats": {"qcow2.gz": {"disk": {"location": "https://m.test/os.qcow2.gz", ` + streamDigests + `}}}},
  "nutanix": {"formats": {"qcow2": {"disk": {"location": "https://m.test/plain.qcow2", "sha256": "` + streamPacked + `"}}}},
  "vmware": {"formats": {"ova": {"disk": {"location": "https://m.test/os.ova"}}}},
  "metal": {"formats": {
    "4k.raw.gz": {"disk": {"location": "https://m.test/4k.raw.gz", ` + streamDigests + `}},
    "iso": {"disk": {"location": "https://m.test/live.iso"}},
    "pxe": {"kernel": {"location": "https://m.test/kernel"}},
    "raw.gz": {"disk": {"location": "https://m.test/metal.raw.gz", ` + streamDigests + `}}}}}}}}`
	streamBuildSample = `{"baseURI": "https://m.test/47/", "buildid": "47", "images": {
  "openstack": {"path": "os.x86_64.qcow2.gz", "size": 1, ` + streamDigests + `},
  "qemu": {"path": "https://other.test/vm.qcow2.gz", ` + streamDigests + `}}}`
)

func TestFindStreamImage(t *testing.T) {
	packed := func(url string) StreamImage { return StreamImage{url, streamPacked, streamUnpacked} }
	for name, c := range map[string]struct {
		document, architecture, platform string
		want                             StreamImage
	}{
		"stream":       {streamSample, "x86_64", "openstack", packed("https://m.test/os.qcow2.gz")},
		"as typed":     {streamSample, " ARM64 ", "QEMU\n", packed("https://m.test/arm.qcow2.xz")},
		"from Windows": {"\ufeff" + strings.ReplaceAll(streamSample, "\n", "\r\n"), "amd64", "openstack", packed("https://m.test/os.qcow2.gz")},
		"upper case":   {strings.ReplaceAll(streamSample, "abab", "ABAB"), "x86_64", "openstack", packed("https://m.test/os.qcow2.gz")},
		"metal":        {streamSample, "x86_64", "metal", packed("https://m.test/metal.raw.gz")},
		"4k sectors":   {streamSample, "x86_64", "metal4k", packed("https://m.test/4k.raw.gz")},
		"not packed":   {streamSample, "x86_64", "nutanix", StreamImage{URL: "https://m.test/plain.qcow2", SHA256: streamPacked}},
		"build":        {streamBuildSample, "x86_64", "openstack", packed("https://m.test/47/os.x86_64.qcow2.gz")},
		"no slash":     {strings.Replace(streamBuildSample, "47/", "47", 1), "x86_64", "openstack", packed("https://m.test/47/os.x86_64.qcow2.gz")},
		"bare host":    {strings.Replace(streamBuildSample, "/47/", "", 1), "x86_64", "openstack", packed("https://m.test/os.x86_64.qcow2.gz")},
		"whole URL":    {streamBuildSample, "x86_64", "qemu", packed("https://other.test/vm.qcow2.gz")},
	} {
		if got, err := FindStreamImage(c.document, c.architecture, c.platform); err != nil || got != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestFindStreamImageNamesTheCause(t *testing.T) {
	for _, c := range []struct{ document, architecture, platform, want string }{
		{streamSample, "s390x", "qemu", `no architecture "s390x"; it has: aarch64, x86_64`},
		{streamSample, "x86_64", "qemu", `no x86_64 platform "qemu"; it has: metal, nutanix, openstack, vmware`},
		{streamSample, "x86_64", "vmware", "its formats are: ova"},
		{streamBuildSample, "arm64", "openstack", `no architecture "aarch64"; it has: x86_64`},
		{streamBuildSample, "x86_64", "metal", "it has: openstack, qemu"},
		{strings.Replace(streamBuildSample, "baseURI", "x", 1), "x86_64", "openstack", `needs a "baseURI"`},
		{strings.Replace(streamBuildSample, "path", "x", 1), "x86_64", "openstack", `no valid "path"`},
		{strings.ReplaceAll(streamSample, streamPacked, "abc"), "x86_64", "metal", "64 hex digits, not 3"},
		{strings.ReplaceAll(streamSample, "https:", "file:"), "x86_64", "metal", "must start with http"},
		{"rhcos.json", "x86_64", "qemu", "not its name"},
		{"{\n\n,}", "x86_64", "qemu", "not valid JSON: line 3"},
		{"{\n\"images\": []}", "x86_64", "qemu", `unexpected array in "images", on line 2`},
		{"{}", "x86_64", "qemu", "neither"},
		{strings.Repeat(" ", maxStreamBytes+1), "x86_64", "qemu", "limit of 16 MiB"},
	} {
		if _, err := FindStreamImage(c.document, c.architecture, c.platform); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzFindStreamImage(f *testing.F) {
	f.Add(streamSample, "x86_64", "metal")
	f.Add(streamBuildSample, "amd64", "openstack")
	f.Fuzz(func(t *testing.T, document, architecture, platform string) {
		image, err := FindStreamImage(document, architecture, platform)
		if err != nil {
			return
		}
		if _, err := ParseSource(image.URL); err != nil {
			t.Errorf("%q is no source: %v", image.URL, err)
		}
		for _, digest := range []string{image.SHA256, image.UncompressedSHA256} {
			if parsed, _ := ParseSHA256(digest); parsed != digest {
				t.Errorf("%q is no digest", digest)
			}
		}
	})
}

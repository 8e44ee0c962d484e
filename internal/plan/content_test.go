package plan

import (
	"encoding/base64"
	"slices"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

func TestOnlyAnotherImageIsAChange(t *testing.T) {
	const source, checksum = "http://192.0.2.2:80/images/os.qcow2", "http://192.0.2.2:80/images/os.qcow2.md5sum"
	before := ironic.Document{"image_source": source, "image_checksum": checksum}
	for name, row := range map[string]struct {
		source, checksum string
		want             []string
	}{
		"another server":   {"https://[2001:db8::2]:6180/images/os.qcow2", checksum, nil},
		"another checksum": {source, "http://192.0.2.3/SHA256SUMS", nil},
		"another file":     {"http://192.0.2.2:80/images/new.qcow2", checksum, []string{"image_source"}},
		"another query":    {source + "?build=2", checksum, []string{"image_source"}},
		"a digest":         {source, "26c53f3beca4e0b02e09d335257826fd", []string{"image_checksum"}},
	} {
		after := ironic.Document{"image_source": row.source, "image_checksum": row.checksum}
		if got := ImageChanges(before, after); !slices.Equal(got, row.want) {
			t.Errorf("%s: got %v, want %v", name, got, row.want)
		}
		sameDigest := Content{InstanceInfo: before}.Digest("node") == Content{InstanceInfo: after}.Digest("node")
		if sameDigest != (row.want == nil) {
			t.Errorf("%s: the marker's digest disagrees with the plan", name)
		}
	}
}

func TestACachesURLIsTheSameContentUnderEitherScheme(t *testing.T) {
	const node, plain, secure = "node", "http://192.0.2.2:80/images/a/a", "https://192.0.2.2:443/images/a/a"
	cloudConfig := func(url string) string { return "#cloud-config\nruncmd: [curl " + url + "]" }
	for name, holding := range map[string]func(url string) Content{
		"user_data_url": func(url string) Content { return Content{UserDataURL: url} },
		"cloud-config":  func(url string) Content { return Content{UserData: cloudConfig(url)} },
		"script":        func(url string) Content { return Content{UserData: "#!/bin/sh\ncurl " + url} },
		"metadata":      func(url string) Content { return Content{Metadata: map[string]any{"url": url}} },
		"vendor_data":   func(url string) Content { return Content{VendorData: map[string]any{"cloud-init": cloudConfig(url)}} },
		"deploy_steps":  func(url string) Content { return Content{Steps: []hardware.Step{{Args: map[string]any{"url": url}}}} },
	} {
		for _, row := range []struct {
			before, after string
			same          bool
		}{
			{plain, secure, true},
			{secure, plain, true},
			{secure, secure, true},
			{"http://[2001:db8::2]:80/images/a/a", "https://[2001:db8::2]:443/images/a/a", true},
			{plain, "https://192.0.2.3:443/images/a/a", false},
			{plain, "https://192.0.2.2:443/images/a/b", false},
			{plain, "https://192.0.2.2:4430/images/a/a", false},
			{plain, "http://192.0.2.2:443/images/a/a", false},
			{"http://192.0.2.2:80/own/a", "https://192.0.2.2:443/own/a", false},
			{"http://example.com:80/images/a/a", "https://example.com:443/images/a/a", false},
		} {
			var have Deployed
			var want Settings
			have.Content, want.Content = holding(row.before), holding(row.after)
			if changes := contentChanges(have, want, nil); (len(changes) == 0) != row.same {
				t.Errorf("%s %+v: got the changes %q", name, row, changes)
			}
			// Earlier releases made their digests from the text as it was written.
			released := marker.Fingerprint(node, have.digestInput(secondForm, have.UserData+have.UserDataURL))
			for _, digest := range []string{have.Digest(node), released} {
				if want.Following(have.Content).HasDigest(node, digest) != row.same {
					t.Errorf("%s %+v: the marker's digest disagrees with the plan", name, row)
				}
			}
		}
	}
}

func TestACachesURLIsFoundInPackedUserData(t *testing.T) {
	packed := func(url string) Content {
		return Content{UserData: base64.StdEncoding.EncodeToString([]byte("#cloud-config\nruncmd: [curl " + url + "]"))}
	}
	if !packed("https://192.0.2.2:443/images/a").HasDigest("node", packed("http://192.0.2.2:80/images/a").Digest("node")) {
		t.Error("the scheme counts")
	}
}

// Markers in Ironic hold this digest, so a release that computes another
// could not resume or recognise an earlier release's work.
func TestTheDigestIsAStoredFormat(t *testing.T) {
	content := Content{
		InstanceInfo: ironic.Document{"image_source": "http://192.0.2.2/os.qcow2"},
		UserData:     "#cloud-config\n",
		Metadata:     map[string]any{"hostname": "master-0"},
	}
	const node, want = "f3508262-f99c-41e6-8971-bb7bebabc323", "c66f541284317421a4cbe0c66468df2b"
	if got := content.Digest(node); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	content.UserData = "\ufeff#cloud-config\r\n"
	if got := content.Digest(node); got != want {
		t.Errorf("with a BOM and CRLF: got %s, want %s", got, want)
	}
}

func TestMarkersOfEveryReleaseStandForReformattedUserData(t *testing.T) {
	const node = "f3508262-f99c-41e6-8971-bb7bebabc323"
	info := ironic.Document{"image_source": "http://192.0.2.2/os.qcow2"}
	// byText is the digest that both earlier releases wrote, and byMeaning today's.
	for _, row := range []struct{ data, other, byText, byMeaning string }{
		{`{"ignition": {"version": "3.2.0"}}`, `{"ignition": {"version": "3.3.0"}}`, "a2f7177c9bd7f75a2543eb6fbacbe489", "816815487f3c61af4093d0d6716610ae"},
		{"#cloud-config\nhostname: a\nruncmd: [[sleep, 1]]", "#cloud-config\nhostname: b\nruncmd: [[sleep, 1]]", "e0750ef26db3f01e6084953a19e2fb07", "0934a2f0ca36a6ebfb63d151e4916baf"},
	} {
		for _, data := range []string{row.data, row.data + "\n", row.data + "\r\n\r\n"} {
			content := Content{InstanceInfo: info, UserData: data}
			if got := content.Digest(node); got != row.byMeaning {
				t.Errorf("%q: got %s, want %s", data, got, row.byMeaning)
			}
			if !content.HasDigest(node, row.byText) || !content.HasDigest(node, row.byMeaning) {
				t.Errorf("%q: a marker of it is not recognised", data)
			}
			if sent := content.Transition(ironic.VerbRebuild, "").ConfigDrive["user_data"]; sent != data {
				t.Errorf("%q is sent as %q", data, sent)
			}
		}
		if other := (Content{InstanceInfo: info, UserData: row.other}); other.HasDigest(node, row.byText) || other.HasDigest(node, row.byMeaning) {
			t.Errorf("%q passes for %q", row.other, row.data)
		}
	}
}

func TestWriteOnlyAndVendorDataCountByMeaning(t *testing.T) {
	const node, data = "node", "#cloud-config\nhostname: a"
	for wanted, same := range map[string]bool{data: true, data + "\n": true, data + "b": false} {
		// Earlier releases stored a fingerprint of the text.
		for _, stored := range []string{marker.Fingerprint(node, data), UserDataFingerprint(node, data)} {
			if isUserDataFingerprint(stored, node, wanted) != same {
				t.Errorf("write-only data %q: want the same = %t", wanted, same)
			}
		}
		var have Deployed
		var want Settings
		have.VendorData, want.VendorData = map[string]any{"cloud-init": data}, map[string]any{"cloud-init": wanted}
		if changes := contentChanges(have, want, nil); (len(changes) == 0) != same {
			t.Errorf("vendor data %q: got the changes %q", wanted, changes)
		}
	}
}

package plan

import (
	"maps"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

func TestCheckImage(t *testing.T) {
	for _, test := range []struct {
		source  string
		format  bootimage.Format
		summary string
		fails   bool
	}{
		{"http://m/os.qcow2", "qcow2", "", false},
		{"http://m/os.ISO?token=x", "", "An ISO is given as a disk image", false},
		{"http://m/download", bootimage.ISO, "An ISO is given as a disk image", false},
		{"http://m/misnamed.iso", "raw", "", false},
		{"http://m/os.img.bz2", bootimage.Bzip2, "Image would not boot", true},
		{"http://m/os.img", "vmdk", "Image would not boot", true},
		{"http://m/os.img", bootimage.QCOW2Partition, "Image would not boot", true},
		{"http://m/os.tar", bootimage.Tar, "Image is a tar", false}, // The anaconda interface installs from one.
		{"", "", "", false},
	} {
		notices, summary := CheckImage(ironic.Document{"image_source": test.source}, test.format), ""
		for _, notice := range notices {
			summary += notice.Summary
		}
		if summary != test.summary || notices.HasError() != test.fails {
			t.Errorf("%s as %q: %v", test.source, test.format, notices)
		}
	}
}

func TestAnImageIsKeptOutOfTheAgentsMemory(t *testing.T) {
	const gib = 1 << 30
	for name, test := range map[string]struct {
		image            ImageFacts
		node, info, want ironic.Document
	}{
		"raw":              {image: ImageFacts{bootimage.Raw, 100 * gib}, want: ironic.Document{diskFormatKey: "raw"}},
		"a partition":      {image: ImageFacts{bootimage.Partition, gib}, want: ironic.Document{diskFormatKey: "raw"}},
		"unseen, as .raw":  {info: ironic.Document{"image_source": "http://m/os.raw?x"}, want: ironic.Document{diskFormatKey: "raw"}},
		"qcow2, as .raw":   {image: ImageFacts{bootimage.QCOW2, gib}, info: ironic.Document{"image_source": "http://m/os.raw"}},
		"unseen":           {info: ironic.Document{"image_source": "http://m/os.img"}},
		"unknown memory":   {image: ImageFacts{bootimage.QCOW2, 3 * gib}, want: ironic.Document{downloadSourceKey: "local"}},
		"much memory":      {image: ImageFacts{bootimage.QCOW2, 3 * gib}, node: ironic.Document{"properties": map[string]any{"memory_mb": "65536"}}},
		"little memory":    {image: ImageFacts{bootimage.QCOW2, gib}, node: ironic.Document{"properties": map[string]any{"memory_mb": 4096}}, want: ironic.Document{downloadSourceKey: "local"}},
		"the user's route": {image: ImageFacts{bootimage.QCOW2, 3 * gib}, info: ironic.Document{downloadSourceKey: "http"}, want: ironic.Document{downloadSourceKey: "http"}},
	} {
		info := ironic.Document{"image_source": "http://m/os"}
		maps.Copy(info, test.info)
		sent := test.image.WithTransfer(info, &ironic.Node{Record: ironic.Record{Fields: test.node}})
		if sent[diskFormatKey] != test.want[diskFormatKey] || sent[downloadSourceKey] != test.want[downloadSourceKey] || len(ImageChanges(info, sent)) > 0 {
			t.Errorf("%s: sent %v", name, sent)
		}
	}
}

func TestAParameterCountsAndEarlierDigestsStillMatch(t *testing.T) {
	const v1, v2 = "http://me:pw@m/get?file=v1&token=t", "http://me:pw@m/get?file=v2&token=t"
	for name, test := range map[string]struct {
		content func(url string) Content
		// stored is what the second release made its digest from.
		stored string
	}{
		"image": {
			func(url string) Content {
				return Content{InstanceInfo: ironic.Document{"image_source": url, diskFormatKey: "raw"}}
			},
			`[{"image_disk_format":"raw","image_source":"url:/get"},[],"","",null,null]`,
		},
		"user data": {func(url string) Content { return Content{UserDataURL: url} }, `[{},[],"http://me:pw@m/get","",null,null]`},
	} {
		had, edited, stored := test.content(v1), test.content(v2), marker.Fingerprint("node", test.stored)
		if !had.Following(had).HasDigest("node", stored) {
			t.Errorf("%s: the upgrade alone is a change", name)
		}
		changes := contentChanges(Deployed{Settings: Settings{Content: had}}, Settings{Content: edited}, nil)
		if len(changes) != 1 || edited.Following(had).HasDigest("node", stored) || edited.HasDigest("node", had.Digest("node")) {
			t.Errorf("%s: the edit is not seen: %v", name, changes)
		}
	}

	flash := func(url string) Hardware {
		return Hardware{Firmware: []hardware.Firmware{{Component: "bios", URL: url}}}
	}
	stored := Progress{Applied: &marker.Applied{Firmware: map[string]string{"bios": shortDigest(map[string]string{"image_source": "url:/get"})}}}
	planned := Progress{Applied: stored.AppliedParts("node", flash(v1), flash(v2)).Stored()}
	if !flash(v1).Lacking(stored).IsEmpty() || !flash(v1).Lacking(planned).IsEmpty() {
		t.Error("the upgrade alone flashes firmware")
	}
	if flash(v2).Lacking(planned).Lacking(stored.WithFirmwareOf(planned)).IsEmpty() {
		t.Error("the new firmware is not flashed")
	}
}

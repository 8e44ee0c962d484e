package plan

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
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
		{"http://m/os.img.bz2", bootimage.Bzip2, "Image is still packed", true},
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

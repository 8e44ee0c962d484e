package plan

import (
	"net/url"
	"path"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// CheckImage is for a deployment that is about to write image_source to a disk.
// format is what the cache knows of that file, if anything.
func CheckImage(info ironic.Document, format bootimage.Format) (notices Notices) {
	address, err := url.Parse(info.Text("image_source"))
	if err != nil {
		return nil
	}
	name := path.Base(address.Path)
	switch {
	case format == bootimage.ISO || (format == "" && strings.EqualFold(path.Ext(name), ".iso")):
		notices.Warn("An ISO is given as a disk image",
			"%s is an ISO, and image_source is written to the host's disk. To boot it as a live system, set deploy_interface = \"ramdisk\" "+
				"on the node, and give it as boot_iso in instance_info.", name)
	case format.IsContainer() && format != bootimage.Tar:
		notices.Fail("instance_info", "Image is still packed",
			"An earlier release cached %s as a %s archive, which would not boot. Apply with -replace and -target on its ironic_image_cache, which unpacks it.", name, format)
	case format == bootimage.Tar:
		notices.Warn("Image is a tar",
			"An earlier release cached %s as a tar, which does not boot from a disk. If it holds a disk, apply with -replace on its ironic_image_cache, which unpacks it.", name)
	}
	return notices
}

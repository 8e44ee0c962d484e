package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// CheckInstanceInfo fails for what Ironic's own validation refuses only once the host is being deployed.
// Other deploy interfaces than "direct" have rules of their own, which are left to Ironic.
func CheckInstanceInfo(info ironic.Document, node *ironic.Node) error {
	has := func(key string) bool { return info.Text(key) != "" }
	source := strings.ToLower(info.Text("image_source"))
	switch given := listed(slices.Sorted(maps.Keys(info)), "and"); {
	case node.Interface("deploy") != "direct" || cmp.Or(node.Interface("storage"), "noop") != "noop":
		return nil
	case source == "":
		return fmt.Errorf("instance_info has no image_source. Its keys are: %s", cmp.Or(given, "none"))
	case has("boot_iso"):
		return errors.New("instance_info has both image_source and boot_iso, and Ironic takes only one")
	case !strings.HasPrefix(source, "http://") && !strings.HasPrefix(source, "https://"):
		return nil
	case has("image_os_hash_algo") != has("image_os_hash_value") || (!has("image_os_hash_value") && !has("image_checksum")):
		return fmt.Errorf("instance_info needs image_checksum, or both image_os_hash_algo and image_os_hash_value. Its keys are: %s", given)
	default:
		return nil
	}
}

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

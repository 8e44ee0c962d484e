package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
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

// ImageFacts is what could be seen of the file at image_source. The zero value says that nothing could.
type ImageFacts struct {
	Format bootimage.Format
	Size   int64
}

// CheckImage is for a plan that writes image_source to a disk. format is what the cache knows of that file, if anything.
func CheckImage(info ironic.Document, format bootimage.Format) (notices Notices) {
	name := imageName(info)
	switch err := checkBoots(info, format); {
	case err != nil:
		notices.Fail("instance_info", "Image would not boot", "%v.", err)
	case format == bootimage.ISO || (format == "" && strings.EqualFold(path.Ext(name), ".iso")):
		notices.Warn("An ISO is given as a disk image",
			"%s is an ISO, and image_source is written to the host's disk. To boot it as a live system, set deploy_interface = \"ramdisk\" "+
				"on the node, and give it as boot_iso in instance_info.", name)
	case format == bootimage.Tar:
		notices.Warn("Image is a tar",
			"An earlier release cached %s as a tar, which does not boot from a disk. If it holds a disk, apply with -replace on its ironic_image_cache, which unpacks it.", name)
	}
	return notices
}

func imageName(info ironic.Document) string {
	address, err := url.Parse(info.Text("image_source"))
	if err != nil {
		return ""
	}
	return path.Base(address.Path)
}

// checkBoots lets a tar pass, since the anaconda interface installs from one.
func checkBoots(info ironic.Document, format bootimage.Format) error {
	// This is Ironic's own rule for telling a partition image from a whole disk.
	asPartition := info.Text("image_type") == "partition" || (info.Text("image_type") == "" && info.Text("kernel")+info.Text("ramdisk") != "")
	switch err := format.CheckTaken(); {
	case err != nil:
		return fmt.Errorf("%s cannot be used: %w", imageName(info), err)
	case format.IsContainer() && format != bootimage.Tar:
		return fmt.Errorf("%s is a %s archive, and Ironic would write it to the disk as it is. An ironic_image_cache that the provider fills unpacks it. "+
			"If it comes from one already, apply with -replace on that resource", imageName(info), format)
	case format.IsPartition() && !asPartition:
		return fmt.Errorf("%s holds one file system and no partition table. Take the vendor's image of a whole disk, "+
			`or set image_type = "partition" and root_gb in instance_info`, imageName(info))
	default:
		return nil
	}
}

// Check fails if the agent would write an image that cannot boot as instance_info describes it.
func (f ImageFacts) Check(info ironic.Document) error {
	if declared := info.Text(diskFormatKey); declared != "" && f.Format.IsDisk() && f.Format != bootimage.ISO && (declared == "raw") != f.Format.IsRaw() {
		return fmt.Errorf("instance_info has %s = %q, but %s is a %s image. Remove that key: the provider sets it where it is needed", diskFormatKey, declared, imageName(info), f.Format)
	}
	return checkBoots(info, f.Format)
}

// ChecksumToVerify returns the digest in instance_info, or the URL of its checksum file. It returns "" for an algorithm
// that its length would not tell, and for the checksum file beside a cached image, which the cache made from that image.
func ChecksumToVerify(info ironic.Document, cached bool) string {
	checksum := cmp.Or(info.Text("image_os_hash_value"), info.Text("image_checksum"))
	image, _, _ := strings.Cut(info.Text("image_source"), "?")
	if (cached && strings.HasPrefix(checksum, image+".")) || !slices.Contains([]string{"", "md5", "sha1", "sha256", "sha512"}, info.Text("image_os_hash_algo")) {
		return ""
	}
	return checksum
}

// WritesImage reports whether the node's agent downloads image_source and writes it to the disk.
// "autodetect" chooses "direct" for a disk image, and "fake" is Ironic's stand-in for it.
func WritesImage(node *ironic.Node, info ironic.Document) bool {
	return info.Text("image_source") != "" && slices.Contains([]string{"direct", "autodetect", "fake"}, node.Interface("deploy"))
}

const (
	diskFormatKey     = "image_disk_format"
	downloadSourceKey = "image_download_source"

	// assumedMemoryBytes is for a node whose properties have no memory_mb.
	assumedMemoryBytes = 8 << 30
	// agentBytes is generous for the unpacked ramdisk of the agent.
	agentBytes = 2 << 30
)

// WithTransfer adds to instance_info what keeps an image out of the agent's memory. The agent streams only an
// image that Ironic calls raw, and first downloads any other into its ramdisk. So one that may not fit
// there goes through the conductor, which converts it to raw. What the user has set stays.
func (f ImageFacts) WithTransfer(info ironic.Document, node *ironic.Node) ironic.Document {
	info = maps.Clone(info)
	switch {
	case info[diskFormatKey] == "raw":
	case f.Format.IsRaw() || (f == ImageFacts{} && strings.EqualFold(path.Ext(imageName(info)), ".raw")):
		info[diskFormatKey] = cmp.Or(info.Text(diskFormatKey), "raw")
	case f.Size > ramdiskRoom(node) && info[downloadSourceKey] == nil && node.DriverInfo()[downloadSourceKey] == nil:
		info[downloadSourceKey] = "local"
	}
	return info
}

// ramdiskRoom is the size of the largest image that is sure to fit beside the agent. Linux lets a ramdisk take half of the memory.
func ramdiskRoom(node *ironic.Node) int64 {
	memory := int64(assumedMemoryBytes)
	if mebibytes, err := strconv.ParseInt(node.Properties().Text("memory_mb"), 10, 32); err == nil && mebibytes > 0 {
		memory = mebibytes << 20
	}
	return max(memory/2-agentBytes, memory/16)
}

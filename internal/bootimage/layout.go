package bootimage

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Layout is how a cache names the images that it holds.
type Layout string

const (
	// LayoutCached is /images/NAME/cached-NAME, as in OpenShift 4.8 and later.
	LayoutCached Layout = "cached"
	// LayoutCompressed is /images/NAME/NAME with the file's first "openstack"
	// changed to "compressed", as in OpenShift 4.7 and earlier.
	LayoutCompressed Layout = "compressed"
	// LayoutVersioned is /images/NAME-VERSION/NAME, so that other content has another URL.
	LayoutVersioned Layout = "versioned"
	// LayoutFirmware is LayoutVersioned for a file that is never unpacked, since a BMC takes the vendor's archive.
	LayoutFirmware Layout = "firmware"
)

const versionBytes = 6

var (
	packedEnding  = regexp.MustCompile(`(?i)(\.tar)?(\.bz2)?$|\.t[gx]z$`)
	versionEnding = regexp.MustCompile(fmt.Sprintf(`^-[0-9a-f]{%d}$`, 2*versionBytes))
)

// ParseLayout reads a layout's name in any letter case. Empty means LayoutCached.
func ParseLayout(text string) (Layout, error) {
	switch layout := Layout(strings.ToLower(usertext.Trim(text))); layout {
	case "":
		return LayoutCached, nil
	case LayoutCached, LayoutCompressed, LayoutVersioned, LayoutFirmware:
		return layout, nil
	default:
		return "", fmt.Errorf("unknown layout %q: use %s, %s, %s or %s", text, LayoutCached, LayoutCompressed, LayoutVersioned, LayoutFirmware)
	}
}

// IsVersioned reports whether other content gets another path.
func (l Layout) IsVersioned() bool { return l == LayoutVersioned || l == LayoutFirmware }

// Path returns the unescaped path of source under a cache's web root.
func (l Layout) Path(source Source) string {
	switch l {
	case LayoutVersioned:
		name, version := packedEnding.ReplaceAllString(source.Name, ""), sha256.Sum256([]byte(cmp.Or(source.Pin(), source.Identity())))
		return fmt.Sprintf("%s%s-%x/%[2]s", imagesPath, name, version[:versionBytes])
	case LayoutFirmware:
		version := sha256.Sum256([]byte(string(l) + cmp.Or(source.Pin(), source.Identity())))
		return fmt.Sprintf("%s%s-%x/%[2]s", imagesPath, source.FileName(), version[:versionBytes])
	case LayoutCompressed:
		return imagesPath + source.Name + "/" + strings.Replace(source.Name, "openstack", "compressed", 1)
	default:
		return imagesPath + source.Name + "/cached-" + source.Name
	}
}

// isImagePath reports whether some layout gives this path.
func isImagePath(image string) bool {
	folder := path.Base(path.Dir(image))
	if version, found := strings.CutPrefix(folder, path.Base(image)); found && versionEnding.MatchString(version) {
		return image == imagesPath+folder+"/"+path.Base(image)
	}
	source := Source{Name: folder}
	return image == LayoutCached.Path(source) || image == LayoutCompressed.Path(source)
}

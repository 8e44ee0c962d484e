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
		return fmt.Sprintf("%s%s-%s/%[2]s", imagesPath, packedEnding.ReplaceAllString(source.Name, ""), source.version(""))
	case LayoutFirmware:
		return fmt.Sprintf("%s%s-%s/%[2]s", imagesPath, source.FileName(), source.version(string(l)))
	case LayoutCompressed:
		return imagesPath + source.Name + "/" + strings.Replace(source.Name, "openstack", "compressed", 1)
	default:
		return imagesPath + source.Name + "/cached-" + source.Name
	}
}

func (s Source) version(salt string) string {
	digest := sha256.Sum256([]byte(salt + cmp.Or(s.Pin(), s.Identity())))
	return cmp.Or(s.Version, fmt.Sprintf("%x", digest[:versionBytes]))
}

// VersionIn returns the version in the path or URL of an image of this layout, or "".
func (l Layout) VersionIn(image string) string {
	folder := path.Dir(image)
	ending := folder[max(0, len(folder)-1-2*versionBytes):]
	if !l.IsVersioned() || !versionEnding.MatchString(ending) {
		return ""
	}
	return ending[1:]
}

// ParseVersion checks a Source's Version.
func ParseVersion(text string) (string, error) {
	if !versionEnding.MatchString("-" + text) {
		return "", fmt.Errorf("it must be %d hex digits in lower case", 2*versionBytes)
	}
	return text, nil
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

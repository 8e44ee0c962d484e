package bootimage

import (
	"fmt"
	"strings"
)

// Layout is how a cache names the images that it holds.
type Layout string

const (
	// LayoutCached is /images/NAME/cached-NAME, as in OpenShift 4.8 and later.
	LayoutCached Layout = "cached"
	// LayoutCompressed is /images/NAME/NAME with the file's first "openstack"
	// changed to "compressed", as in OpenShift 4.7 and earlier.
	LayoutCompressed Layout = "compressed"
)

// ParseLayout reads a layout's name in any letter case. Empty means LayoutCached.
func ParseLayout(text string) (Layout, error) {
	switch layout := Layout(strings.ToLower(trim(text))); layout {
	case "":
		return LayoutCached, nil
	case LayoutCached, LayoutCompressed:
		return layout, nil
	default:
		return "", fmt.Errorf("unknown layout %q: use %s or %s", text, LayoutCached, LayoutCompressed)
	}
}

// Path returns the unescaped path of source under a cache's web root.
func (l Layout) Path(source Source) string {
	file := "cached-" + source.Name
	if l == LayoutCompressed {
		file = strings.Replace(source.Name, "openstack", "compressed", 1)
	}
	return imagesPath + source.Name + "/" + file
}

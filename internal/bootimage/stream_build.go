package bootimage

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// buildArchitectureInName finds the architecture in rhcos-47.83-openstack.x86_64.qcow2.gz.
var buildArchitectureInName = regexp.MustCompile(`\.(x86_64|aarch64|ppc64le|s390x)\.`)

// buildMetadata describes one build for one architecture, as in OpenShift 4.7 and earlier.
type buildMetadata struct {
	BaseURI string `json:"baseURI"`
	Images  map[string]struct {
		StreamImage
		Path string `json:"path"`
	} `json:"images"`
}

func (m buildMetadata) find(architecture, platform string) (StreamImage, error) {
	image, err := streamEntry(m.Images, "platform", platform)
	if err != nil {
		return StreamImage{}, err
	}
	// Build metadata does not state its architecture. Only the image's file name does, and in the oldest releases not
	// even that.
	if named := buildArchitectureInName.FindStringSubmatch(image.Path); named != nil && named[1] != architecture {
		return StreamImage{}, fmt.Errorf("the metadata has no architecture %.80q; it has: %s", architecture, named[1])
	}
	file, err := url.Parse(usertext.Trim(image.Path))
	if err != nil || file.Path == "" {
		return StreamImage{}, fmt.Errorf(`the metadata's %.80s image has no valid "path"`, platform)
	}
	if !file.IsAbs() {
		base, err := parseWebURL(usertext.Trim(m.BaseURI), "image")
		if err != nil {
			return StreamImage{}, errors.New(`the metadata needs a "baseURI": the http or https URL of the folder that holds its images`)
		}
		// The base URI names a folder, whether or not it ends in a slash.
		file = base.JoinPath("/").ResolveReference(file)
	}
	image.URL = file.String()
	return image.StreamImage, nil
}

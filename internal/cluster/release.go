package cluster

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// maxReleaseBytes is far above a release's description with its changelog.
const maxReleaseBytes = 16 << 20

// dockerImage is the only kind of reference that has a pull spec.
const dockerImage = "DockerImage"

var parseReferenceKind = oneOf(dockerImage, "ImageStreamTag", "ImageStreamImage")

type imageStream struct {
	Spec struct {
		Tags []struct {
			Name string `json:"name"`
			From struct {
				Kind string `json:"kind"`
				Name string `json:"name"`
			} `json:"from"`
		} `json:"tags"`
	} `json:"spec"`
}

// ReleaseImages maps a release's tags to pull specs. It reads the release's image-references,
// or the output of "oc adm release info -o json".
func ReleaseImages(document string) (map[string]string, error) {
	if len(document) > maxReleaseBytes {
		return nil, fmt.Errorf("the release's JSON is larger than the limit of %d MiB", maxReleaseBytes>>20)
	}
	var release struct {
		imageStream
		References *imageStream `json:"references"`
	}
	if err := json.Unmarshal([]byte(usertext.Trim(document)), &release); err != nil {
		return nil, fmt.Errorf("this is not the JSON of a release's image references: %w", err)
	}
	stream, path := release.imageStream, "spec.tags"
	if release.References != nil {
		stream, path = *release.References, "references.spec.tags"
	}

	var p Problems
	images, tags := map[string]string{}, claims{}
	for i, tag := range stream.Spec.Tags {
		at := fmt.Sprintf("%s[%d]", path, i)
		if required(&p, Text{at + ".from.kind", tag.From.Kind}, parseReferenceKind) == dockerImage {
			name := required(&p, Text{at + ".name", tag.Name}, parseLine)
			tags.claim(&p, at+".name", name)
			images[name] = required(&p, Text{at + ".from.name", tag.From.Name}, parsePullSpec)
		}
	}
	if len(images) == 0 && len(p) == 0 {
		return nil, errors.New(`the JSON has no DockerImage under "spec.tags" or "references.spec.tags"`)
	}
	return images, p.err()
}

package cluster

import (
	"fmt"
	"strings"
	"testing"
)

const imageReferences = `{"kind": "ImageStream", "spec": {"tags": [
	{"name": "coredns", "from": {"kind": "DockerImage", "name": "registry.example.com/release@sha256:0a"}},
	{"name": "alias", "from": {"kind": "ImageStreamTag", "name": "coredns"}}]}}`

func TestReleaseImagesReadsBothForms(t *testing.T) {
	for _, document := range []string{imageReferences, strings.ToLower(imageReferences), "\uFEFF" + `{"image": "x", "references": ` + imageReferences + "}\r\n"} {
		images, err := ReleaseImages(document)
		equal(t, fmt.Sprint("images, with the error ", err), images, map[string]string{"coredns": "registry.example.com/release@sha256:0a"})
	}
}

func TestReleaseImagesRefuses(t *testing.T) {
	for document, fragment := range map[string]string{
		strings.Replace(imageReferences, "DockerImage", "Docker", 1): "spec.tags[0].from.kind",
		"release.json":                         "not the JSON",
		`{"references": {}}`:                   "no DockerImage",
		strings.Repeat(" ", maxReleaseBytes+1): "limit of 16 MiB",
		strings.Replace(imageReferences, "release@", `a\nb`, 1):                                           "spec.tags[0].from.name",
		strings.NewReplacer("alias", "coredns", "ImageStreamTag", "DockerImage").Replace(imageReferences): "same as spec.tags[0].name",
	} {
		if _, err := ReleaseImages(document); !strings.Contains(fmt.Sprint(err), fragment) {
			t.Errorf("%.40q: got the error %v, want one with %q", document, err, fragment)
		}
	}
}

func FuzzReleaseImages(f *testing.F) {
	f.Add(imageReferences)
	f.Fuzz(func(t *testing.T, document string) {
		images, err := ReleaseImages(document)
		for tag, image := range images {
			if err == nil && (tag == "" || image == "" || strings.ContainsAny(image, " \n\"")) {
				t.Errorf("accepted %q: %q", tag, image)
			}
		}
	})
}

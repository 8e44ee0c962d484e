package bootimage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const (
	// maxStreamBytes is far above a stream that lists every cloud's regions.
	maxStreamBytes = 16 << 20
	// maxStreamChoices bounds the names that an error lists.
	maxStreamChoices = 40
)

// StreamImage is a disk image that CoreOS metadata lists. A digest is "" if the metadata gives none.
type StreamImage struct {
	URL                string `json:"location"`
	SHA256             string `json:"sha256"`
	UncompressedSHA256 string `json:"uncompressed-sha256"`
}

// streamDiskFormats are those that Ironic writes to a disk, the best first.
var streamDiskFormats = []string{"qcow2.gz", "qcow2.zst", "qcow2.xz", "qcow2", "raw.gz", "raw.zst", "raw.xz", "raw"}

type streamMetadata struct {
	Architectures map[string]struct {
		Artifacts map[string]streamArtifact `json:"artifacts"`
	} `json:"architectures"`
}

type streamArtifact struct {
	Formats map[string]struct {
		Disk *StreamImage `json:"disk"`
	} `json:"formats"`
}

// FindStreamImage returns a platform's disk image from CoreOS stream metadata, or from the older build metadata.
func FindStreamImage(document, architecture, platform string) (StreamImage, error) {
	if len(document) > maxStreamBytes {
		return StreamImage{}, fmt.Errorf("the metadata is larger than the limit of %d MiB", maxStreamBytes>>20)
	}
	var metadata struct {
		streamMetadata
		buildMetadata
	}
	if err := decodeStream(document, &metadata); err != nil {
		return StreamImage{}, err
	}
	architecture, platform = strings.ToLower(usertext.Trim(architecture)), strings.ToLower(usertext.Trim(platform))
	architecture = cmp.Or(architectureAliases[architecture], architecture)

	find := metadata.streamMetadata.find
	if metadata.Architectures == nil {
		if metadata.Images == nil {
			return StreamImage{}, errors.New(`the JSON has neither the "architectures" of stream metadata nor the "images" of build metadata`)
		}
		find = metadata.buildMetadata.find
	}
	image, err := find(architecture, platform)
	if err != nil {
		return StreamImage{}, err
	}
	if image, err = image.checked(); err != nil {
		return StreamImage{}, fmt.Errorf("the metadata's %.80s image: %w", platform, err)
	}
	return image, nil
}

func decodeStream(document string, metadata any) error {
	document = usertext.Decode(document)
	if !strings.HasPrefix(usertext.Trim(document), "{") {
		return errors.New("the metadata is empty or does not start with {: pass the JSON alone, as from file(), and not its name or URL")
	}
	var (
		syntax    *json.SyntaxError
		wrongType *json.UnmarshalTypeError
	)
	line := func(offset int64) int { return 1 + strings.Count(document[:min(int(offset), len(document))], "\n") }
	err := json.Unmarshal([]byte(document), metadata)
	switch {
	case errors.As(err, &syntax):
		return fmt.Errorf("the metadata is not valid JSON: line %d: %w", line(syntax.Offset), err)
	case errors.As(err, &wrongType):
		field := wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:]
		return fmt.Errorf("the metadata has an unexpected %s in %q, on line %d", wrongType.Value, field, line(wrongType.Offset))
	}
	return err
}

func (m streamMetadata) find(architecture, platform string) (StreamImage, error) {
	built, err := streamEntry(m.Architectures, "architecture", architecture)
	if err != nil {
		return StreamImage{}, err
	}
	// Users name the platform "metal4k" as build metadata does. A stream lists it under "metal", with formats that
	// start with "4k.".
	prefix := ""
	if platform == "metal4k" {
		platform, prefix = "metal", "4k."
	}
	artifact, err := streamEntry(built.Artifacts, architecture+" platform", platform)
	if err != nil {
		return StreamImage{}, err
	}
	for _, format := range streamDiskFormats {
		if disk := artifact.Formats[prefix+format].Disk; disk != nil {
			return *disk, nil
		}
	}
	return StreamImage{}, fmt.Errorf("the metadata has no %sqcow2 or %[1]sraw disk for %.80q; its formats are: %s",
		prefix, platform, streamChoices(artifact.Formats))
}

func (i StreamImage) checked() (StreamImage, error) {
	i.URL = usertext.Trim(i.URL)
	if _, err := ParseSource(i.URL); err != nil {
		return i, err
	}
	for _, digest := range []*string{&i.SHA256, &i.UncompressedSHA256} {
		if *digest = usertext.Trim(*digest); *digest == "" {
			continue
		}
		var err error
		if *digest, err = ParseSHA256(*digest); err != nil {
			return i, err
		}
	}
	return i, nil
}

func streamEntry[T any](entries map[string]T, what, name string) (T, error) {
	entry, found := entries[name]
	if !found {
		return entry, fmt.Errorf("the metadata has no %.80s %.80q; it has: %s", what, name, streamChoices(entries))
	}
	return entry, nil
}

func streamChoices[T any](entries map[string]T) string {
	names := slices.Sorted(maps.Keys(entries))
	if len(names) > maxStreamChoices {
		names = append(names[:maxStreamChoices], "...")
	}
	return fmt.Sprintf("%.1000s", cmp.Or(strings.Join(names, ", "), "none"))
}

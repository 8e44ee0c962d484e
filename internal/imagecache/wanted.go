package imagecache

import (
	"fmt"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// wanted is a valid Request.
type wanted struct {
	source                      bootimage.Source
	path, user                  string
	downloadSHA256, imageSHA256 string
	// agentFile is a kernel or ramdisk: it stays packed and has no checksum files.
	agentFile bool
}

func (r Request) parse() (wanted, error) {
	source, err := bootimage.ParseSource(r.SourceURL)
	if err != nil {
		return wanted{}, err
	}
	layout, err := bootimage.ParseLayout(string(r.Layout))
	if err != nil {
		return wanted{}, err
	}
	want := wanted{source: source, path: layout.Path(source), user: r.User}
	if want.downloadSHA256, err = optionalSHA256(r.SHA256); err != nil {
		return wanted{}, fmt.Errorf("sha256: %w", err)
	}
	if want.imageSHA256, err = optionalSHA256(r.UncompressedSHA256); err != nil {
		return wanted{}, fmt.Errorf("uncompressed_sha256: %w", err)
	}
	return want, nil
}

func optionalSHA256(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return bootimage.ParseSHA256(text)
}

// pinned reports whether a digest says which image is meant.
func (w wanted) pinned() bool {
	return w.downloadSHA256 != "" || w.imageSHA256 != "" || w.source.SHA256 != ""
}

// verify checks each given digest against an image and the downloads that unpack to it.
func (w wanted) verify(image string, downloads ...string) error {
	packed := strings.Join(downloads, " or ")
	switch either := w.source.SHA256; {
	case w.downloadSHA256 != "" && !slices.Contains(downloads, w.downloadSHA256):
		return fmt.Errorf("the download has the SHA-256 digest %s, not the expected %s (unpacked, it has %s)", packed, w.downloadSHA256, image)
	case w.imageSHA256 != "" && w.imageSHA256 != image:
		return fmt.Errorf("the unpacked image has the SHA-256 digest %s, not the expected %s (the download has %s)", image, w.imageSHA256, packed)
	case either != "" && either != image && !slices.Contains(downloads, either):
		return fmt.Errorf("the URL asks for the SHA-256 digest %s, but the download has %s and the unpacked image has %s", either, packed, image)
	}
	return nil
}

package imagecache

import (
	"context"
	"net/http"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Image is where a cache serves an image, with its checksum file beside it.
type Image struct {
	URL       string
	Algorithm bootimage.Algorithm
}

// Contents is what a cache holds for an image.
type Contents struct {
	Checksum string
	// Size is -1 if the server does not say.
	Size int64
	// Format is empty if it is not known.
	Format bootimage.Format
}

// Look reports what the cache holds now. A missing file is a *NotServedError.
func (i Image) Look(ctx context.Context, client *http.Client) (Contents, error) {
	size, err := Probe(ctx, client, i.URL)
	if err != nil {
		return Contents{}, err
	}
	checksum, err := ReadChecksum(ctx, client, i.URL+i.Algorithm.Suffix(), i.Algorithm)
	if err != nil {
		return Contents{}, err
	}
	return Contents{Checksum: checksum, Size: size}, nil
}

// Await waits, as the function Await does, until the image and its checksum are both served.
func (i Image) Await(ctx context.Context, client *http.Client) (Contents, error) {
	return poll(ctx, func() (Contents, error) { return i.Look(ctx, client) })
}

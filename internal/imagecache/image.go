package imagecache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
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

// VerifySHA256 reads the whole image and compares its digest with want, which is lower-case hex.
func (i Image) VerifySHA256(ctx context.Context, client *http.Client, want string) error {
	response, err := request(ctx, client, http.MethodGet, i.URL)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	hash := sha256.New()
	if _, err := io.Copy(hash, response.Body); err != nil {
		return fmt.Errorf("reading %s: %w", web.Redact(i.URL), err)
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("%s has the SHA-256 digest %s, not the expected %s", web.Redact(i.URL), got, want)
	}
	return nil
}

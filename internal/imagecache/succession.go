package imagecache

import (
	"context"
	"fmt"
	"path"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Succession is what an edit of a resource means for the hosts that run its image.
type Succession int

// The successions. Hosts follow an image's URL, not its content.
const (
	// Plain is the same image at the same URL, or another at another.
	Plain Succession = iota
	// Unseen may be other content at the same URL.
	Unseen
	// Relabelled may be the same content at another URL.
	Relabelled
)

// Succeeds compares a resource with what it was.
func (u Use) Succeeds(prior Use) Succession {
	now, then := u.Source, prior.Source
	sameSource := now.Identity() == then.Identity()
	switch {
	case u.path() != prior.path():
		if sameSource && !contradicts(now, then) {
			return Relabelled
		}
	case u.Layout.IsVersioned():
	case sameSource && u.hasNewDigest(prior) && !u.isImageOf(prior):
		return Unseen
	case sameSource || (now.Pin() != "" && now.Pin() == then.Pin()) || folderOf(now) == folderOf(then):
	case u.Filler == ByDownloader || prior.Checksum == "":
		return Unseen // Otherwise the cache refuses other content.
	}
	return Plain
}

// contradicts reports whether a digest has changed, as opposed to being added or removed.
func contradicts(now, then bootimage.Source) bool {
	return differ(now.Given.SHA256, then.Given.SHA256) || differ(now.Given.SHA512, then.Given.SHA512) ||
		differ(now.Given.UncompressedSHA256, then.Given.UncompressedSHA256) || differ(now.SHA256, then.SHA256) || differ(now.SHA512, then.SHA512)
}

// differ compares digests. One that is empty, or of another algorithm, proves nothing.
func differ(a, b string) bool { return len(a) == len(b) && a != b }

func (u Use) isImageOf(prior Use) bool {
	return prior.Checksum != "" && (u.Source.Given.UncompressedSHA256 == prior.Checksum || u.Source.Pin() == prior.Checksum)
}

// folderOf is where vendors put the version. It stays when only the mirror changes.
func folderOf(source bootimage.Source) string { return path.Base(path.Dir(source.String())) }

// CheckName fails if the cache is sure to refuse a new source, because prior's image has its place.
func (c *Caches) CheckName(ctx context.Context, use, prior Use) error {
	now, then := use.Source, prior.Source
	if use.Filler == ByDownloader || use.MovedFrom(prior) || prior.Checksum == "" || now.Identity() == then.Identity() {
		return nil
	}
	otherImage := differ(now.Given.UncompressedSHA256, prior.Checksum) || differ(now.Given.UncompressedSHA256, then.Given.UncompressedSHA256) ||
		(now.FileName() == then.FileName() && contradicts(now, then))
	if now.Pin() != "" && !otherImage {
		return nil
	}
	// The cache may know from earlier that both sources give one image.
	ctx, cancel := context.WithTimeout(ctx, longestSilence)
	defer cancel()
	if _, err := c.Look(ctx, use); err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s holds the image from %s, and %s has the same base name: %s", ErrNameTaken, use.path(), then, now, useVersioned)
}

package imagecache

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Succession is what an edit of a resource means for the hosts that run its image.
type Succession int

// The successions. Hosts follow an image's URL, not its content.
const (
	// URLFollowsContent is the same image at the same URL, or another at another.
	URLFollowsContent Succession = iota
	// OtherSourceSameURL may be other content at the same URL, which no host would get.
	OtherSourceSameURL
	// SameSourceOtherURL may be the same content at another URL, for which hosts would be written again.
	SameSourceOtherURL
)

// Succeeds compares a resource with what it was.
func (u Use) Succeeds(prior Use) Succession {
	now, then := u.Source, prior.Source
	switch {
	case u.path() != prior.path():
		if now.Identity() == then.Identity() && !contradicts(now, then) {
			return SameSourceOtherURL
		}
	case u.Layout.IsVersioned() || !u.NamesOtherImage(prior):
	case !now.IsMirrorOf(then) || contradicts(now, then):
		return OtherSourceSameURL
	}
	return URLFollowsContent
}

// NamesOtherImage reports whether the source or a digest has changed, and nothing shows that the image is prior's.
func (u Use) NamesOtherImage(prior Use) bool {
	now, then := u.Source, prior.Source
	if prior.Checksum != "" && (now.Given.UncompressedSHA256 == prior.Checksum || now.Pin() == prior.Checksum) {
		return false
	}
	return contradicts(now, then) || (now.Identity() != then.Identity() && (now.Pin() == "" || now.Pin() != then.Pin()))
}

// KeepsVersionOf reports whether nothing has changed that a version follows from.
func (u Use) KeepsVersionOf(prior Use) bool {
	return u.Layout == prior.Layout && u.Source.Identity() == prior.Source.Identity() && u.Source.Pin() == prior.Source.Pin()
}

// HeldTo returns the use with the checksum that a refill must give: prior's, unless the edit asks for another image.
func (u Use) HeldTo(prior Use) Use {
	sameImage := u.Layout.IsVersioned() || (u.Source.Identity() == prior.Source.Identity() && !contradicts(u.Source, prior.Source))
	if u.Checksum = ""; prior.Filler != ByDownloader && u.path() == prior.path() && sameImage {
		u.Checksum = prior.Checksum
	}
	return u
}

// contradicts reports whether a digest has changed, as opposed to being added or removed.
func contradicts(now, then bootimage.Source) bool {
	return differ(now.Given.SHA256, then.Given.SHA256) || differ(now.Given.SHA512, then.Given.SHA512) ||
		differ(now.Given.UncompressedSHA256, then.Given.UncompressedSHA256) || differ(now.SHA256, then.SHA256) || differ(now.SHA512, then.SHA512)
}

// differ compares digests. One that is empty, or of another algorithm, proves nothing.
func differ(a, b string) bool { return len(a) == len(b) && a != b }

// CheckName fails if the cache is sure to refuse a new source, because prior's image has its place.
func (c *Caches) CheckName(ctx context.Context, use, prior Use) error {
	now, then := use.Source, prior.Source
	if use.Filler == ByDownloader || use.MovedFrom(prior) || prior.Checksum == "" || now.FormerIdentity() == then.FormerIdentity() {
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

// Contradicts reports whether a digest has changed since prior.
func (u Use) Contradicts(prior Use) bool { return contradicts(u.Source, prior.Source) }

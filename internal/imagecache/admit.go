package imagecache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const useVersioned = `set layout = "versioned" to give each image its own URL, or give the digest if they are the same image`

// admitSource refuses, before any download, a source whose place holds the image of another source.
// It lets one through that has a digest, since the download may prove to be the same image.
func (s slot) admitSource(held *record, want wanted) error {
	if held == nil || held.mayComeFrom(want) || s.abandoned(held, want) {
		return nil
	}
	if image := want.source.Given.UncompressedSHA256; want.pinned() && (image == "" || image == held.SHA256) {
		return nil
	}
	return s.takenBy(held, want)
}

// admitImage returns the record to publish, unless that would overwrite someone else's image.
func (s slot) admitImage(held *record, want wanted, got fetched) (*record, error) {
	next := newRecord()
	switch {
	case want.checksum != "" && !got.has(want.checksum):
		return nil, changedAtSource(want, want.checksum)
	case held == nil:
		digest, err := FileSHA256(s.image)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if next.Adopted = err == nil; next.Adopted && digest != got.SHA256 {
			return nil, fmt.Errorf("%w: this cache did not write %s, which differs from %s: move it away", ErrNameTaken, s.image, want.source)
		}
		next.Unclaimed = true
	case held.SHA256 == got.SHA256:
		next = held
	case want.versioned:
		return nil, changedAtSource(want, held.SHA256)
	case s.abandoned(held, want):
	case len(held.Users) == 0 && s.checkFit(want) == nil:
		return nil, fmt.Errorf("%w: %s was kept for the hosts that were deployed from it, and %s gives other bytes: %s", ErrNameTaken, s.path, want.source, useVersioned)
	case !held.comesFrom(want):
		return nil, s.takenBy(held, want)
	default:
		for name, user := range held.Users {
			if name != want.user && user.Pinned {
				return nil, fmt.Errorf("%w: %s now gives the SHA-256 digest %s, but the user %q of %s asked for %s: remove that user first",
					ErrNameTaken, want.source, got.SHA256, name, s.path, held.SHA256)
			}
		}
		next.Users = held.Users
	}
	return next.with(want, got), nil
}

func changedAtSource(want wanted, digest string) error {
	return fmt.Errorf("%s has changed: it no longer gives the image with the digest %s, which was published as %s. "+
		`To upgrade to the new one, give its digest and layout = "versioned". To keep the old one, put its file back`, want.source, digest, want.path)
}

// abandoned reports whether the image's file is gone, and the record has no user but this one.
func (s slot) abandoned(held *record, want wanted) bool {
	for name := range held.Users {
		if name != want.user {
			return false
		}
	}
	_, err := os.Lstat(s.image)
	return errors.Is(err, fs.ErrNotExist)
}

func (s slot) takenBy(held *record, want wanted) error {
	return fmt.Errorf("%w: %s holds the image from %s (SHA-256 %s), and %s has the same base name: %s",
		ErrNameTaken, s.path, held.Sources[0], held.SHA256, want.source.Identity(), useVersioned)
}

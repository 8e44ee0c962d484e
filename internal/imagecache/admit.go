package imagecache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const useVersioned = `set layout = "versioned" to give each image its own URL, or give the digest if they are the same image`

// admitSource refuses, before any download, a source that no digest ties to the image in its place.
func (s slot) admitSource(held *record, want wanted) error {
	if held == nil || want.agentFile || held.comesFrom(want) || s.abandoned(held, want) {
		return nil
	}
	if image := want.source.Given.UncompressedSHA256; want.pinned() && (image == "" || image == held.SHA256) {
		return nil
	}
	return s.takenBy(held, want)
}

// admitImage returns the record to publish, unless that would overwrite someone else's image.
func (s slot) admitImage(held *record, want wanted, got fetched) (*record, error) {
	next := &record{Users: map[string]recordUser{}}
	switch {
	case want.agentFile:
	case held == nil:
		digest, err := FileSHA256(s.image)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if next.Adopted = err == nil; next.Adopted && digest != got.SHA256 {
			return nil, fmt.Errorf("%w: this cache did not write %s, which differs from %s: move it away", ErrNameTaken, s.image, want.source)
		}
	case held.SHA256 == got.SHA256:
		next = held
	case s.abandoned(held, want):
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
	next.Entry, next.Modified = got.Entry, got.modified
	next.addDigests(got)
	next.add(want)
	return next, nil
}

// abandoned reports whether the image is gone and nobody else would miss it.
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

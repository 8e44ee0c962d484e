package imagecache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// DefaultMaxImageBytes limits an unpacked image, unless the Store says otherwise.
const DefaultMaxImageBytes int64 = 128 << 30

var (
	// ErrNotCached says that an image is missing, altered, or not the one asked for.
	ErrNotCached = errors.New("the image is not in the cache")
	// ErrNameTaken says that another image has the place of the one asked for.
	ErrNameTaken = errors.New("another image has this name")
)

// Request names an image and who uses it.
type Request struct {
	SourceURL          string           `json:"source_url"`
	SHA256             string           `json:"sha256,omitempty"`
	UncompressedSHA256 string           `json:"uncompressed_sha256,omitempty"`
	Layout             bootimage.Layout `json:"layout,omitempty"`
	// User is the opaque ID of the cache resource that uses the image.
	User string `json:"user,omitempty"`
}

// Entry is a published file.
type Entry struct {
	// Path is the unescaped URL path under the web root.
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	MD5    string `json:"md5"`
	SHA256 string `json:"sha256"`
}

// Progress counts the bytes of a fill. It goes back when a download starts again.
type Progress struct {
	Downloaded int64 `json:"downloaded"`
	// Total is the size of the download, or -1 if the mirror does not say.
	Total   int64 `json:"total"`
	Written int64 `json:"written"`
}

// Store is a web root that holds images. Several processes may use one at once.
type Store struct {
	Dir string
	// HTTP is http.DefaultClient if nil. It needs no timeout.
	HTTP *http.Client
	// MaxImageBytes is DefaultMaxImageBytes if 0.
	MaxImageBytes int64
}

// Fill publishes the image, unless it is there already, and notes its user.
// It calls report, which may be nil, from the calling goroutine.
func (s Store) Fill(ctx context.Context, request Request, report func(Progress)) (Entry, error) {
	want, err := request.parse()
	if err != nil {
		return Entry{}, err
	}
	return s.fill(ctx, want, report)
}

// Place publishes the agent's kernel or ramdisk as it is, in place of any other.
func (s Store) Place(ctx context.Context, sourceURL, urlPath string, report func(Progress)) (Entry, error) {
	if urlPath != bootimage.KernelPath && urlPath != bootimage.RamdiskPath {
		return Entry{}, fmt.Errorf("%q is not the path of the agent's kernel or ramdisk", urlPath)
	}
	source, err := bootimage.ParseSource(sourceURL)
	if err != nil {
		return Entry{}, err
	}
	return s.fill(ctx, wanted{source: source, path: urlPath, agentFile: true}, report)
}

// Look returns the image without reading it, or else an error that wraps ErrNotCached.
func (s Store) Look(_ context.Context, request Request) (Entry, error) {
	want, err := request.parse()
	if err != nil {
		return Entry{}, err
	}
	place, err := s.slotOf(want)
	if err != nil {
		return Entry{}, err
	}
	held, err := place.readRecord()
	if err != nil {
		return Entry{}, err
	}
	if err := place.check(held, want); err != nil {
		return Entry{}, err
	}
	return held.Entry, nil
}

// Release drops the request's user, and removes the image with its last user.
func (s Store) Release(ctx context.Context, request Request) error {
	want, err := request.parse()
	if err != nil {
		return err
	}
	place, err := s.slotOf(want)
	if err != nil {
		return err
	}
	if _, err := os.Stat(place.metadata); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	unlock, err := place.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	held, err := place.readRecord()
	if err != nil {
		return err
	}
	if held == nil {
		return removeFiles(place.own(downloadSuffix))
	}
	if _, uses := held.Users[want.user]; !uses {
		return nil
	}
	delete(held.Users, want.user)
	if len(held.Users) > 0 {
		return place.writeRecord(held)
	}
	return place.remove(held)
}

func (s Store) fill(ctx context.Context, want wanted, report func(Progress)) (Entry, error) {
	place, err := s.slotOf(want)
	if err != nil {
		return Entry{}, err
	}
	unlock, err := place.lock(ctx)
	if err != nil {
		return Entry{}, err
	}
	defer unlock()
	place.sweepOthers()

	held, err := place.readRecord()
	if err != nil {
		return Entry{}, err
	}
	switch err := place.check(held, want); {
	case err == nil:
		held.add(want)
		return held.Entry, errors.Join(place.writeRecord(held), removeFiles(place.own(downloadSuffix)))
	case !errors.Is(err, ErrNotCached):
		return Entry{}, err
	}
	if err := place.admitSource(held, want); err != nil {
		return Entry{}, err
	}

	got, err := s.fetch(ctx, place, want, report)
	if err != nil {
		return Entry{}, fmt.Errorf("fetching %s: %w", want.source, err)
	}
	next, err := place.admitImage(held, want, got)
	if err != nil {
		return Entry{}, err
	}
	if err := place.publish(next); err != nil {
		return Entry{}, fmt.Errorf("publishing %s: %w", want.path, err)
	}
	return next.Entry, nil
}

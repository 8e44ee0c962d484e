package imagecache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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

	errNeedsUpload = fmt.Errorf("%w, and its file must be uploaded", ErrNotCached)
)

// Entry is a published file.
type Entry struct {
	// Path is the unescaped URL path under the web root.
	Path string `json:"path"`
	Size int64  `json:"size"`
	// MD5 is empty for a versioned image, unless it was asked for.
	MD5    string `json:"md5"`
	SHA256 string `json:"sha256"`
	// Format is empty for content with no known signature.
	Format bootimage.Format `json:"format,omitempty"`
}

func (e Entry) has(checksum string) bool { return checksum == e.SHA256 || checksum == e.MD5 }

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

	// space is diskSpace if nil.
	space func(dir string) (free, total uint64, err error)
}

// mirrorClient follows a redirect from https to http only for a download that is held to a digest.
func (s Store) mirrorClient(vouchedFor bool) *http.Client {
	client := *cmp.Or(s.HTTP, http.DefaultClient)
	if !vouchedFor {
		client.CheckRedirect = refuseDowngrade
	}
	return &client
}

func (s Store) limit() int64 { return cmp.Or(s.MaxImageBytes, DefaultMaxImageBytes) }

// Fill publishes the image, unless it is there already, and notes its user.
// It calls report, which may be nil, from the calling goroutine.
func (s Store) Fill(ctx context.Context, request Request, report func(Progress)) (Entry, error) {
	return s.Upload(ctx, request, nil, report)
}

// Upload is Fill with the content of the request's SourceName.
func (s Store) Upload(ctx context.Context, request Request, content io.Reader, report func(Progress)) (Entry, error) {
	want, err := request.parse()
	if err != nil {
		return Entry{}, err
	}
	want.upload = content
	return s.fill(ctx, want, report)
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
	if held != nil && held.OtherDigests == nil && held.comesFrom(want) {
		want.source.SHA512 = "" // The first release ignored it, and an upgrade must plan no refill.
	}
	if err := place.check(held, want); err != nil {
		return Entry{}, err
	}
	held.Format = place.format() // Earlier releases told fewer formats apart.
	return held.Entry, nil
}

// Release drops the request's user. With its last user the image is removed, unless the request says to keep it.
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
	if want.user != pendingUser {
		defer s.removeLeftovers()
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
		return place.removeDownload()
	}
	if _, uses := held.Users[want.user]; !uses {
		return nil
	}
	delete(held.Users, want.user)
	if len(held.Users) > 0 || request.Keep {
		return place.writeRecord(held)
	}
	return place.remove(held)
}

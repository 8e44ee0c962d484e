package imagecache

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// storeMirror is a mirror whose answer a test can change.
type storeMirror struct {
	URL      string
	requests atomic.Int64
	handler  atomic.Pointer[http.HandlerFunc]
}

func newStoreMirror(t *testing.T, handler http.HandlerFunc) *storeMirror {
	mirror := &storeMirror{}
	mirror.answer(handler)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mirror.requests.Add(1)
		(*mirror.handler.Load())(w, r)
	}))
	t.Cleanup(server.Close)
	mirror.URL = server.URL
	return mirror
}

func (m *storeMirror) answer(handler http.HandlerFunc) { m.handler.Store(&handler) }

func storeFills(t *testing.T, store Store, request Request, image []byte) Entry {
	t.Helper()
	entry, err := store.Fill(t.Context(), request, nil)
	storeMust(t, err)
	storeHolds(t, store, entry, image)
	return entry
}

func storeRefuses(t *testing.T, store Store, request Request, fragments ...string) {
	t.Helper()
	_, err := store.Fill(t.Context(), request, nil)
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) || strings.Contains(err.Error(), "secret") {
			t.Fatalf("error = %v, want one with %q and no secret", err, fragment)
		}
	}
}

// storeLeaves checks the extensions of all files but the locks and the format, and that none holds a secret.
func storeLeaves(t *testing.T, store Store, want ...string) {
	t.Helper()
	var got []string
	storeMust(t, fs.WalkDir(os.DirFS(store.Dir), ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || file.Name() == formatFile || filepath.Ext(name) == lockSuffix {
			return err
		}
		got = append(got, filepath.Ext(name))
		content, err := os.ReadFile(filepath.Join(store.Dir, name))
		if bytes.Contains(content, []byte("secret")) {
			t.Errorf("%s holds a secret", name)
		}
		return err
	}))
	if !slices.Equal(got, want) {
		t.Fatalf("files = %v, want %v", got, want)
	}
}

var storeOneImage = []string{".json", ".img", ".md5sum", ".sha256sum"}

func TestStoreChecksDigests(t *testing.T) {
	image := storeImage(1, 9000)
	packed := storePack(t, ".gz", image)
	url := newStoreMirror(t, storeFile(packed)).URL + "/os.img.gz"
	outer, inner, wrong := storeDigest(packed), storeDigest(image), storeDigest(nil)

	for _, request := range []Request{
		{SourceURL: url + "?sha256=" + outer},
		{SourceURL: url + "?sha256=" + inner},
		{SourceURL: url, SHA256: " SHA256:" + strings.ToUpper(outer) + "\r\n", UncompressedSHA256: inner},
	} {
		storeFills(t, Store{Dir: t.TempDir()}, request, image)
	}
	for request, expected := range map[Request]string{
		{SourceURL: url + "?sha256=" + wrong}:       wrong,
		{SourceURL: url, SHA256: wrong}:             wrong,
		{SourceURL: url, UncompressedSHA256: wrong}: wrong,
		{SourceURL: url, SHA256: inner}:             inner,
		{SourceURL: url, UncompressedSHA256: outer}: outer,
	} {
		store := Store{Dir: t.TempDir()}
		storeRefuses(t, store, request, expected, outer, inner)
		storeLeaves(t, store)
	}
}

func TestStoreKeepsTheEarlierImageOnBadInput(t *testing.T) {
	image := storeImage(1, 9000)
	next := storeImage(2, 2*chunkBytes)
	packed := storePack(t, ".gz", next)
	flipped := bytes.Clone(packed)
	flipped[len(flipped)/2]++
	typed := func(kind, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = w.Write([]byte(body))
		}
	}
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		limit  int64
		want   string
	}{
		"page":         {answer: typed("text/html", "Please log in"), want: "web page"},
		"untyped page": {answer: typed("application/gzip", "\uFEFF\r\n<!DOCTYPE html>"), want: "web page"},
		"XML":          {answer: typed("application/xml", "<Error>Denied</Error>"), want: "web page"},
		"JSON":         {answer: typed("application/json", `{"error": 1}`), want: "web page"},
		"text":         {answer: typed("text/plain", "no such file here"), want: "gzip archive"},
		"empty":        {answer: storeFile(nil), want: "empty"},
		"empty image":  {answer: storeFile(storePack(t, ".gz", nil)), want: "empty"},
		"missing":      {answer: http.NotFound, want: "404"},
		"truncated":    {answer: storeFile(packed[:len(packed)-1]), want: "gzip archive"},
		"corrupt":      {answer: storeFile(flipped), want: "gzip archive"},
		"too large":    {answer: storeFile(packed), limit: int64(len(next)) - 1, want: "limit of 1048575 bytes"},
		"bomb":         {answer: storeFile(storePack(t, ".zst", asDisk(make([]byte, 32<<20)))), limit: 9000, want: "limit of 9000 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			mirror := newStoreMirror(t, storeFile(image))
			store := Store{Dir: t.TempDir(), MaxImageBytes: test.limit}
			entry := storeFills(t, store, Request{SourceURL: mirror.URL + "/os.img", User: "a"}, image)
			mirror.answer(test.answer)
			url := strings.Replace(mirror.URL, "//", "//me:secret@", 1) + "/os.img.gz?sig=secret"
			storeRefuses(t, store, Request{SourceURL: url, SHA256: storeDigest(packed)}, test.want)
			storeHolds(t, store, entry, image)
			storeLeaves(t, store, storeOneImage...)
		})
	}
}

func TestStoreFetchesAgainOnlyWhatWasAltered(t *testing.T) {
	image := storeImage(1, 9000)
	mirror := newStoreMirror(t, storeFile(image))
	store, request := Store{Dir: t.TempDir()}, Request{SourceURL: mirror.URL + "/os.img?sig=secret1"}
	file := filepath.Join(store.Dir, "images/os.img/cached-os.img")
	for i, alter := range []func() error{
		func() error { return nil },
		func() error { return os.Remove(file) },
		func() error { return os.Truncate(file, 1) },
		func() error { return os.RemoveAll(store.Dir) },
	} {
		storeMust(t, alter())
		if _, err := store.Look(t.Context(), request); !errors.Is(err, ErrNotCached) {
			t.Fatalf("change %d: Look = %v", i, err)
		}
		storeFills(t, store, request, image)
		storeFills(t, store, Request{SourceURL: strings.Replace(mirror.URL, "//", "//me:secret@", 1) + "/os.img?sig=secret2"}, image)
		if got := mirror.requests.Swap(0); got != 1 {
			t.Fatalf("change %d: %d downloads", i, got)
		}
		storeLeaves(t, store, storeOneImage...)
	}
	request.SHA256 = storeDigest(nil)
	if _, err := store.Look(t.Context(), request); !errors.Is(err, ErrNotCached) {
		t.Errorf("with another digest, Look = %v", err)
	}
}

func TestStoreNeverGivesOneNameToTwoImages(t *testing.T) {
	image, other := storeImage(1, 9000), storeImage(2, 9000)
	first, second := newStoreMirror(t, storeFile(image)), newStoreMirror(t, storeFile(other))
	store := Store{Dir: t.TempDir()}
	entry := storeFills(t, store, Request{SourceURL: first.URL + "/os.img", SHA256: storeDigest(image)}, image)

	for _, request := range []Request{
		{SourceURL: second.URL + "/os.img"},
		{SourceURL: first.URL + "/os.img?version=2"},
		{SourceURL: second.URL + "/os.img", SHA256: storeDigest(other)},
		{SourceURL: second.URL + "/os.img", UncompressedSHA256: storeDigest(other)},
	} {
		storeRefuses(t, store, request, "same base name", first.URL)
	}
	first.answer(storeFile(other))
	storeRefuses(t, store, Request{SourceURL: first.URL + "/os.img", SHA256: storeDigest(other), User: "b"}, "remove that user")
	storeHolds(t, store, entry, image)
	storeLeaves(t, store, storeOneImage...)

	// Its only user may move on to the source's new content.
	storeFills(t, store, Request{SourceURL: first.URL + "/os.img", SHA256: storeDigest(other)}, other)

	second.answer(http.NotFound)
	storeFills(t, store, Request{SourceURL: second.URL + "/os.img?sha256=" + storeDigest(other)}, other)
	repacked := storePack(t, ".zst", other)
	second.answer(storeFile(repacked))
	storeFills(t, store, Request{SourceURL: second.URL + "/os.img.zst", SHA256: storeDigest(repacked)}, other)
}

func TestStoreReleasesOnlyItsOwnUnusedFiles(t *testing.T) {
	image := storeImage(1, 9000)
	url := newStoreMirror(t, storeFile(image)).URL + "/os.img"
	store := Store{Dir: t.TempDir()}
	release := func(user string) { storeMust(t, store.Release(t.Context(), Request{SourceURL: url, User: user})) }
	release("a")
	storeFills(t, store, Request{SourceURL: url, User: "a"}, image)
	file := filepath.Join(store.Dir, storeFills(t, store, Request{SourceURL: url, User: "b"}, image).Path)
	for _, user := range []string{"a", "a", "stranger"} {
		release(user)
		storeLeaves(t, store, storeOneImage...)
	}
	storeMust(t, os.WriteFile(file+".txt", nil, 0o600))
	release("b")
	storeLeaves(t, store, ".txt")

	storeMust(t, os.WriteFile(file, []byte("mine"), 0o600))
	storeRefuses(t, store, Request{SourceURL: url}, "did not write")
	storeMust(t, os.WriteFile(file, image, 0o600))
	storeFills(t, store, Request{SourceURL: url, User: "a"}, image)
	release("a")
	storeLeaves(t, store, ".img", ".md5sum", ".sha256sum", ".txt")
}

func TestStoreRefusesAnotherFormat(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	storeMust(t, os.Mkdir(filepath.Join(store.Dir, MetadataDir), 0o700))
	storeMust(t, os.WriteFile(filepath.Join(store.Dir, MetadataDir, formatFile), []byte("2\n"), 0o600))
	storeRefuses(t, store, Request{SourceURL: newStoreMirror(t, http.NotFound).URL + "/os.img"}, `format "2"`)
}

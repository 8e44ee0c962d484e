package imagecache

import (
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

func sha512Of(data []byte) string { return fmt.Sprintf("%x", sha512.Sum512(data)) }

func failsWith(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q and no secret", err, phrase)
		}
	}
}

// vendor serves /os.qcow2.gz and /SUMS, and counts the image's downloads.
type vendor struct {
	files     fstest.MapFS
	downloads atomic.Int32
	request   Request
}

func newVendor(t *testing.T) *vendor {
	v := &vendor{}
	v.publish(t, smallDisk)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/SUMS" {
			v.downloads.Add(1)
		}
		http.FileServerFS(v.files).ServeHTTP(w, r)
	}))
	t.Cleanup(mirror.Close)
	v.request = Request{SourceURL: mirror.URL + "/os.qcow2.gz", ChecksumListURL: mirror.URL + "/SUMS?token=hush", Layout: bootimage.LayoutVersioned}
	return v
}

func (v *vendor) publish(t *testing.T, image []byte) {
	packed := storePack(t, ".gz", image)
	v.files = fstest.MapFS{"os.qcow2.gz": {Data: packed}, "SUMS": {Data: []byte(sha512Of(packed) + "  os.qcow2.gz\n")}}
}

func TestStoreChecksSHA512(t *testing.T) {
	v, wrong := newVendor(t), sha512Of(nil)
	url, packed := v.request.SourceURL, sha512Of(v.files["os.qcow2.gz"].Data)
	for _, request := range []Request{{SourceURL: url, SHA512: packed}, {SourceURL: url + "?sha512=" + packed}, {SourceURL: url + "?sha512=" + sha512Of(smallDisk)}} {
		store := Store{Dir: t.TempDir()}
		storeFills(t, store, request, smallDisk)
		_, err := store.Look(t.Context(), request)
		storeMust(t, err)
	}
	for _, request := range []Request{{SourceURL: url, SHA512: wrong}, {SourceURL: url + "?sha512=" + wrong}} {
		store := Store{Dir: t.TempDir()}
		storeFills(t, store, Request{SourceURL: url}, smallDisk)
		_, err := store.Fill(t.Context(), request, nil)
		failsWith(t, err, "SHA-512", wrong, packed)
	}
}

func TestFirmwareIsServedAsItCame(t *testing.T) {
	v, store := newVendor(t), Store{Dir: t.TempDir()}
	v.request.MD5 = true
	firmware := v.request
	firmware.Layout = bootimage.LayoutFirmware
	storeFills(t, store, firmware, v.files["os.qcow2.gz"].Data)
	storeFills(t, store, v.request, smallDisk)
	storeFills(t, store, firmware, v.files["os.qcow2.gz"].Data)
	if got := v.downloads.Load(); got != 2 {
		t.Errorf("%d downloads, want one for each layout", got)
	}
}

func TestAListOnlyVerifiesAFill(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	for list, want := range map[string]string{
		sha512Of(nil) + "  os.qcow2.gz": "the download has the SHA-512 digest",
		sha512Of(nil) + "  os.raw":      "no digest for that file",
		sha512Of(nil) + "  os.qcow2.gz\n" + sha512Of(smallDisk) + "  os.qcow2.gz": "two SHA-512 digests",
		strings.Repeat("#", 2<<20): "limit",
	} {
		// Each has a vendor of its own, as one may still be sending a list that was refused.
		v := newVendor(t)
		v.files["SUMS"].Data = []byte(list)
		_, err := store.Fill(t.Context(), v.request, nil)
		failsWith(t, err, want, "/SUMS", "os.qcow2.gz")
	}
	v := newVendor(t)
	delete(v.files, "SUMS")
	failsWith(t, store.Check(t.Context(), v.request), "404", "/SUMS")

	v.publish(t, smallDisk)
	v.downloads.Store(0)
	first, err := store.Fill(t.Context(), v.request, nil)
	storeMust(t, err)
	v.publish(t, storeImage(2, 9000))
	if again, err := store.Fill(t.Context(), v.request, nil); err != nil || again != first || v.downloads.Load() != 1 {
		t.Errorf("after the vendor's change: %+v, %v, %d downloads", again, err, v.downloads.Load())
	}
}

func TestAListThatIsAddedLaterNeverReplacesTheImage(t *testing.T) {
	v, store := newVendor(t), Store{Dir: t.TempDir()}
	unlisted := v.request
	unlisted.ChecksumListURL = ""
	first, err := store.Fill(t.Context(), unlisted, nil)
	storeMust(t, err)
	v.publish(t, storeImage(2, 9000))
	_, err = store.Fill(t.Context(), v.request, nil)
	failsWith(t, err, "has changed since it was cached")
	v.publish(t, smallDisk)
	if vouched, err := store.Fill(t.Context(), v.request, nil); err != nil || vouched != first {
		t.Errorf("got %+v, %v", vouched, err)
	}
}

func TestAVersionedImageGetsAnMD5OnlyOnRequest(t *testing.T) {
	v, store := newVendor(t), Store{Dir: t.TempDir()}
	entry, err := store.Fill(t.Context(), v.request, nil)
	if _, missing := os.Stat(store.Dir + entry.Path + ".md5sum"); err != nil || entry.MD5 != "" || missing == nil {
		t.Fatalf("got %+v, %v", entry, err)
	}
	withMD5 := v.request
	withMD5.MD5 = true
	storeFills(t, store, withMD5, smallDisk)
	storeMust(t, os.Remove(store.Dir+entry.Path))
	storeFills(t, store, v.request, smallDisk)
}

// The first release ignored ?sha512=, and published bzip2 as it came.
func TestWhatTheFirstReleaseCachedNeedsNoRefillAndIsMendedByOne(t *testing.T) {
	packed, store := testFile(t, "os.qcow2.bz2"), Store{Dir: t.TempDir()}
	mirror := httptest.NewServer(storeFile(packed))
	defer mirror.Close()
	request := Request{SourceURL: mirror.URL + "/os.qcow2.bz2?sha512=" + sha512Of(packed)}
	want, err := Request{SourceURL: mirror.URL + "/os.qcow2.bz2"}.parse()
	storeMust(t, err)
	want.agentFile = true // That is published as it is.
	_, err = store.fill(t.Context(), want, nil)
	storeMust(t, err)
	want.agentFile = false
	place, _ := store.slotOf(want)
	held, _ := place.readRecord()
	held.Format = ""
	storeMust(t, place.writeRecord(held))
	for _, file := range place.checksumFiles(held.Entry) {
		storeMust(t, writeSynced(file.name, []byte(file.content)))
	}

	if entry, err := store.Look(t.Context(), request); err != nil || entry.Format != bootimage.Bzip2 {
		t.Errorf("Look = %+v, %v", entry, err)
	}
	storeFills(t, store, Request{SourceURL: mirror.URL + "/os.qcow2.bz2"}, smallDisk)
}

func TestCheckSeesAnUnfitSourceFromItsStart(t *testing.T) {
	v, store, large := newVendor(t), Store{Dir: t.TempDir()}, storeImage(1, 2*startBytes)
	v.publish(t, large)
	storeMust(t, store.Check(t.Context(), v.request))
	v.publish(t, tarOf(t, "notes", string(large), "os.raw", string(smallDisk)))
	storeMust(t, store.Check(t.Context(), v.request))
	v.publish(t, append([]byte("PK\x03\x04"), large...))
	failsWith(t, store.Check(t.Context(), v.request), "os.qcow2.gz", "zip")
}

func TestARedirectCarriesNoSecret(t *testing.T) {
	v := newVendor(t)
	var seen atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1); r.Referer()+r.Header.Get("Authorization") != "" {
			t.Errorf("%s got %v", r.URL, r.Header)
		}
		http.FileServerFS(v.files).ServeHTTP(w, r)
	}))
	defer other.Close()
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.URL.Path, http.StatusFound) //nolint:gosec // The test's own server.
	}))
	defer mirror.Close()
	at := strings.Replace(mirror.URL, "//", "//me:hush@", 1)
	store, request := Store{Dir: t.TempDir()}, Request{SourceURL: at + "/os.qcow2.gz?token=hush", ChecksumListURL: at + "/SUMS?token=hush"}
	storeMust(t, store.Check(t.Context(), request))
	storeFills(t, store, request, smallDisk)
	if seen.Load() != 4 {
		t.Errorf("%d requests were redirected", seen.Load())
	}
}

func TestUpload(t *testing.T) {
	store := Store{Dir: t.TempDir(), MaxImageBytes: 8 << 20}
	server := httptest.NewServer(NewServer(t.Context(), store, serveToken))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "os.raw.gz")
	upload := func(token string, content []byte, digest string) (Entry, error) {
		storeMust(t, os.WriteFile(file, content, 0o600))
		return Remote{URL: server.URL, Token: token}.FillFromFile(t.Context(), Request{SourceName: "os.raw.gz", SHA256: digest}, file, nil)
	}
	image, large := storeImage(1, 3<<20), storeImage(2, 9<<20)
	packed := storePack(t, ".gz", image)

	_, err := upload(serveToken, packed, storeDigest(nil))
	failsWith(t, err, "not the expected")
	_, err = upload(serveToken, large, storeDigest(large))
	failsWith(t, err, "larger than the limit")
	_, err = upload(serveToken, append([]byte("PK\x03\x04"), image...), storeDigest(nil))
	failsWith(t, err, "zip")
	_, err = Remote{URL: server.URL, Token: "wrong"}.upload(t.Context(), Request{}, file, nil)
	failsWith(t, err, "token is wrong")
	_, err = Remote{URL: server.URL, Token: serveToken}.Fill(t.Context(), Request{SourceName: file, SHA256: storeDigest(packed)}, nil)
	failsWith(t, err, "must be uploaded") // The server never opens a file by a client's name.

	for _, content := range [][]byte{packed, nil} { // What is cached is not read again.
		entry, err := upload(serveToken, content, storeDigest(packed))
		storeMust(t, err)
		storeHolds(t, store, entry, image)
	}
}

func TestAnOlderServerIsNamed(t *testing.T) {
	older := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request apiRequest
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || request.Revision <= 2 {
			t.Errorf("an older server would act on %+v: %v", request, err)
		}
		w.Header().Set("Content-Type", apiContentType)
		refuseAPICall(w, http.StatusBadRequest, "in its own words")
	}))
	defer older.Close()
	remote, request := Remote{URL: older.URL, Token: serveToken}, Request{SourceURL: "http://127.0.0.1/os.img"}
	_, fillErr := remote.Fill(t.Context(), request, nil)
	_, lookErr := remote.Look(t.Context(), request)
	for _, err := range []error{fillErr, lookErr, remote.Check(t.Context(), request), remote.Release(t.Context(), request)} {
		failsWith(t, err, "older release", "Put this release's binary")
	}
}

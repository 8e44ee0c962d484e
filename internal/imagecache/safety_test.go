package imagecache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

func versionedRequest(url string) Request {
	return Request{SourceURL: url, Layout: bootimage.LayoutVersioned, MD5: true, User: "a"}
}

func TestAParameterChoosesAnotherImage(t *testing.T) {
	images := map[string][]byte{"amd64": storeImage(1, 9000), "arm64": storeImage(2, 9000)}
	url := newStoreMirror(t, func(w http.ResponseWriter, r *http.Request) { storeFile(images[r.URL.Query().Get("job")])(w, r) }).URL + "/os.img?key=secret&job="
	store := Store{Dir: t.TempDir()}
	for job, image := range images {
		storeFills(t, store, versionedRequest(url+job), image)
	}
	storeFills(t, store, Request{SourceURL: url + "amd64"}, images["amd64"])
	storeRefuses(t, store, Request{SourceURL: url + "arm64"}, "same base name")
}

func TestWhatAnEarlierReleaseCachedUnderAShorterIdentityIsFound(t *testing.T) {
	image := storeImage(1, 9000)
	mirror, store := newStoreMirror(t, storeFile(image)), Store{Dir: t.TempDir()}
	// Earlier releases stored a source with such a parameter just as this one is stored.
	entry := storeFills(t, store, versionedRequest(mirror.URL+"/os.img"), image)
	storeFills(t, store, Request{SourceURL: mirror.URL + "/os.img"}, image)
	storeFills(t, store, Request{SourceURL: mirror.URL + "/os.img?job=amd64"}, image)

	mirror.answer(http.NotFound)
	stored := versionedRequest(mirror.URL + "/os.img?job=amd64")
	stored.Version, stored.Checksum = stored.Layout.VersionIn(entry.Path), entry.SHA256
	if seen, err := store.Look(t.Context(), stored); err != nil || seen != entry {
		t.Errorf("Look = %+v, %v", seen, err)
	}
}

func TestAVersionNeverGetsOtherBytes(t *testing.T) {
	image := storeImage(1, 9000)
	for name, damage := range map[string]func(dir, file string) error{
		"deleted":     func(_, file string) error { return os.Remove(file) },
		"overwritten": func(_, file string) error { return os.WriteFile(file, storeImage(3, 9000), 0o600) },
		"all is lost": func(dir, _ string) error { return os.RemoveAll(dir) },
	} {
		t.Run(name, func(t *testing.T) {
			mirror, store := newStoreMirror(t, storeFile(image)), Store{Dir: t.TempDir()}
			request := versionedRequest(mirror.URL + "/os.img")
			entry := storeFills(t, store, request, image)
			storeMust(t, damage(store.Dir, store.Dir+entry.Path))
			mirror.answer(storeFile(storeImage(2, 9000)))
			if name != "all is lost" {
				storeRefuses(t, store, request, "has changed", entry.SHA256)
			}
			request.Checksum = entry.MD5
			storeRefuses(t, store, request, "has changed", entry.MD5)
			mirror.answer(storeFile(image))
			storeFills(t, store, request, image)
		})
	}
}

func TestARestoredCacheNeedsNoMirror(t *testing.T) {
	image := storeImage(1, 9000)
	for name, restore := range map[string]func(dir, file string) error{
		"with another time":       func(_, file string) error { return os.Chtimes(file, time.Time{}, time.Unix(1, 0)) },
		"without a checksum file": func(_, file string) error { return os.Remove(file + ".sha256sum") },
		"without its dot files":   func(dir, _ string) error { return os.RemoveAll(filepath.Join(dir, MetadataDir)) },
	} {
		t.Run(name, func(t *testing.T) {
			mirror, store := newStoreMirror(t, storeFile(storePack(t, ".gz", image))), Store{Dir: t.TempDir()}
			request := versionedRequest(mirror.URL + "/os.img.gz")
			entry := storeFills(t, store, request, image)
			mirror.answer(http.NotFound)
			storeMust(t, restore(store.Dir, store.Dir+entry.Path))
			request.Checksum = entry.SHA256
			storeMust(t, store.Check(t.Context(), request))
			storeFills(t, store, request, image)
			_, err := store.Look(t.Context(), request)
			storeMust(t, err)
		})
	}
}

func TestOnlyWhatCanBootIsPublished(t *testing.T) {
	partition := append(make([]byte, 1080), "\x53\xef"...)
	cut := storeImage(1, 9000)
	cut[459] = 1 // Its partition now ends far past the file's end.
	for want, content := range map[string][]byte{
		"qemu-img convert -f vmdk": []byte("KDMV\x01\x00\x00\x00"),
		"only a part of a raw":     cut,
		"holds one partition":      tarOf(t, "os.img", string(partition)),
		"not a disk image":         []byte("release notes\n"),
	} {
		store, url := Store{Dir: t.TempDir()}, newStoreMirror(t, storeFile(content)).URL+"/os.img"
		storeRefuses(t, store, Request{SourceURL: url}, want)
		storeLeaves(t, store)
		storeFills(t, store, Request{SourceURL: url, Layout: bootimage.LayoutFirmware, MD5: true}, content)
	}
	request := Request{SourceURL: newStoreMirror(t, storeFile(partition)).URL + "/os.img"}
	if entry := storeFills(t, Store{Dir: t.TempDir()}, request, partition); entry.Format != bootimage.Partition {
		t.Errorf("a partition image is published as %q", entry.Format)
	}
}

func TestASizePastTheLimitIsRefusedFromItsHeader(t *testing.T) {
	url := newStoreMirror(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(DefaultMaxImageBytes+1))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}).URL + "/os.img"
	store := Store{Dir: t.TempDir()}
	failsWith(t, store.Check(t.Context(), Request{SourceURL: url}), "larger than the limit")
	storeRefuses(t, store, Request{SourceURL: url}, "larger than the limit")
}

func TestAFillLeavesRoomOnTheDisk(t *testing.T) {
	const total = 400 << 20
	image := slices.Concat(smallDisk, bytes.Repeat([]byte{1}, 64<<20))
	for _, extension := range []string{"", ".zst"} {
		store, least := Store{Dir: t.TempDir()}, make(chan uint64, 1000)
		store.space = func(dir string) (free, _ uint64, _ error) {
			free = 40 << 20
			files, _ := os.ReadDir(dir)
			for _, file := range files {
				if info, err := file.Info(); err == nil {
					free -= min(free, uint64(info.Size())) //nolint:gosec // A size is positive.
				}
			}
			least <- free
			return free, total, nil
		}
		storeRefuses(t, store, Request{SourceURL: newStoreMirror(t, storeFile(storePack(t, extension, image))).URL + "/os.img"}, "leaves 20 MiB", "cache prune")
		for len(least) > 0 {
			if free := <-least; free < total/reserveShare-2*roomCheckBytes {
				t.Errorf("%q: only %d bytes were left", extension, free)
			}
		}
	}
}

func TestARedirectToHTTPNeedsADigestThatCameSafely(t *testing.T) {
	list := storeDigest(smallDisk) + "  os.img\n"
	plain := newStoreMirror(t, func(w http.ResponseWriter, r *http.Request) {
		storeFile(map[string][]byte{"/os.img": smallDisk, "/SUMS": []byte(list)}[r.URL.Path])(w, r)
	})
	secure := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/own/SUMS" {
			storeFile([]byte(list))(w, r)
			return
		}
		http.Redirect(w, r, plain.URL+r.URL.Path, http.StatusFound) //nolint:gosec // The test's own server.
	}))
	defer secure.Close()
	url := secure.URL + "/os.img"
	for request, followed := range map[Request]bool{
		{SourceURL: url}: false,
		{SourceURL: url, ChecksumListURL: secure.URL + "/SUMS"}:     false,
		{SourceURL: url, ChecksumListURL: plain.URL + "/SUMS"}:      false,
		{SourceURL: url, ChecksumListURL: secure.URL + "/own/SUMS"}: true,
		{SourceURL: url, SHA256: storeDigest(smallDisk)}:            true,
	} {
		if store := (Store{Dir: t.TempDir(), HTTP: secure.Client()}); followed {
			storeFills(t, store, request, smallDisk)
		} else {
			failsWith(t, store.Check(t.Context(), request), "from https to http")
			storeRefuses(t, store, request, "from https to http")
		}
	}
}

func TestALoginFollowsARedirectOnItsServerAndIsNeverServed(t *testing.T) {
	mirror := newStoreMirror(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/os.img":
			http.Redirect(w, r, "http://"+r.Host+"/pool/os.img", http.StatusFound) //nolint:gosec // The test's own server.
		case r.URL.Path == "/broken.img":
			w.Header().Set("Location", "http://127.0.0.1:port/os.img?signature=hush")
			w.WriteHeader(http.StatusFound)
		default:
			storeFile(smallDisk)(w, r)
		}
	})
	store, at := Store{Dir: t.TempDir()}, strings.Replace(mirror.URL, "//", "//me:secret@", 1)
	storeFills(t, store, Request{SourceURL: at + "/os.img"}, smallDisk)
	storeLeaves(t, store, storeOneImage...)
	failsWith(t, store.Check(t.Context(), Request{SourceURL: at + "/broken.img"}), "malformed URL")
}

func TestWhatACutCreateLeftGoesWithTheNextRelease(t *testing.T) {
	running, store := newHeldMirror(t), Store{Dir: t.TempDir()}
	url, _ := startCacheServer(t, "127.0.0.1:0", store.Dir, serveToken)
	remote, mirror := Remote{URL: url, Token: serveToken}, newStoreMirror(t, storeFile(smallDisk)).URL
	running.request.User = pendingUser
	leaveRemoteFill(t, remote, running)
	storeFills(t, store, Request{SourceURL: mirror + "/finished.img", User: pendingUser}, smallDisk)

	// This one was kept for its hosts, and a create that was cut then asked for it again.
	kept := Request{SourceURL: mirror + "/kept.img", User: "replaced", Keep: true}
	storeFills(t, store, kept, smallDisk)
	edited := Request{SourceURL: mirror + "/edited.img", User: "a"}
	storeFills(t, store, edited, smallDisk)
	storeMust(t, remote.Release(t.Context(), kept))
	storeFills(t, store, Request{SourceURL: kept.SourceURL, User: pendingUser}, smallDisk)

	storeMust(t, remote.Release(t.Context(), edited))
	running.finish()
	storeLeaves(t, store, storeOneImage...)
	if items, err := store.List(); err != nil || len(items) != 1 || items[0].Path != "/images/kept.img/cached-kept.img" || len(items[0].Users) > 0 {
		t.Errorf("List = %+v, %v", items, err)
	}
}

func TestRemoveSparesAnImageThatHasGainedAUser(t *testing.T) {
	store, url := Store{Dir: t.TempDir()}, newStoreMirror(t, storeFile(smallDisk)).URL+"/os.img"
	storeFills(t, store, Request{SourceURL: url, User: pendingUser}, smallDisk)
	items, err := store.List()
	storeMust(t, err)
	storeFills(t, store, Request{SourceURL: url, User: "late"}, smallDisk)
	failsWith(t, store.Remove(t.Context(), items[0]), "late has just begun")
	storeLeaves(t, store, storeOneImage...)
}

func TestTheAgentIsPublishedAsAPairOrNotAtAll(t *testing.T) {
	store, mirror := Store{Dir: t.TempDir()}, newStoreMirror(t, nil)
	place := func(kernel, ramdisk []byte) error {
		mirror.answer(func(w http.ResponseWriter, r *http.Request) {
			if content := map[string][]byte{"/kernel": kernel, "/initrd.gz": ramdisk}[r.URL.Path]; content != nil {
				storeFile(content)(w, r)
				return
			}
			http.NotFound(w, r)
		})
		_, err := store.PlaceAgent(t.Context(),
			AgentFile{SourceURL: mirror.URL + "/kernel", Path: bootimage.KernelPath}, AgentFile{SourceURL: mirror.URL + "/initrd.gz", Path: bootimage.RamdiskPath})
		return err
	}
	holds := func(kernel, ramdisk []byte) {
		t.Helper()
		for path, want := range map[string][]byte{bootimage.KernelPath: kernel, bootimage.RamdiskPath: ramdisk} {
			if got, err := os.ReadFile(store.Dir + path); !bytes.Equal(got, want) || (want == nil) != errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s holds %q: %v", path, got, err)
			}
		}
	}
	one, two, packed := []byte("one"), []byte("two"), storePack(t, ".gz", []byte("ramdisk"))
	failsWith(t, place(one, nil), "404")
	holds(nil, nil)
	storeMust(t, place(one, packed))
	failsWith(t, place(two, nil), "404", "keeps the agent")
	holds(one, packed)
	storeMust(t, place(two, two))
	holds(two, two)
	storeLeaves(t, store, ".json", ".json", ".initramfs", ".kernel")

	_, err := store.PlaceAgent(t.Context(), AgentFile{SourceURL: mirror.URL + "/kernel", Path: "/../kernel"})
	failsWith(t, err, "is not the path")
}

func TestTheAgentIsHeldToItsPublishedDigest(t *testing.T) {
	store, mirror, kernel := Store{Dir: t.TempDir()}, newStoreMirror(t, nil), []byte("kernel")
	place := func(listed []byte) error {
		mirror.answer(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/ipa.kernel":
				storeFile(kernel)(w, r)
			case listed != nil:
				_, _ = fmt.Fprintf(w, "%x  ipa.kernel\n", sha256.Sum256(listed))
			default:
				http.NotFound(w, r)
			}
		})
		_, err := store.PlaceAgent(t.Context(), AgentFile{SourceURL: mirror.URL + "/ipa.kernel", ChecksumListURL: mirror.URL + "/ipa.kernel.sha256", Path: bootimage.KernelPath})
		return err
	}
	failsWith(t, place(nil), "published digest", "404")
	failsWith(t, place([]byte("another kernel")), "ipa.kernel.sha256", "keeps the agent")
	if _, err := os.Stat(store.Dir + bootimage.KernelPath); err == nil {
		t.Error("the kernel was published")
	}
	storeMust(t, place(kernel))
}

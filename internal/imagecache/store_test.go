package imagecache

import (
	"bytes"
	"crypto/md5" //nolint:gosec // The cache publishes this digest.
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/sparse"
)

func storeMust(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func storeDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// storeImage is noise with runs of zeros, which seldom start or end on a block.
func storeImage(seed byte, size int) []byte {
	source := rand.NewChaCha8([32]byte{seed})
	image := make([]byte, size)
	_, _ = source.Read(image)
	for range 4 {
		start := rand.New(source).IntN(size) //nolint:gosec // Seeded test data.
		clear(image[start:min(size, start+size/16)])
	}
	return asDisk(image)
}

// asDisk gives an image a partition table, with one partition of one sector.
func asDisk(image []byte) []byte {
	clear(image[446:510])
	image[450], image[458], image[510], image[511] = 0x83, 1, 0x55, 0xaa
	return image
}

func storePack(tb testing.TB, extension string, image []byte) []byte {
	tb.Helper()
	var packed bytes.Buffer
	var writer io.WriteCloser
	var err error
	switch extension {
	case ".gz":
		writer = gzip.NewWriter(&packed)
	case ".xz":
		writer, err = xz.NewWriter(&packed)
	case ".zst":
		writer, err = zstd.NewWriter(&packed)
	default:
		return image
	}
	storeMust(tb, err)
	_, err = writer.Write(image)
	storeMust(tb, err)
	storeMust(tb, writer.Close())
	return packed.Bytes()
}

func storeFile(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"`+storeDigest(content)+`"`)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}

func storeHolds(t *testing.T, store Store, entry Entry, image []byte) {
	t.Helper()
	want := Entry{entry.Path, int64(len(image)), fmt.Sprintf("%x", md5.Sum(image)), storeDigest(image), entry.Format} //nolint:gosec // See the import.
	if entry != want {
		t.Fatalf("entry = %+v, want %+v", entry, want)
	}
	for suffix, want := range map[string]string{"": string(image), ".md5sum": want.MD5 + "\n", ".sha256sum": want.SHA256 + "\n"} {
		got, err := os.ReadFile(filepath.Join(store.Dir, entry.Path+suffix))
		if err != nil || string(got) != want {
			t.Fatalf("%s has the wrong content (%v)", entry.Path+suffix, err)
		}
	}
}

func TestStoreFillsEachCompressionAndLayout(t *testing.T) {
	image := append(storeImage(1, chunkBytes+12345), make([]byte, 3*sparse.BlockBytes)...)
	for _, extension := range []string{"", ".gz", ".xz", ".zst"} {
		packed := storePack(t, extension, image)
		mirror := httptest.NewServer(storeFile(packed))
		defer mirror.Close()
		store := Store{Dir: filepath.Join(t.TempDir(), "new", "root")}
		for layout, path := range map[bootimage.Layout]string{
			"":                         "/images/a b-openstack.qcow2/cached-a b-openstack.qcow2",
			bootimage.LayoutCompressed: "/images/a b-openstack.qcow2/a b-compressed.qcow2",
		} {
			request := Request{SourceURL: mirror.URL + "/a%20b-openstack.qcow2" + extension, Layout: layout}
			var last Progress
			entry, err := store.Fill(t.Context(), request, func(p Progress) { last = p })
			storeMust(t, err)
			storeHolds(t, store, entry, image)
			if want := (Progress{int64(len(packed)), int64(len(packed)), entry.Size}); last != want || entry.Path != path {
				t.Errorf("%q: got %+v at %s, want %+v at %s", extension, last, entry.Path, want, path)
			}
			if seen, err := store.Look(t.Context(), request); err != nil || seen != entry {
				t.Errorf("Look = %+v, %v", seen, err)
			}
		}
	}
}

package imagecache

import (
	"archive/tar"
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// smallDisk is what testdata/os.qcow2.bz2 holds.
var smallDisk = asDisk(append([]byte("a small disk"), make([]byte, 500)...))

func unpackAll(tb testing.TB, extension string, packed []byte) ([]byte, error) {
	source, err := bootimage.ParseSource("http://mirror.example/os.img" + extension)
	storeMust(tb, err)
	image := &unpacker{want: wanted{source: source}, limit: 4 << 20, scratch: filepath.Join(tb.TempDir(), "*")}
	defer image.close()
	content, err := image.open(bufio.NewReaderSize(bytes.NewReader(packed), chunkBytes))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(content, image.limit))
}

func testFile(tb testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	storeMust(tb, err)
	return content
}

// tarOf takes names and contents in turn.
func tarOf(tb testing.TB, members ...string) []byte {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for member := range slices.Chunk(members, 2) {
		storeMust(tb, writer.WriteHeader(&tar.Header{Name: member[0], Size: int64(len(member[1]))}))
		_, err := io.WriteString(writer, member[1])
		storeMust(tb, err)
	}
	storeMust(tb, writer.Close())
	return archive.Bytes()
}

func eachCompression(tb testing.TB) map[string][]byte {
	return map[string][]byte{
		".gz": storePack(tb, ".gz", smallDisk), ".xz": storePack(tb, ".xz", smallDisk), ".zst": storePack(tb, ".zst", smallDisk),
		".bz2": testFile(tb, "os.qcow2.bz2"),
	}
}

func TestUnpackRefusesEveryTruncation(t *testing.T) {
	archives := eachCompression(t)
	archives[".tar.gz"] = storePack(t, ".gz", tarOf(t, "disk", string(smallDisk)))
	for extension, packed := range archives {
		for length := range packed {
			if _, err := unpackAll(t, extension, packed[:length]); err == nil {
				t.Errorf("%s: %d of %d bytes passed", extension, length, len(packed))
			}
		}
	}
}

func TestUnpackReadsEveryMemberWhateverTheName(t *testing.T) {
	for extension, packed := range eachCompression(t) {
		for _, name := range []string{"", ".gz", extension} {
			for _, zeros := range []int{0, 512} {
				got, err := unpackAll(t, name, slices.Concat(packed, packed, make([]byte, zeros)))
				if err != nil || !bytes.Equal(got, bytes.Repeat(smallDisk, 2)) {
					t.Errorf("%s named %q, with %d zeros after it: %q, %v", extension, name, zeros, got, err)
				}
			}
		}
		if _, err := unpackAll(t, extension, slices.Concat(packed, make([]byte, 512), []byte("more"))); err == nil {
			t.Errorf("%s passed with text after its end", extension)
		}
	}
}

func TestUnpackFindsTheDisk(t *testing.T) {
	sparse := make([]byte, 3<<20)
	sparse[450] = 0x83
	copy(sparse[510:], "\x55\xaa")
	copy(sparse[2<<20:], "data")
	iso, kernel := append(make([]byte, 32769), "CD001"...), strings.Repeat("\x00", 510)+"\x55\xaa\xeb\x00HdrS"
	for name, test := range map[string]struct{ download, want []byte }{
		".gz, which the mirror has unpacked": {smallDisk, smallDisk},
		".iso":                               {iso, iso},
		".initramfs.gz":                      {storePack(t, ".gz", []byte("070701\x00")), []byte("070701\x00")},
		".tar.xz, sparse as GNU tar has it":  {testFile(t, "sparse-gnu.tar.xz"), sparse},
		".tar.xz, sparse as POSIX has it":    {testFile(t, "sparse-pax.tar.xz"), sparse},
		".tar, with a path that climbs":      {tarOf(t, "../../etc/disk", string(smallDisk)), smallDisk},
		".tar, with other files":             {tarOf(t, "._os.raw", "\x00\x05", "vmlinuz", kernel, "os.raw", string(smallDisk), "README", "text"), smallDisk},
	} {
		extension, _, _ := strings.Cut(name, ",")
		if got, err := unpackAll(t, extension, test.download); err != nil || !bytes.Equal(got, test.want) {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
	}
}

func TestUnpackRefusesByName(t *testing.T) {
	disk, zip := string(smallDisk), []byte("PK\x03\x04 and so on")
	for _, test := range []struct {
		download []byte
		want     string
	}{
		{zip, "is an archive (zip)"},
		{[]byte("7z\xbc\xaf\x27\x1c\x00"), "is an archive (7z)"},
		{[]byte("\x04\x22\x4d\x18\x00"), "is an archive (lz4)"},
		{[]byte("070701\x00"), "is an archive (cpio)"},
		{storePack(t, ".xz", zip), "is an archive (zip)"},
		{storePack(t, ".gz", storePack(t, ".xz", smallDisk)), "is an archive (xz)"},
		{storePack(t, ".gz", []byte("<html>Sign in</html>")), "web page"},
		{[]byte("404: Not Found"), "error message"},
		{[]byte("version https://git-lfs.example/spec/v1\n"), "error message"},
		{storePack(t, ".gz", nil), "empty"},
		{testFile(t, "long.zst"), "limit of 128 MiB"},
		{tarOf(t, "a", disk, "README", "text", "b", disk), `several disks: "a", "b"`},
		{tarOf(t, "README", "text", "os.raw", string(storePack(t, ".gz", smallDisk))), `no disk image; its files are: "README", "os.raw" (gzip)`},
		{tarOf(t, slices.Repeat([]string{"etc/hosts", "text"}, maxTarMembers+1)...), "file tree"},
		{tarOf(t, "os.raw", strings.Repeat("x", 5<<20))[:2048], "larger than the limit"},
		{tarOf(t, "os.raw", string(storeImage(1, 1<<20)))[:1<<19], "not a whole, valid tar"},
	} {
		if _, err := unpackAll(t, "", test.download); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

// FuzzUnpack checks that no container is ever what comes out.
func FuzzUnpack(f *testing.F) {
	for _, packed := range eachCompression(f) {
		f.Add(packed)
	}
	f.Add(tarOf(f, "README", "text", "os.raw", string(smallDisk)))
	f.Fuzz(func(t *testing.T, download []byte) {
		if image, err := unpackAll(t, "", download); err == nil && (len(image) == 0 || bootimage.Sniff(image).IsContainer()) {
			t.Errorf("%.20q passed", image)
		}
	})
}

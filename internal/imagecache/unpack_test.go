package imagecache

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

func unpackAll(tb testing.TB, extension string, packed []byte) ([]byte, error) {
	source, err := bootimage.ParseSource("http://mirror.example/os.img" + extension)
	storeMust(tb, err)
	image, err := unpack(bufio.NewReader(bytes.NewReader(packed)), wanted{source: source})
	if err != nil {
		return nil, err
	}
	defer image.Close()
	return io.ReadAll(image)
}

func TestUnpackRefusesEveryTruncation(t *testing.T) {
	for _, extension := range []string{".gz", ".xz", ".zst"} {
		packed := storePack(t, extension, storeImage(1, 100))
		for length := range packed {
			if _, err := unpackAll(t, extension, packed[:length]); err == nil {
				t.Errorf("%s: %d of %d bytes passed", extension, length, len(packed))
			}
		}
	}
}

func TestUnpackReadsEveryMemberWhateverTheName(t *testing.T) {
	first, second := storeImage(1, 5000), storeImage(2, 5000)
	for _, extension := range []string{".gz", ".xz", ".zst"} {
		for _, name := range []string{"", ".gz", extension} {
			got, err := unpackAll(t, name, slices.Concat(storePack(t, extension, first), storePack(t, extension, second)))
			if err != nil || !bytes.Equal(got, slices.Concat(first, second)) {
				t.Errorf("%s named %q: %d bytes, %v", extension, name, len(got), err)
			}
		}
	}
}

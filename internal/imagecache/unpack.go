package imagecache

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

const (
	sniffBytes = 512
	// maxWindowBytes bounds the memory that an archive can ask for.
	maxWindowBytes = 128 << 20
)

var (
	compressionByMagic = map[string]bootimage.Compression{
		"\x1f\x8b\x08": bootimage.Gzip, "\xfd7zXZ\x00": bootimage.XZ, "\x28\xb5\x2f\xfd": bootimage.Zstd,
	}
	markupOrJSON = regexp.MustCompile(`^\x{FEFF}?\s*(<[!?A-Za-z]|\{\s*")`)
)

// unpack returns the image in a download. The first bytes outrank the name,
// since an archive written to a host's disk would not boot.
func unpack(packed *bufio.Reader, want wanted) (io.ReadCloser, error) {
	head, err := packed.Peek(sniffBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(head) == 0:
		return nil, errEmptyFile
	case markupOrJSON.Match(head) && strings.HasPrefix(http.DetectContentType(head), "text/"):
		return nil, errWebPage
	case want.agentFile:
		return io.NopCloser(packed), nil
	}
	compression := want.source.Compression
	for magic, found := range compressionByMagic {
		if bytes.HasPrefix(head, []byte(magic)) {
			compression = found
		}
	}
	if compression == bootimage.Uncompressed {
		return io.NopCloser(packed), nil
	}
	image, err := decompressor(packed, compression)
	if err != nil {
		return nil, archiveError(compression, err)
	}
	return archiveReader{image, compression}, nil
}

func decompressor(packed *bufio.Reader, compression bootimage.Compression) (io.ReadCloser, error) {
	switch compression {
	case bootimage.Gzip:
		return gzip.NewReader(packed)
	case bootimage.XZ:
		image, err := xz.NewReader(packed, maxWindowBytes)
		return io.NopCloser(image), err
	default:
		image, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(maxWindowBytes))
		if err != nil {
			return nil, err
		}
		return image.IOReadCloser(), nil
	}
}

// archiveReader says in its errors that the archive is at fault.
type archiveReader struct {
	io.ReadCloser
	compression bootimage.Compression
}

func (a archiveReader) Read(buffer []byte) (int, error) {
	n, err := a.ReadCloser.Read(buffer)
	if err != nil && err != io.EOF { //nolint:errorlint // Only io.EOF itself ends a stream.
		err = archiveError(a.compression, err)
	}
	return n, err
}

// archiveError does not wrap, so that no reader takes a wrapped io.EOF for the end.
func archiveError(compression bootimage.Compression, err error) error {
	return fmt.Errorf("the download is not a whole, valid %s archive: %s", compression, err.Error())
}

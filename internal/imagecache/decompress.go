package imagecache

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/xz"
)

// decompressors read packed to its end. They accept zeros after an archive, as block devices and some stores add.
var decompressors = map[bootimage.Format]func(out io.Writer, packed *bufio.Reader, scratch string) error{
	bootimage.Gzip: decodeGzip, bootimage.XZ: xz.Decode, bootimage.Zstd: decodeZstd, bootimage.Bzip2: decodeBzip2,
}

// decompression is a decompressor that runs beside its reader.
type decompression struct {
	*io.PipeReader
	done chan struct{}
}

func decompress(packed *bufio.Reader, compression bootimage.Format, scratch string) decompression {
	image, out := io.Pipe()
	running := decompression{image, make(chan struct{})}
	go func() {
		defer close(running.done)
		// Each write to a pipe waits for its reader, so they are made few.
		buffered := bufio.NewWriterSize(out, chunkBytes)
		err := archiveError(compression, decompressors[compression](buffered, packed, scratch))
		if err == nil {
			err = buffered.Flush()
		}
		_ = out.CloseWithError(err)
	}()
	return running
}

// Close waits for the decompressor, so its input must have ended.
func (d decompression) Close() error {
	err := d.PipeReader.Close()
	<-d.done
	return err
}

// archiveError explains a decompressor's error. It does not wrap it, or a reader could take a wrapped io.EOF for the image's end.
func archiveError(format bootimage.Format, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*fs.PathError)):
		return err // The disk is at fault.
	case errors.Is(err, xz.ErrWindowTooLarge), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return unfitError{fmt.Errorf("the %s archive needs a window of more than the limit of %d MiB, as those of zstd --long=31 do. "+
			"Pack it with a smaller one, or unpack it yourself and give the disk as a file", format, xz.MaxWindowBytes>>20)}
	case errors.Is(err, xz.ErrUnsupported):
		return unfitError{errors.New("the xz archive uses a filter or an option that the cache does not support, such as --arm64 or --riscv. " +
			"Unpack it with xz, and give the disk as a file")}
	default:
		return fmt.Errorf("the download is not a whole, valid %s archive: %s", format, err.Error())
	}
}

func decodeGzip(out io.Writer, packed *bufio.Reader, _ string) error {
	var member gzip.Reader
	for more := true; more; {
		if err := member.Reset(packed); err != nil {
			return err
		}
		member.Multistream(false)
		_, err := io.Copy(out, &member)
		if err != nil {
			return err
		}
		if more, err = xz.SkipZeros(packed); err != nil {
			return err
		}
	}
	return nil
}

func decodeZstd(out io.Writer, packed *bufio.Reader, _ string) error {
	frames, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(xz.MaxWindowBytes))
	if err != nil {
		return err
	}
	defer frames.Close()
	written, err := io.Copy(out, frames)
	return unlessPadding(err, written > 0 && errors.Is(err, zstd.ErrMagicMismatch), packed)
}

func decodeBzip2(out io.Writer, packed *bufio.Reader, _ string) error {
	_, err := io.Copy(out, bzip2.NewReader(packed))
	return unlessPadding(err, errors.Is(err, bzip2.StructuralError("bad magic value in continuation file")), packed)
}

// unlessPadding drops a decoder's error about a missing header if it comes after a whole archive, and only zeros are left.
func unlessPadding(err error, noHeader bool, rest *bufio.Reader) error {
	if noHeader {
		if more, failure := xz.SkipZeros(rest); !more {
			return failure
		}
	}
	return err
}

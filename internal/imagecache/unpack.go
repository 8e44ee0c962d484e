package imagecache

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// unpacker finds the image in a download: under at most one compression, and
// then in at most one tar. Content outranks the name, since an archive written
// to a host's disk would not boot.
type unpacker struct {
	want wanted
	// limit bounds the image, and scratch is where xz.Decode keeps its files.
	limit   int64
	scratch string

	// open sets these.
	format       bootimage.Format
	wasPacked    bool
	decompressor io.Closer
}

// open returns a reader that ends only once all of the download is read, and found whole.
func (u *unpacker) open(content *bufio.Reader) (_ io.Reader, err error) {
	if u.format, err = sniff(content); err != nil || (u.want.asItIs() && u.format != bootimage.ErrorPage) {
		return content, err
	}
	// With no signature, a name such as .gz means that the archive's start is damaged.
	if compression := cmp.Or(u.format, u.want.source.Compression); decompressors[compression] != nil {
		stream := decompress(content, compression, u.scratch)
		u.wasPacked, u.decompressor, content = true, stream, bufio.NewReaderSize(stream, bootimage.SniffBytes)
		if u.format, err = sniff(content); err != nil {
			return nil, err
		}
	}
	if u.format == bootimage.Tar {
		disk, err := openTarDisk(content, u.limit)
		if err != nil {
			return nil, err
		}
		u.wasPacked, u.format = true, disk.format
		if disk.format.IsPartition() {
			return nil, unfitError{errors.New("the tar holds one partition and no whole disk. Take the vendor's qcow2 or raw image. " +
				"If you do mean a partition image, unpack it yourself, and give it as a file")}
		}
		return disk, u.check(disk.content)
	}
	return content, u.check(content)
}

func (u *unpacker) check(image *bufio.Reader) error {
	head, _ := image.Peek(min(image.Buffered(), bootimage.SniffBytes)) // sniff has buffered it.
	return checkUnpacked(head, u.want)
}

func (u *unpacker) close() {
	if u.decompressor != nil {
		_ = u.decompressor.Close()
	}
}

func sniff(content *bufio.Reader) (bootimage.Format, error) {
	head, err := content.Peek(bootimage.SniffBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case len(head) == 0:
		return "", errEmptyFile
	default:
		return bootimage.Sniff(head), nil
	}
}

// unfitError says that a download cannot be used, whatever the rest of it holds.
type unfitError struct{ error }

func (e unfitError) Unwrap() error { return e.error }

// ramdiskName matches the name of a cpio archive that a host boots as its ramdisk.
var ramdiskName = regexp.MustCompile(`(?i)initrd|initramfs|ramdisk|rootfs`)

// checkUnpacked refuses, from its first bytes, what must not be published as an image.
func checkUnpacked(head []byte, want wanted) error {
	switch format := bootimage.Sniff(head); {
	case format == bootimage.ErrorPage:
		return unfitError{errWebPage}
	case want.asItIs():
		return nil
	case format == "":
		return unfitError{fmt.Errorf(`%w. To serve another kind of file as it is, set layout = "firmware"`, bootimage.ErrNoSignature)}
	case format.IsContainer() && (format != bootimage.Cpio || !ramdiskName.MatchString(want.source.Name)):
		return unfitError{fmt.Errorf("what is left to publish is an archive (%s), which would not boot. The cache unpacks one layer of "+
			`gzip, xz, zstd or bzip2, and then a tar with one disk. Unpack it yourself, and give the disk as a file. For firmware, set layout = "firmware"`, format)}
	}
	if err := bootimage.CheckHeader(head); err != nil {
		return unfitError{err}
	}
	return nil
}

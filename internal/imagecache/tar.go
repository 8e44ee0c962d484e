package imagecache

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

const (
	maxTarMembers = 1000
	// maxTarExtraBytes is the room for all but the disk.
	maxTarExtraBytes = 1 << 30
	namesInAnError   = 10
)

// tarDisk reads the one disk in a tar. Members' names are only ever shown, never used as paths.
type tarDisk struct {
	stream  *io.LimitedReader
	limit   int64
	members *tar.Reader
	// content reads the current member.
	content *bufio.Reader
	format  bootimage.Format

	seen          int
	disks, others []string
}

func openTarDisk(stream io.Reader, limit int64) (*tarDisk, error) {
	t := &tarDisk{stream: &io.LimitedReader{R: stream, N: max(limit, limit+maxTarExtraBytes)}, limit: limit}
	t.members = tar.NewReader(t.stream)
	t.content = bufio.NewReaderSize(t.members, bootimage.SniffBytes)
	found, err := t.nextDisk()
	if err == nil && !found {
		err = fmt.Errorf("the tar holds no disk image; its files are: %s", cmp.Or(someOf(t.others), "none"))
	}
	return t, t.explain(err)
}

func (t *tarDisk) Read(buffer []byte) (int, error) {
	n, err := t.content.Read(buffer)
	if errors.Is(err, io.EOF) {
		if err = t.finish(); err == nil {
			return n, io.EOF
		}
	}
	return n, t.explain(err)
}

// finish reads past the tar's end, since a compression's checksum comes last.
func (t *tarDisk) finish() (err error) {
	for found := true; found && err == nil; {
		found, err = t.nextDisk()
	}
	if len(t.disks) > 1 {
		return fmt.Errorf("the tar holds several disks: %s. Unpack it yourself, and give one as a file", someOf(t.disks))
	}
	if err == nil {
		_, err = io.Copy(io.Discard, t.stream)
	}
	if err == nil && t.stream.N == 0 {
		return tooLarge(t.limit)
	}
	return err
}

func (t *tarDisk) nextDisk() (found bool, err error) {
	for {
		header, err := t.members.Next()
		switch t.seen++; {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return false, err
		case t.seen > maxTarMembers:
			return false, unfitError{fmt.Errorf("the tar has more than the limit of %d members: it seems to hold a file tree, not a disk", maxTarMembers)}
		case header.Size > t.limit:
			return false, tooLarge(t.limit)
		case header.Size == 0 || (header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse):
			continue
		}
		t.content.Reset(t.members)
		if t.format, err = sniff(t.content); err != nil {
			return false, err
		}
		name := fmt.Sprintf("%.200q", header.Name)
		if t.format.IsDisk() {
			t.disks = append(t.disks, name)
			return true, nil
		}
		if t.format != "" {
			name += " (" + string(t.format) + ")"
		}
		t.others = append(t.others, name)
	}
}

func (t *tarDisk) explain(err error) error {
	switch {
	case err != nil && t.stream.N == 0:
		return tooLarge(t.limit)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, tar.ErrHeader):
		return archiveError(bootimage.Tar, err)
	default:
		return err
	}
}

func someOf(names []string) string {
	if len(names) > namesInAnError {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesInAnError], ", "), len(names)-namesInAnError)
	}
	return strings.Join(names, ", ")
}

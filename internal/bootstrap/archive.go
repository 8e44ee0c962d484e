package bootstrap

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

// A backup is a stored format: a tar in one zstd frame, whose checksum covers all of it. Every member is a regular file.
// The first is formatMember. The others are the files of the folder and of the state directory, each under its prefix.
const (
	formatMember = "ironic-bootstrap-backup"
	backupFormat = "1\n"

	folderPrefix = "folder/"
	statePrefix  = "state/"

	databaseFile = "ironic.db"
	cacheDir     = "cache"
)

const (
	maxMembers         = 100_000
	maxNameBytes       = 2048
	maxFolderFileBytes = 16 << 20
	maxStateFileBytes  = imagecache.DefaultMaxImageBytes
	maxBackupBytes     = 1 << 40
	maxWindowBytes     = 64 << 20
	// maxPaddingBytes is how much may follow the tar's end.
	maxPaddingBytes = 1 << 20
)

var errNotABackup = errors.New(`it is not a file that "bootstrap backup" wrote`)

// contents admits the members of one backup. The writer and the reader share it, so each backup that is written can be read.
type contents struct {
	// isFile holds every member, and with false every directory above one.
	isFile map[string]bool
	bytes  int64
}

func (c *contents) admit(header *tar.Header) error {
	name, limit := header.Name, maxStateFileBytes
	switch {
	case !fs.ValidPath(name) || len(name) > maxNameBytes || strings.Contains(name, `\`):
		return fmt.Errorf("%.200q is not a plain path", name)
	case header.Typeflag != tar.TypeReg:
		return fmt.Errorf("%.200q is not a regular file", name)
	case strings.HasPrefix(name, folderPrefix):
		limit = maxFolderFileBytes
	case name != statePrefix+databaseFile && !strings.HasPrefix(name, statePrefix+cacheDir+"/"):
		return fmt.Errorf("%.200q has no place on a bootstrap host", name)
	}
	for key := range header.PAXRecords {
		// With these, a few bytes could stand for gigabytes that the checksum does not cover.
		if strings.HasPrefix(key, "GNU.sparse.") {
			return fmt.Errorf("%.200q is not a regular file", name)
		}
	}
	switch c.bytes += header.Size; {
	case header.Size > limit:
		return fmt.Errorf("%.200q is over the limit of %d MiB", name, limit>>20)
	case c.bytes > maxBackupBytes || len(c.isFile) >= maxMembers:
		return fmt.Errorf("it is over the limit of %d GiB or %d files", maxBackupBytes>>30, maxMembers)
	}
	return c.place(name)
}

func (c *contents) place(name string) error {
	if c.isFile == nil {
		c.isFile = map[string]bool{}
	}
	if _, taken := c.isFile[name]; taken {
		return fmt.Errorf("%.200q is there twice", name)
	}
	c.isFile[name] = true
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if c.isFile[dir] {
			return fmt.Errorf("%.200q is both a file and a directory", dir)
		}
		c.isFile[dir] = false
	}
	return nil
}

func (c *contents) complete() error {
	for _, name := range []string{statePrefix + databaseFile, folderPrefix + passwordFile, folderPrefix + tokenFile, folderPrefix + writtenFile} {
		if !c.isFile[name] {
			return fmt.Errorf("it lacks %s", name)
		}
	}
	return nil
}

type archiveWriter struct {
	contents
	packer  *zstd.Encoder
	members *tar.Writer
}

func newArchiveWriter(out io.Writer) (*archiveWriter, error) {
	// Most of the bytes are images, which are packed already, or blocks of zeros.
	packer, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(true))
	if err != nil {
		return nil, err
	}
	w := &archiveWriter{packer: packer, members: tar.NewWriter(packer)}
	if err := w.members.WriteHeader(&tar.Header{Name: formatMember, Mode: int64(public), Size: int64(len(backupFormat))}); err != nil {
		return nil, err
	}
	_, err = io.WriteString(w.members, backupFormat)
	return w, err
}

// add copies one file. It keeps the modification time to the nanosecond, because the cache knows an unchanged image by it.
func (w *archiveWriter) add(prefix string, from fs.FS, name string) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	header := &tar.Header{Typeflag: tar.TypeReg, Name: prefix + name, Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}
	if err := w.admit(header); err != nil {
		return err
	}
	if err := w.members.WriteHeader(header); err != nil {
		return err
	}
	if _, err := io.CopyN(w.members, source, info.Size()); err != nil {
		return fmt.Errorf("copying %s: %w", name, err)
	}
	return nil
}

func (w *archiveWriter) close() error {
	return errors.Join(w.complete(), w.members.Close(), w.packer.Close())
}

// readArchive gives each member to visit, and returns nil only for a backup that is whole. Damage can show
// as late as the last byte, so nothing that visit got may be used before then.
func readArchive(backup io.Reader, visit func(*tar.Header, io.Reader) error) error {
	unpacked, err := zstd.NewReader(backup, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	if err != nil {
		return err
	}
	defer unpacked.Close()
	return readMembers(unpacked, visit)
}

func readMembers(unpacked io.Reader, visit func(*tar.Header, io.Reader) error) error {
	members := tar.NewReader(unpacked)
	if err := readFormat(members); err != nil {
		return err
	}
	var found contents
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return damaged(err)
		}
		if err := found.admit(header); err != nil {
			return err
		}
		if err := visit(header, members); err != nil {
			return err
		}
	}
	// The frame's checksum comes after the tar's end.
	switch _, err := io.CopyN(io.Discard, unpacked, maxPaddingBytes); {
	case err == nil:
		return damaged(errors.New("there is more after its end"))
	case !errors.Is(err, io.EOF):
		return damaged(err)
	}
	return found.complete()
}

func readFormat(members *tar.Reader) error {
	header, err := members.Next()
	switch {
	case errors.Is(err, zstd.ErrMagicMismatch) || errors.Is(err, tar.ErrHeader) || errors.Is(err, io.EOF):
		return errNotABackup
	case err != nil:
		return damaged(err)
	case header.Name != formatMember || header.Size > 16:
		return errNotABackup
	}
	switch format, err := io.ReadAll(members); {
	case err != nil:
		return damaged(err)
	case string(format) != backupFormat:
		return fmt.Errorf("it has format %q, and this release reads format %s: use the release that wrote it", strings.TrimSpace(string(format)), strings.TrimSpace(backupFormat))
	}
	return nil
}

func damaged(cause error) error { return fmt.Errorf("it is damaged or cut short (%w)", cause) }

package imagecache

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

type checksumFile struct{ name, staged, content string }

func (s slot) checksumFiles(entry Entry) []checksumFile {
	if s.agentFile {
		return nil
	}
	file := func(algorithm bootimage.Algorithm, digest string) checksumFile {
		// Every release of Ironic and its agent reads a lone digest, whatever the image is called.
		return checksumFile{s.image + algorithm.Suffix(), s.own(algorithm.Suffix() + unfinishedSuffix), digest + "\n"}
	}
	if entry.MD5 == "" {
		return []checksumFile{file(bootimage.SHA256, entry.SHA256)}
	}
	return []checksumFile{file(bootimage.MD5, entry.MD5), file(bootimage.SHA256, entry.SHA256)}
}

// check returns nil if the slot holds what is wanted, as it was published.
func (s slot) check(held *record, want wanted) error {
	if held == nil {
		return fmt.Errorf("%w: %s was never filled", ErrNotCached, s.path)
	}
	if err := s.checkRecord(held, want); err != nil {
		return err
	}
	if want.md5 && held.MD5 == "" {
		return fmt.Errorf("%w: %s has no MD5 checksum", ErrNotCached, s.path)
	}
	info, err := os.Stat(s.image)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: %s is missing", ErrNotCached, s.path)
	case err != nil:
		return err
	case info.Size() != held.Size || !info.ModTime().Equal(held.Modified):
		return fmt.Errorf("%w: %s was altered", ErrNotCached, s.path)
	}
	for _, file := range s.checksumFiles(held.Entry) {
		content, err := os.ReadFile(file.name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if string(content) != file.content {
			return fmt.Errorf("%w: %s is missing or altered", ErrNotCached, s.path+path.Ext(file.name))
		}
	}
	return nil
}

// checkRecord is the part of check that does not look at the files.
func (s slot) checkRecord(held *record, want wanted) error {
	if !want.pinned() && !held.comesFrom(want) {
		return fmt.Errorf("%w: %s comes from %s", ErrNotCached, s.path, held.Sources[0])
	}
	if err := want.verify(held.digests()); err != nil {
		return fmt.Errorf("%w: %w", ErrNotCached, err)
	}
	if want.checksum != "" && !held.has(want.checksum) {
		return fmt.Errorf("%w: %s no longer has the digest %s", ErrNotCached, s.path, want.checksum)
	}
	return nil
}

func (s slot) format() bootimage.Format {
	file, err := os.Open(s.image)
	if err != nil {
		return ""
	}
	defer file.Close()
	return bootimage.Identify(file)
}

// checkFit refuses a published file that only an earlier release would have published, such as one that is still packed.
func (s slot) checkFit(want wanted) error {
	file, _, err := openRegular(s.image)
	if err != nil {
		return err
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, bootimage.SniffBytes))
	return checkUnpacked(head, want)
}

// publish moves the staged image into place. All that needs space comes first,
// so a full disk keeps the earlier image. The record precedes the image, so a
// crash leaves no file that looks like someone else's, and a checksum file
// never lies beside an image that it does not describe.
func (s slot) publish(next *record) error {
	return s.describe(next, func() error { return renameSynced(s.own(stagedSuffix), s.image) })
}

// describe writes an image's record and checksum files, and calls putImage at the right moment between them.
func (s slot) describe(next *record, putImage func() error) error {
	checksums := s.checksumFiles(next.Entry)
	for _, file := range checksums {
		if err := writeSynced(file.staged, []byte(file.content)); err != nil {
			return err
		}
	}
	if err := makePublicDir(filepath.Dir(s.image)); err != nil {
		return err
	}
	if err := s.writeRecord(next); err != nil {
		return err
	}
	for _, file := range checksums {
		if content, _ := os.ReadFile(file.name); string(content) != file.content {
			if err := removeFiles(file.name); err != nil {
				return err
			}
		}
	}
	if err := syncDir(filepath.Dir(s.image)); err != nil {
		return err
	}
	if err := putImage(); err != nil {
		return err
	}
	for _, file := range checksums {
		if err := renameSynced(file.staged, file.name); err != nil {
			return err
		}
	}
	return nil
}

// remove undoes publish, in the opposite order.
func (s slot) remove(held *record) error {
	if !held.Adopted {
		var published []string
		for _, file := range s.checksumFiles(held.Entry) {
			published = append(published, file.name)
		}
		if err := removeFiles(append(published, s.image)...); err != nil {
			return err
		}
		// The directory stays if anything else is in it, or if it is someone's link.
		if info, err := os.Lstat(filepath.Dir(s.image)); err == nil && info.IsDir() {
			_ = os.Remove(filepath.Dir(s.image))
		}
	}
	return errors.Join(s.removeDownload(), removeFiles(s.own(recordSuffix)))
}

func (s slot) removeDownload() error {
	return removeFiles(s.own(downloadSuffix), s.own(downloadSuffix)+resumeSuffix)
}

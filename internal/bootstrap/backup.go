package bootstrap

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Site is where a bootstrap host keeps what a backup holds. Both paths are absolute.
type Site struct {
	// Folder is what Init wrote. State has Ironic's database and the cache.
	Folder, State string
	// Owner, if set, gets the backup and the restored folder, so that sudo does not leave them to root.
	Owner *Owner
}

// Owner is a user and a group, by number.
type Owner struct{ User, Group int }

// BackedUp says what a backup holds.
type BackedUp struct {
	Nodes int
	Bytes int64
	// LeftOut are the URL paths of the cache's files that will be fetched again.
	LeftOut []string
}

// Backup writes the folder, Ironic's database, and what the cache could not fetch again into one file. Ironic may be running.
// An earlier backup of that name is replaced only by a whole one.
func (s Site) Backup(ctx context.Context, file string) (done BackedUp, err error) {
	settings, err := SettingsOf(os.DirFS(s.Folder))
	if err != nil {
		return done, fmt.Errorf("%s: %w", s.Folder, err)
	}
	database := filepath.Join(s.State, databaseFile)
	if _, err := os.Stat(database); err != nil {
		return done, fmt.Errorf("%w. Run this as root on the bootstrap host, after install.sh", err)
	}
	if err := s.mayWriteBackup(file); err != nil {
		return done, err
	}
	// Only this user can enter it, and it is on the file system to which the result is renamed.
	work, err := os.MkdirTemp(filepath.Dir(file), ".bootstrap-backup-")
	if err != nil {
		return done, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if done.Nodes, err = copyDatabase(ctx, database, filepath.Join(work, databaseFile)); err != nil {
		return done, err
	}

	out, err := os.OpenFile(filepath.Join(work, "backup"), os.O_CREATE|os.O_WRONLY, private) //nolint:gosec // Our own directory.
	if err != nil {
		return done, err
	}
	defer out.Close()
	if done.LeftOut, err = s.pack(cancellableWriter{ctx.Err, out}, os.DirFS(work), settings); err != nil {
		return done, err
	}
	if done.Bytes, err = out.Seek(0, io.SeekCurrent); err != nil {
		return done, err
	}
	if s.Owner != nil {
		// Some file systems, such as a USB stick's, have no owners.
		_ = out.Chown(s.Owner.User, s.Owner.Group)
	}
	if err := errors.Join(out.Sync(), out.Close()); err != nil {
		return done, err
	}
	return done, os.Rename(out.Name(), file)
}

func (s Site) mayWriteBackup(file string) error {
	place, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil {
		return err
	}
	state, err := filepath.EvalSymlinks(s.State)
	if err != nil {
		return err
	}
	if within, err := filepath.Rel(state, place); err == nil && filepath.IsLocal(within) {
		return fmt.Errorf("a backup holds every secret, and parts of %s are served to the network. Write it elsewhere", s.State)
	}
	switch info, err := os.Lstat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > 0 && !beginsAsBackup(file):
		return fmt.Errorf("%s exists and is not a backup, so it was left as it is", file)
	}
	return nil
}

func beginsAsBackup(file string) bool {
	earlier, err := os.Open(file) //nolint:gosec // The user's choice.
	if err != nil {
		return false
	}
	defer earlier.Close()
	enough := errors.New("the first member was read")
	return errors.Is(readArchive(earlier, func(*tar.Header, io.Reader) error { return enough }), enough)
}

func (s Site) pack(out io.Writer, copied fs.FS, settings Settings) (leftOut []string, err error) {
	// The services' user can write the state directory, so no link in it may lead root to another file.
	state, err := os.OpenRoot(s.State)
	if err != nil {
		return nil, err
	}
	defer state.Close()
	cached, leftOut, err := cacheFilesToKeep(state.FS(), settings)
	if err != nil {
		return nil, err
	}
	folder := os.DirFS(s.Folder)
	own, err := folderFiles(folder)
	if err != nil {
		return nil, err
	}

	archive, err := newArchiveWriter(out)
	if err != nil {
		return nil, err
	}
	for _, name := range own {
		if err := archive.add(folderPrefix, folder, name); err != nil {
			return nil, err
		}
	}
	if err := archive.add(statePrefix, copied, databaseFile); err != nil {
		return nil, err
	}
	for _, name := range cached {
		// A file that is gone was released since it was listed.
		if err := archive.add(statePrefix, state.FS(), name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return leftOut, archive.close()
}

// folderFiles lists what Init wrote, less the binary, and the user's own settings of Ironic. The folder may hold much else.
func folderFiles(folder fs.FS) (found []string, err error) {
	var written map[string]string
	if content, err := fs.ReadFile(folder, writtenFile); err == nil {
		_ = json.Unmarshal(content, &written) // Init writes the unlisted files again.
	}
	names, err := fs.Glob(folder, "ironic.conf.d/*")
	if err != nil {
		return nil, err
	}
	names = slices.AppendSeq(append(names, writtenFile, settingsFile, passwordFile, tokenFile, authorityFile, certificateFile, keyFile, CAFile), maps.Keys(written))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		switch info, err := fs.Stat(folder, name); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case err == nil && info.Mode().IsRegular() && name != programFile:
			found = append(found, name)
		}
	}
	return found, nil
}

// cancellableWriter lets Ctrl-C end the copy of a large image.
type cancellableWriter struct {
	cancelled func() error
	out       io.Writer
}

func (w cancellableWriter) Write(data []byte) (int, error) {
	if err := w.cancelled(); err != nil {
		return 0, err
	}
	return w.out.Write(data)
}

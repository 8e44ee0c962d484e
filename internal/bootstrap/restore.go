package bootstrap

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Restored says what a restore did.
type Restored struct {
	// Taken is when the backup was taken.
	Taken time.Time
	// Suffix was added to the names of the database and the folder's files that were there before. It is empty if there were none.
	Suffix string
}

// Restore puts a backup's files in place. It writes nothing until it has read the whole backup and found it sound.
// Only with force does it replace a database that has nodes, or one that it cannot read.
func (s Site) Restore(ctx context.Context, backup io.ReadSeeker, force bool) (done Restored, err error) {
	if done.Taken, err = verify(ctx, backup); err != nil {
		return done, fmt.Errorf("the backup was refused, and nothing was written: %w", err)
	}
	if err := s.mayRestore(ctx, force); err != nil {
		return done, fmt.Errorf("nothing was restored: %w", err)
	}
	if _, err := backup.Seek(0, io.SeekStart); err != nil {
		return done, err
	}

	folder, err := openTarget(s.Folder, 0o755, s.Owner)
	if err != nil {
		return done, err
	}
	defer folder.close()
	state, err := openTarget(s.State, 0o750, nil)
	if err != nil {
		return done, err
	}
	defer state.close()
	err = readArchive(backup, func(header *tar.Header, content io.Reader) error {
		if name, found := strings.CutPrefix(header.Name, folderPrefix); found {
			return folder.stage(ctx, name, header, content)
		}
		return state.stage(ctx, strings.TrimPrefix(header.Name, statePrefix), header, content)
	})
	if err == nil {
		err = settleDatabase(ctx, filepath.Join(s.State, state.staged(slices.Index(state.names, databaseFile))))
	}
	if err != nil {
		return done, fmt.Errorf("nothing was restored: %w", err)
	}
	done.Suffix, err = swapIn(folder, state)
	return done, err
}

func verify(ctx context.Context, backup io.Reader) (taken time.Time, err error) {
	err = readArchive(backup, func(header *tar.Header, content io.Reader) error {
		if header.Name == statePrefix+databaseFile {
			taken = header.ModTime
			magic, err := io.ReadAll(io.LimitReader(content, int64(len(databaseMagic))))
			if err == nil && string(magic) != databaseMagic {
				return errors.New("its database is not one of SQLite")
			}
		}
		if _, err := io.Copy(cancellableWriter{ctx.Err, io.Discard}, content); err != nil && ctx.Err() == nil {
			return damaged(err)
		}
		return ctx.Err()
	})
	return taken, err
}

func (s Site) mayRestore(ctx context.Context, force bool) error {
	// A running Ironic would go on writing the old database's log into the new one.
	if exec.CommandContext(ctx, "systemctl", "is-active", "--quiet", "ironic-bootstrap-ironic.service").Run() == nil {
		return errors.New("this host's Ironic is running. Stop the services first: systemctl stop 'ironic-bootstrap-*'")
	}
	database := filepath.Join(s.State, databaseFile)
	switch _, err := os.Stat(database); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || force:
		return err
	}
	const cure = "With --force it is replaced, and kept under another name"
	switch nodes, err := countNodes(ctx, database); {
	case err != nil:
		return fmt.Errorf("the database that is there may have nodes: %w. %s", err, cure)
	case nodes > 0:
		return fmt.Errorf("%s has nodes, %d in all. %s", database, nodes, cure)
	}
	return nil
}

// swapIn sets aside what was there, and gives the staged files their names. The database comes last, so that a restore
// which was cut can be run again as it was.
func swapIn(folder, state *target) (suffix string, err error) {
	earlier, err := folderFiles(folder.root.FS())
	if err != nil {
		return "", err
	}
	aside := ".before-" + time.Now().UTC().Format("20060102-150405.000")
	setAside := func(in *target, from, to string) {
		if err != nil {
			return
		}
		switch failure := in.root.Rename(from, to); {
		case failure == nil:
			suffix = aside
		case !errors.Is(failure, fs.ErrNotExist):
			err = failure
		}
	}
	for _, name := range slices.Concat(earlier, folder.names) {
		setAside(folder, name, name+aside)
	}
	// SQLite finds its logs by the database's name, and would apply the old ones to the new database.
	for _, log := range []string{"", "-wal", "-shm", "-journal"} {
		setAside(state, databaseFile+log, databaseFile+aside+log)
	}
	if err != nil {
		return suffix, err
	}
	if err := folder.publish(func(string) bool { return true }); err != nil {
		return suffix, err
	}
	if err := state.publish(func(name string) bool { return name != databaseFile }); err != nil {
		return suffix, err
	}
	return suffix, state.publish(func(name string) bool { return name == databaseFile })
}

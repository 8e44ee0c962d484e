package imagecache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A web server that runs as another user must read what is published, whatever the umask.
const (
	publicFileMode = 0o644
	publicDirMode  = 0o755
)

func createPublic(name string) (*os.File, error) {
	file, err := os.Create(name) //nolint:gosec // A slot's path.
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(publicFileMode); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func makePublicDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makePublicDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, publicDirMode); err != nil {
		return err
	}
	return errors.Join(os.Chmod(dir, publicDirMode), syncDir(parent))
}

func writeSynced(name string, content []byte) error {
	file, err := createPublic(name)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

func renameSynced(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncDir(filepath.Dir(to))
}

func syncDir(name string) error {
	if runtime.GOOS == "windows" {
		return nil // It cannot sync a directory.
	}
	dir, err := os.Open(name) //nolint:gosec // A slot's path.
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func removeFiles(names ...string) error {
	for _, name := range names {
		if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

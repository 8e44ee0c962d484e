package bootstrap

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/sparse"
)

// target is a directory that gets files. No name and no link leads out of it.
type target struct {
	root  *os.Root
	owner *Owner
	// staging is a hidden directory in it, whose nth file will be names[n].
	staging string
	names   []string
}

func openTarget(dir string, mode fs.FileMode, owner *Owner) (*target, error) {
	_, missing := os.Stat(dir)
	if err := os.MkdirAll(dir, mode); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	t := &target{root: root, owner: owner, staging: ".restoring-" + rand.Text()}
	if missing != nil {
		err = t.handOver(".")
	}
	if err = errors.Join(err, root.Mkdir(t.staging, 0o700)); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *target) close() {
	_ = t.root.RemoveAll(t.staging)
	_ = t.root.Close()
}

func (t *target) handOver(name string) error {
	if t.owner == nil {
		return nil
	}
	return t.root.Lchown(name, t.owner.User, t.owner.Group)
}

func (t *target) staged(n int) string { return fmt.Sprintf("%s/%d", t.staging, n) }

func (t *target) stage(ctx context.Context, name string, header *tar.Header, content io.Reader) error {
	mode, staged := private, t.staged(len(t.names))
	if header.Mode&0o004 != 0 && name != databaseFile && !isPrivateDir(path.Dir(name)) {
		mode = public
	}
	out, err := t.root.OpenFile(staged, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err := io.Copy(cancellableWriter{ctx.Err, &holeWriter{out: out}}, content); err != nil {
		return err
	}
	t.names = append(t.names, name)
	return errors.Join(out.Truncate(header.Size), out.Sync(), t.root.Chtimes(staged, time.Time{}, header.ModTime), t.handOver(staged))
}

func (t *target) publish(chosen func(name string) bool) error {
	for n, name := range t.names {
		if !chosen(name) {
			continue
		}
		if err := t.makeDir(path.Dir(name)); err != nil {
			return err
		}
		if err := t.root.Rename(t.staged(n), name); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) makeDir(dir string) error {
	if _, err := t.root.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := t.makeDir(path.Dir(dir)); err != nil {
		return err
	}
	mode := fs.FileMode(0o755)
	if isPrivateDir(dir) {
		mode = 0o700
	}
	return errors.Join(t.root.Mkdir(dir, mode), t.handOver(dir))
}

func isPrivateDir(dir string) bool {
	return dir == path.Dir(passwordFile) || dir == cacheDir+"/"+imagecache.MetadataDir
}

// holeWriter leaves out blocks of zeros. A raw image is mostly zeros, and may not fit on the disk with them.
type holeWriter struct {
	out    *os.File
	offset int64
}

func (w *holeWriter) Write(data []byte) (int, error) {
	if _, err := sparse.WriteAt(w.out, data, w.offset); err != nil {
		return 0, err
	}
	w.offset += int64(len(data))
	return len(data), nil
}

package bootstrap

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// writtenFile maps each file that Init wrote to its digest, which tells a user's edit from an older setting. It is a stored format.
const writtenFile = ".written.json"

// Init writes a bootstrap host's files, under dir only, which is an absolute path. program is this binary, which serves the cache.
// If a file that would change has been edited, it writes nothing unless force is set. It returns those files.
func Init(dir string, settings Settings, program []byte, force bool) (edited []string, err error) {
	kept, err := loadSecrets(os.DirFS(dir), settings, time.Now())
	if err != nil {
		return nil, err
	}
	files, err := settings.render(dir, kept)
	if err != nil {
		return nil, err
	}
	files = append(files, file{programFile, 0o755, program})

	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // Secrets have their own modes.
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	changes, err := compare(root, files)
	switch {
	case err != nil:
		return nil, err
	case len(changes.edited) > 0 && !force:
		return nil, fmt.Errorf("nothing was written, because these files are not as init wrote them, and would have to change: %s. "+
			"With --force, each is first saved as NAME.edited. Ironic's settings can go into ironic.conf.d/, which init leaves alone", strings.Join(changes.edited, ", "))
	}
	return changes.edited, changes.apply(root)
}

type changes struct {
	write          []file
	remove, edited []string
	written        map[string]string
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func compare(root *os.Root, files []file) (c changes, err error) {
	before := map[string]string{}
	if content, err := root.ReadFile(writtenFile); err == nil && json.Unmarshal(content, &before) != nil {
		clear(before) // Every file that differs then counts as edited.
	}
	wanted := map[string]file{}
	c.written = map[string]string{}
	for _, f := range files {
		wanted[f.name], c.written[f.name] = f, digest(f.content)
	}
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(wanted)))
	slices.Sort(names)

	for _, name := range slices.Compact(names) {
		content, err := root.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c, err
		}
		exists, found := err == nil, digest(content)
		// Secrets, certificates and settings are read before they are written, and a newer binary is no edit.
		isEdited := exists && found != before[name] && found != c.written[name] &&
			!slices.Contains([]string{programFile, settingsFile, CAFile}, name) && path.Dir(name) != path.Dir(passwordFile)
		switch f, isWanted := wanted[name]; {
		case isEdited && before[name] == c.written[name]:
			continue // There is nothing new to put in its place.
		case isWanted:
			c.write = append(c.write, f)
		case exists:
			c.remove = append(c.remove, name)
		}
		if isEdited {
			c.edited = append(c.edited, name)
		}
	}
	return c, nil
}

func (c changes) apply(root *os.Root) error {
	err := errors.Join(root.MkdirAll(path.Dir(passwordFile), 0o700), root.MkdirAll("units", 0o755), root.MkdirAll("ironic.conf.d", 0o755))
	if err != nil {
		return err
	}
	for _, name := range c.edited {
		if err := root.Rename(name, name+".edited"); err != nil {
			return err
		}
	}
	for _, name := range c.remove {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	written, err := json.MarshalIndent(c.written, "", "  ")
	if err != nil {
		return err
	}
	for _, f := range append(c.write, file{writtenFile, private, written}) {
		// A rename never leaves half a secret, and can replace the binary that is running.
		_ = root.Remove(f.name + ".new")
		if err := root.WriteFile(f.name+".new", f.content, f.mode); err != nil {
			return err
		}
		if err := root.Rename(f.name+".new", f.name); err != nil {
			return err
		}
	}
	return nil
}

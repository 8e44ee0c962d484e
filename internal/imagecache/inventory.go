package imagecache

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Item is a file that the cache has published.
type Item struct {
	Entry
	// Users are the resources and commands that asked for the image, and have not released it.
	Users []string
	// Foreign says that the cache did not write the file, and so never removes it.
	Foreign bool
}

// IsAgent reports whether the file is a kernel or ramdisk of the agent, which every node uses.
func (i Item) IsAgent() bool { return bootimage.IsAgentPath(i.Path) }

// List returns what the cache has published, by path.
func (s Store) List() (items []Item, err error) {
	if _, err := os.Stat(s.Dir); err != nil {
		return nil, err
	}
	err = s.eachRecord(func(_ slot, held *record) {
		// The pending user of a fill that was cut is not one who needs the image.
		users := slices.DeleteFunc(slices.Sorted(maps.Keys(held.Users)), func(name string) bool { return name == pendingUser || name == "" && bootimage.IsAgentPath(held.Path) })
		items = append(items, Item{Entry: held.Entry, Users: users, Foreign: held.Adopted})
	})
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(a.Path, b.Path) })
	return items, err
}

// Remove removes a listed image, unless it has gained a user since then.
func (s Store) Remove(ctx context.Context, item Item) error {
	place, err := s.slotOf(wanted{path: item.Path})
	if err != nil {
		return err
	}
	unlock, err := place.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	held, err := place.readRecord()
	if held == nil {
		return err
	}
	for name := range held.Users {
		if name != pendingUser && !slices.Contains(item.Users, name) {
			return fmt.Errorf("%s stays, because %s has just begun to use it", item.Path, name)
		}
	}
	return place.remove(held)
}

// eachRecord visits every record that it can read, and returns the errors of the others.
func (s Store) eachRecord(visit func(slot, *record)) (failures error) {
	metadata := filepath.Join(s.Dir, MetadataDir)
	files, err := os.ReadDir(metadata)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != recordSuffix {
			continue
		}
		var named Entry
		name := filepath.Join(metadata, file.Name())
		content, _ := os.ReadFile(name) //nolint:gosec // The cache's own file.
		_ = json.Unmarshal(content, &named)
		place, err := s.slotOf(wanted{path: named.Path})
		if err != nil || place.own(recordSuffix) != name {
			failures = errors.Join(failures, fmt.Errorf("the record %s cannot be read", name))
			continue
		}
		held, err := place.readRecord()
		if failures = errors.Join(failures, err); held != nil {
			visit(place, held)
		}
	}
	return cmp.Or(err, failures)
}

// removeLeftovers removes what creates that were cut have left: their downloads, and images that no resource ever
// took up. It passes over a slot that is at work, and what it cannot remove waits for the next time.
func (s Store) removeLeftovers() {
	ifIdle := func(place slot, work func()) {
		lock := flock.New(place.own(lockSuffix))
		if idle, _ := lock.TryLock(); idle {
			work()
			_ = lock.Unlock()
		}
	}
	_ = s.eachRecord(func(place slot, listed *record) {
		if listed.Unclaimed {
			ifIdle(place, func() {
				if held, _ := place.readRecord(); held != nil && held.Unclaimed {
					_ = place.remove(held)
				}
			})
		}
	})
	metadata := filepath.Join(s.Dir, MetadataDir)
	downloads, _ := fs.Glob(os.DirFS(metadata), "*"+downloadSuffix)
	for _, name := range downloads {
		place := slot{metadata: metadata, key: name[:len(name)-len(downloadSuffix)]}
		ifIdle(place, func() { _ = place.removeDownload() })
	}
}

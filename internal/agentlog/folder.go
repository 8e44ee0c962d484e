// Package agentlog gives the logs that Ironic collects from its agent to those who must know why a step failed.
// Ironic only writes them into a folder: its API does not return them, and it never removes them.
package agentlog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

const (
	// lifetime and mostPerNode bound the folder.
	lifetime    = 30 * 24 * time.Hour
	mostPerNode = 10

	nameTime = "2006-01-02-15-04-05"
)

// archiveName matches Ironic's names: the node's UUID, perhaps its name, its instance and the kind of work, and the time in UTC.
var archiveName = regexp.MustCompile(`^([0-9a-fA-F-]{36})_(?:.*_)?(\d{4}(?:-\d\d){5})\.tar\.gz$`)

// archive is the logs of one agent, collected at one time.
type archive struct {
	name, node string
	collected  time.Time
}

// listArchives returns the newest first. The folder is missing until Ironic has collected a log.
func listArchives(dir string) (archives []archive, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if parts := archiveName.FindStringSubmatch(file.Name()); parts != nil && file.Type().IsRegular() {
			if collected, err := time.Parse(nameTime, parts[2]); err == nil {
				archives = append(archives, archive{file.Name(), parts[1], collected})
			}
		}
	}
	slices.SortFunc(archives, func(a, b archive) int { return b.collected.Compare(a.collected) })
	return archives, err
}

// removeOld touches no file that is not named as Ironic names its logs.
func removeOld(dir string, now time.Time) error {
	archives, err := listArchives(dir)
	count := map[string]int{}
	for _, found := range archives {
		if count[found.node]++; count[found.node] > mostPerNode || now.Sub(found.collected) > lifetime {
			err = errors.Join(err, os.Remove(filepath.Join(dir, found.name)))
		}
	}
	return err
}

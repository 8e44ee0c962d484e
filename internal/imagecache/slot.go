package imagecache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// MetadataDir is the directory in a web root that holds records and unfinished files.
const MetadataDir = ".ironic-cache"

const (
	formatFile    = "format"
	formatVersion = "1"

	recordSuffix     = ".json"
	lockSuffix       = ".lock"
	downloadSuffix   = ".download"
	resumeSuffix     = ".resume"
	unfinishedSuffix = ".tmp"
	stagedSuffix     = ".image" + unfinishedSuffix

	lockPollInterval = 50 * time.Millisecond
	// downloadLifetime is how long a cut download waits to be resumed.
	downloadLifetime = 24 * time.Hour
)

// slot is the place of one published file, and of what the cache keeps about it.
type slot struct {
	// path is the URL path, and image the same place on disk.
	path, image   string
	metadata, key string
	agentFile     bool
}

func (s Store) slotOf(want wanted) (slot, error) {
	if s.Dir == "" {
		return slot{}, errors.New("the cache has no directory")
	}
	local, err := filepath.Localize(strings.TrimPrefix(want.path, "/"))
	if err != nil {
		return slot{}, fmt.Errorf("%q cannot name a file on this system: %w", want.path, err)
	}
	// An image's name may be too long to take a suffix.
	key := sha256.Sum256([]byte(want.path))
	return slot{
		path: want.path, image: filepath.Join(s.Dir, local), agentFile: want.agentFile,
		metadata: filepath.Join(s.Dir, MetadataDir), key: hex.EncodeToString(key[:16]),
	}, nil
}

func (s slot) own(suffix string) string { return filepath.Join(s.metadata, s.key+suffix) }

// lock waits for the slot. Whoever holds it starts and ends with no unfinished file.
// Lock files are never removed, since a waiter may have one open.
func (s slot) lock(ctx context.Context) (unlock func(), err error) {
	if err := s.prepare(); err != nil {
		return nil, fmt.Errorf("preparing the cache directory: %w", err)
	}
	lock := flock.New(s.own(lockSuffix))
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return nil, fmt.Errorf("waiting for the lock on %s, which another fill may hold: %w", s.path, err)
	}
	s.sweep()
	return func() {
		s.sweep()
		_ = lock.Unlock()
	}, nil
}

func (s slot) prepare() error {
	if marked, err := s.readFormat(); marked || err != nil {
		return err
	}
	if err := makePublicDir(filepath.Dir(s.metadata)); err != nil {
		return err
	}
	// The mode keeps out a web server that runs as another user.
	if err := os.MkdirAll(s.metadata, 0o700); err != nil {
		return err
	}
	if err := writeSynced(filepath.Join(s.metadata, formatFile), []byte(formatVersion+"\n")); err != nil {
		return err
	}
	return syncDir(filepath.Dir(s.metadata))
}

// readFormat takes an empty file for none, since another process may be writing it.
func (s slot) readFormat() (marked bool, err error) {
	content, err := os.ReadFile(filepath.Join(s.metadata, formatFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	version := strings.TrimSpace(string(content))
	if version != "" && version != formatVersion {
		return false, fmt.Errorf("%s has format %.20q, and this release reads format %s: use the release that wrote it", s.metadata, version, formatVersion)
	}
	return version != "", nil
}

// sweep removes the slot's unfinished files. What it cannot remove waits for the next run.
func (s slot) sweep() {
	files, _ := os.ReadDir(s.metadata)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), s.key) && strings.HasSuffix(file.Name(), unfinishedSuffix) {
			_ = os.Remove(filepath.Join(s.metadata, file.Name()))
		}
	}
	if info, err := os.Stat(s.own(downloadSuffix)); err == nil && time.Since(info.ModTime()) > downloadLifetime {
		_ = s.removeDownload()
	}
}

// sweepOthers removes the unfinished files that killed fills of other images have left.
func (s slot) sweepOthers() {
	files, _ := os.ReadDir(s.metadata)
	for _, file := range files {
		if extension := filepath.Ext(file.Name()); extension != unfinishedSuffix && extension != downloadSuffix {
			continue
		}
		other := slot{metadata: s.metadata}
		other.key, _, _ = strings.Cut(file.Name(), ".")
		lock := flock.New(other.own(lockSuffix))
		if idle, _ := lock.TryLock(); idle {
			other.sweep()
			_ = lock.Unlock()
		}
	}
}

package imagecache

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// init makes the test binary a program that fills one image, when storeProcess starts it.
func init() {
	dir := os.Getenv("STORE_PROCESS_DIR")
	if dir == "" {
		return
	}
	if limit, err := strconv.ParseUint(os.Getenv("STORE_PROCESS_FILE_LIMIT"), 10, 64); err == nil {
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit})
	}
	var request Request
	_ = json.Unmarshal([]byte(os.Getenv("STORE_PROCESS_REQUEST")), &request)
	_, err := Store{Dir: dir}.Fill(context.Background(), request, nil)
	if err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
	// The peak in getrusage would include the parent's, from before exec.
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Print(strings.Fields(peak)[0])
	os.Exit(0)
}

// storeProcess prints its peak memory in KiB, or its error.
func storeProcess(tb testing.TB, dir string, request Request) *exec.Cmd {
	encoded, err := json.Marshal(request)
	storeMust(tb, err)
	self, err := os.Executable()
	storeMust(tb, err)
	command := exec.CommandContext(tb.Context(), self)
	command.Env = append(os.Environ(), "STORE_PROCESS_DIR="+dir, "STORE_PROCESS_REQUEST="+string(encoded))
	return command
}

func TestStoreDownloadsOnceForSeveralProcesses(t *testing.T) {
	image := storeImage(1, 9000)
	mirror := newStoreMirror(t, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(200 * time.Millisecond) // Lets the others reach the lock.
		storeFile(image)(w, r)
	})
	store, url := Store{Dir: t.TempDir()}, mirror.URL+"/os.img"
	first, second := storeProcess(t, store.Dir, Request{SourceURL: url}), storeProcess(t, store.Dir, Request{SourceURL: url})
	storeMust(t, errors.Join(first.Start(), second.Start()))
	storeFills(t, store, Request{SourceURL: url}, image)
	storeMust(t, errors.Join(first.Wait(), second.Wait()))
	if got := mirror.requests.Load(); got != 1 {
		t.Errorf("%d downloads", got)
	}
}

func TestStoreResumesAfterAKill(t *testing.T) {
	image := storeImage(1, 4*spoolCheckpointBytes)
	mirror := newStoreMirror(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"`+storeDigest(image)+`"`)
		_, _ = w.Write(image[:3*spoolCheckpointBytes])
		<-r.Context().Done()
	})
	store, url := Store{Dir: t.TempDir()}, mirror.URL+"/os.img?sig=secret"
	process := storeProcess(t, store.Dir, Request{SourceURL: url})
	storeMust(t, process.Start())
	place, err := store.slotOf(wanted{path: "/images/os.img/cached-os.img"})
	storeMust(t, err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if info, err := os.Stat(place.own(downloadSuffix)); err == nil && info.Size() > 2*spoolCheckpointBytes {
			break
		}
	}
	storeMust(t, process.Process.Kill())
	_ = process.Wait()
	storeLeaves(t, store, downloadSuffix, resumeSuffix, unfinishedSuffix)

	mirror.answer(http.NotFound)
	storeRefuses(t, store, Request{SourceURL: mirror.URL + "/other.img"}, "404")
	storeLeaves(t, store, downloadSuffix, resumeSuffix)

	mirror.answer(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") == "" || r.Header.Get("If-Range") == "" {
			t.Error("the download started again")
		}
		storeFile(image)(w, r)
	})
	storeFills(t, store, Request{SourceURL: url}, image)
	storeLeaves(t, store, storeOneImage...)
}

// A limit on file size fails a write as a full disk does, and needs no privilege.
func TestStoreKeepsTheEarlierImageWhenAWriteFails(t *testing.T) {
	image, next := storeImage(1, 9000), asDisk(bytes.Repeat([]byte{1}, 4<<20))
	mirror := newStoreMirror(t, storeFile(image))
	store, url := Store{Dir: t.TempDir()}, mirror.URL+"/os.img"
	entry := storeFills(t, store, Request{SourceURL: url}, image)
	for _, extension := range []string{"", ".gz"} {
		mirror.answer(storeFile(storePack(t, extension, next)))
		process := storeProcess(t, store.Dir, Request{SourceURL: url + "?sha256=" + storeDigest(next)})
		process.Env = append(process.Env, "STORE_PROCESS_FILE_LIMIT=1000000")
		if output, err := process.Output(); err == nil || !strings.Contains(string(output), syscall.EFBIG.Error()) {
			t.Fatalf("the fill gave %s, %v", output, err)
		}
		storeHolds(t, store, entry, image)
		storeLeaves(t, store, storeOneImage...)
	}
}

func TestStorePublishesSparseReadableFiles(t *testing.T) {
	image := slices.Concat(storeImage(1, 5000), make([]byte, 4<<20), storeImage(2, 5000), make([]byte, 4<<20))
	store := Store{Dir: t.TempDir()}
	defer syscall.Umask(syscall.Umask(0o077))
	entry := storeFills(t, store, Request{SourceURL: newStoreMirror(t, storeFile(image)).URL + "/os.img"}, image)
	var file, dir syscall.Stat_t
	name := filepath.Join(store.Dir, entry.Path)
	storeMust(t, errors.Join(syscall.Stat(name, &file), syscall.Stat(filepath.Dir(name), &dir)))
	if file.Blocks*512 > 1<<20 || file.Mode&0o777 != publicFileMode || dir.Mode&0o777 != publicDirMode {
		t.Errorf("the image takes %d bytes and has mode %o, in a directory of mode %o", file.Blocks*512, file.Mode, dir.Mode)
	}
}

// storedBytes is the room that the files under dir take on the disk.
func storedBytes(dir string) (stored int64) {
	_ = filepath.WalkDir(dir, func(name string, _ os.DirEntry, _ error) error {
		var file syscall.Stat_t
		if syscall.Stat(name, &file) == nil {
			stored += file.Blocks * 512
		}
		return nil
	})
	return stored
}

func TestARawDownloadTakesOnlyTheRoomOfItsData(t *testing.T) {
	const dataBytes = 2 << 20
	image, store := slices.Concat(storeImage(1, dataBytes), make([]byte, 64<<20), []byte("end")), Store{Dir: t.TempDir()}
	nearTheEnd := make(chan int64, 1)
	url := newStoreMirror(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", `"one"`)
		_, _ = w.Write(image[:len(image)-1])
		nearTheEnd <- storedBytes(store.Dir)
		_, _ = w.Write(image[len(image)-1:])
	}).URL
	storeFills(t, store, Request{SourceURL: url + "/os.img"}, image)
	if stored := <-nearTheEnd; stored > dataBytes*5/4 {
		t.Errorf("the download took %d bytes", stored)
	}
}

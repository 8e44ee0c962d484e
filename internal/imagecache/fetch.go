package imagecache

import (
	"bufio"
	"cmp"
	"context"
	"crypto/md5" //nolint:gosec // Ironic's older agents know no other checksum.
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const fillReportInterval = 100 * time.Millisecond

// fetched is a verified image that waits to be published.
type fetched struct {
	Entry
	downloadSHA256 string
	modified       time.Time
}

type fillMeter struct{ downloaded, total, written atomic.Int64 }

// watch runs work, and reports the meter whenever it has moved.
func (m *fillMeter) watch(report func(Progress), work func()) {
	if report == nil {
		work()
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	last := Progress{Total: -1}
	for running := true; running; {
		select {
		case <-done:
			running = false
		case <-time.After(fillReportInterval):
		}
		if now := (Progress{m.downloaded.Load(), m.total.Load(), m.written.Load()}); now != last {
			last = now
			report(now)
		}
	}
}

// fetch stages the image. If the mirror or ctx stops it, the download so far stays for the next run.
func (s Store) fetch(ctx context.Context, place slot, want wanted, report func(Progress)) (got fetched, err error) {
	received, err := openSpool(place.own(downloadSuffix), fmt.Sprintf("%x", sha256.Sum256([]byte(want.source.Identity()))))
	if err != nil {
		return fetched{}, err
	}
	var meter fillMeter
	meter.total.Store(-1)
	meter.watch(report, func() {
		for range mirrorTries {
			resumed := received.Length > 0
			got, err = s.stage(ctx, place, want, received, &meter)
			// Bytes from an earlier run may be what spoiled the image.
			spoiled := resumed && err != nil && !interrupted(ctx, err)
			if !spoiled && !errors.Is(err, errStartAgain) {
				return
			}
			if failure := received.reset(); failure != nil {
				err = failure
				return
			}
		}
	})
	if err != nil && ctx.Err() != nil && !errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("%w; stopped: %w", err, ctx.Err())
	}
	return got, errors.Join(err, received.close(err != nil && interrupted(ctx, err)))
}

func interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.As(err, new(mirrorError))
}

// stage makes one pass. Download, unpacking, each hash and the write run side by side.
func (s Store) stage(ctx context.Context, place slot, want wanted, received *spool, meter *fillMeter) (fetched, error) {
	meter.downloaded.Store(received.Length)
	meter.total.Store(received.Total)
	meter.written.Store(0)
	file, err := newSparseWriter(place.own(stagedSuffix), cmp.Or(s.MaxImageBytes, DefaultMaxImageBytes), meter)
	if err != nil {
		return fetched{}, err
	}
	defer file.abandon()

	downloadSHA256, imageSHA256, imageMD5 := sha256.New(), sha256.New(), md5.New() //nolint:gosec // See the import.
	packed, toUnpack := io.Pipe()
	group, ctx := errgroup.WithContext(ctx)
	// The pipe breaks only once the group has its first error, so that the cause is the one reported.
	context.AfterFunc(ctx, func() { _ = toUnpack.CloseWithError(ctx.Err()) })
	group.Go(func() error {
		rest := &download{ctx: ctx, client: cmp.Or(s.HTTP, http.DefaultClient), url: want.source.DownloadURL(), spool: received, meter: meter}
		defer rest.hangUp()
		if err := fanOut(ctx, io.MultiReader(received.contents(), rest), downloadSHA256, toUnpack); err != nil {
			return err
		}
		return toUnpack.Close()
	})
	var image io.ReadCloser
	group.Go(func() (err error) {
		buffered := bufio.NewReaderSize(packed, chunkBytes)
		if image, err = unpack(buffered, want); err != nil {
			return err
		}
		if err := fanOut(ctx, image, imageSHA256, imageMD5, file); err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, buffered)
		return err
	})
	err = group.Wait()
	// Closing waits for a decompressor's read ahead, so it comes after the pipe's end.
	if image != nil {
		_ = image.Close()
	}
	if err != nil {
		return fetched{}, err
	}

	got := fetched{
		Entry:          Entry{Path: want.path, Size: file.size, MD5: hex.EncodeToString(imageMD5.Sum(nil)), SHA256: hex.EncodeToString(imageSHA256.Sum(nil))},
		downloadSHA256: hex.EncodeToString(downloadSHA256.Sum(nil)),
	}
	if got.Size == 0 {
		return fetched{}, errEmptyFile
	}
	if err := want.verify(got.SHA256, got.downloadSHA256); err != nil {
		return fetched{}, err
	}
	if err := file.finish(); err != nil {
		return fetched{}, err
	}
	info, err := os.Stat(place.own(stagedSuffix))
	if err != nil {
		return fetched{}, err
	}
	got.modified = info.ModTime()
	return got, nil
}

package imagecache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const fillReportInterval = 100 * time.Millisecond

// fetched is a verified image that waits to be published.
type fetched struct {
	Entry
	image, downloads digests
	modified         time.Time
}

type fillMeter struct{ downloaded, total, written atomic.Int64 }

// Write counts the bytes of an upload.
func (m *fillMeter) Write(data []byte) (int, error) {
	m.downloaded.Add(int64(len(data)))
	return len(data), nil
}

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
	var meter fillMeter
	meter.total.Store(-1)
	if want.source.IsFile() {
		meter.watch(report, func() {
			got, err = s.stage(ctx, place, want, &meter, nil, func(ctx context.Context, to ...io.Writer) error {
				return fanOut(ctx, want.upload, append(to, &meter)...)
			})
		})
		return got, err
	}

	received, err := openSpool(place.own(downloadSuffix), fmt.Sprintf("%x", sha256.Sum256([]byte(want.source.Identity()))), s.roomIn(place))
	if err != nil {
		return fetched{}, err
	}
	fromMirror := func(ctx context.Context, to ...io.Writer) error {
		meter.downloaded.Store(received.Length)
		meter.total.Store(received.Total)
		rest := &download{ctx: ctx, client: s.mirrorClient(want.vouchedFor()), limit: s.limit(), url: want.source.DownloadURL(), spool: received, meter: &meter}
		defer rest.hangUp()
		return fanOut(ctx, io.MultiReader(received.contents(), rest), to...)
	}
	meter.watch(report, func() {
		for range mirrorTries {
			resumed := received.Length > 0
			got, err = s.stage(ctx, place, want, &meter, received, fromMirror)
			// If a resumed download fails its checks, the bytes of the earlier run may be at fault, so it starts again.
			spoiled := resumed && err != nil && !interrupted(ctx, err)
			if received.taken || (!spoiled && !errors.Is(err, errStartAgain)) {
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
	return ctx.Err() != nil || errors.As(err, new(mirrorError)) || errors.As(err, new(noRoomError))
}

package imagecache

import (
	"context"
	"errors"
	"fmt"
)

func (s Store) fill(ctx context.Context, want wanted, report func(Progress)) (Entry, error) {
	place, err := s.slotOf(want)
	if err != nil {
		return Entry{}, err
	}
	unlock, err := place.lock(ctx)
	if err != nil {
		return Entry{}, err
	}
	defer unlock()
	place.sweepOthers()

	held, want, need, err := s.prepare(ctx, place, want)
	switch {
	case err != nil:
		return Entry{}, err
	case need == needsNothing:
		held.add(want)
		held.Format = place.format()
		return held.Entry, errors.Join(place.describe(held, func() error { return nil }), place.removeDownload())
	case want.source.IsFile() && want.upload == nil:
		return Entry{}, errNeedsUpload
	}

	got, err := s.fetch(ctx, place, want, report)
	if err != nil {
		return Entry{}, fmt.Errorf("fetching %s: %w", want.source, err)
	}
	if need == needsVouching && got.SHA256 != held.SHA256 {
		return Entry{}, fmt.Errorf("%s has changed since it was cached as %s, so the checksum list cannot vouch for the cached image: "+
			"do without the list, or give the new digest to upgrade", want.source, want.path)
	}
	next, err := place.admitImage(held, want, got)
	if err != nil {
		return Entry{}, err
	}
	if err := place.publish(next); err != nil {
		return Entry{}, fmt.Errorf("publishing %s: %w", want.path, err)
	}
	return next.Entry, nil
}

type fillNeed int

const (
	needsNothing fillNeed = iota
	// needsVouching is a download of what is cached already, to compare it with a checksum list.
	needsVouching
	needsImage
)

// prepare does all of a fill that comes before the download, and writes nothing.
func (s Store) prepare(ctx context.Context, place slot, want wanted) (held *record, _ wanted, need fillNeed, err error) {
	if held, err = place.readRecord(); err != nil {
		return nil, want, need, err
	}
	want.md5 = want.md5 || (held != nil && held.MD5 != "") // Another user of the image may read its .md5sum.

	err = place.check(held, want)
	if errors.Is(err, ErrNotCached) {
		if found := place.rehash(ctx, held, want); found != nil {
			held, err = found, nil
		}
	}
	switch {
	case errors.Is(err, ErrNotCached), err == nil && place.checkFit(want) != nil:
		need = needsImage
	case err != nil:
		return nil, want, need, err
	case want.listURL == "" || held.Listed:
		return held, want, needsNothing, nil
	default:
		need = needsVouching
	}
	if need == needsImage {
		if err := place.admitSource(held, want); err != nil {
			return nil, want, need, err
		}
	}
	want.listed, err = s.readList(ctx, want)
	if need == needsVouching && want.verify(held.digests()) == nil {
		need = needsNothing
	}
	return held, want, need, err
}

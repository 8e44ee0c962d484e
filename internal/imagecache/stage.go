package imagecache

import (
	"bufio"
	"context"
	"hash"
	"io"
	"maps"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// stage makes one pass over what receive writes. Download, unpacking, each hash and the write run side by side.
// received is where receive also keeps the download, or nil.
func (s Store) stage(ctx context.Context, place slot, want wanted, meter *fillMeter, received *spool, receive func(context.Context, ...io.Writer) error) (fetched, error) {
	meter.written.Store(0)
	file, err := newSparseWriter(place.own(stagedSuffix), s.limit(), s.roomIn(place), meter)
	if err != nil {
		return fetched{}, err
	}
	defer file.abandon()

	downloadHashes, imageHashes := hashesFor(want)
	packed, toUnpack := io.Pipe()
	group, ctx := errgroup.WithContext(ctx)
	// The pipe breaks only once the group has its first error, so that the cause is the one reported.
	context.AfterFunc(ctx, func() { _ = toUnpack.CloseWithError(ctx.Err()) })
	downloadWriters := downloadHashes.writers()
	group.Go(func() error {
		if err := receive(ctx, append(downloadWriters, toUnpack)...); err != nil {
			return err
		}
		return toUnpack.Close()
	})
	image := &unpacker{want: want, limit: s.limit(), scratch: place.own(".block*" + unfinishedSuffix)}
	group.Go(func() error {
		content, err := image.open(bufio.NewReaderSize(packed, chunkBytes))
		if err != nil {
			return err
		}
		if !image.wasPacked {
			file.countsOnly = received != nil && received.stores()
			// The download is the image, so no digest is computed twice.
			maps.DeleteFunc(imageHashes, func(algorithm bootimage.Algorithm, _ hash.Hash) bool { return downloadHashes[algorithm] != nil })
		}
		return fanOut(ctx, content, append(imageHashes.writers(), file)...)
	})
	err = group.Wait()
	// Closing waits for a decompressor's read ahead, so it comes after the pipe's end.
	image.close()
	if err != nil {
		return fetched{}, err
	}

	if !image.wasPacked {
		maps.Copy(imageHashes, downloadHashes)
		downloadHashes = imageHashes
	}
	got := fetched{image: imageHashes.digests(), downloads: downloadHashes.digests()}
	got.Entry = Entry{Path: want.path, Size: file.size, SHA256: got.image.of(bootimage.SHA256)}
	if want.md5 {
		got.MD5 = got.image.of(bootimage.MD5)
	}
	if err := want.verify(got.image, got.downloads); err != nil {
		return fetched{}, err
	}
	if file.countsOnly {
		file.abandon()
		err = received.become(place.own(stagedSuffix))
	} else {
		err = file.finish()
	}
	if err != nil {
		return fetched{}, err
	}
	return got, got.inspect(place.own(stagedSuffix), want)
}

// inspect judges the staged file as a whole, and notes its format and time.
func (f *fetched) inspect(name string, want wanted) error {
	file, err := os.Open(name) //nolint:gosec // A slot's path.
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if f.modified, f.Format = info.ModTime(), bootimage.Identify(file); want.asItIs() {
		return nil
	}
	return bootimage.CheckWhole(file, f.Size)
}

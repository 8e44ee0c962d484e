package provider

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/sync/semaphore"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

const (
	// cachePendingUser holds an image while it downloads. An apply that is killed then loses its
	// id, and could never release the image. This user is released by the next fill.
	cachePendingUser      = "terraform-pending"
	cacheProgressInterval = 5 * time.Second
)

// cacheStore is a directory on this machine, or "cache serve" on another.
type cacheStore interface {
	Fill(context.Context, imagecache.Request, func(imagecache.Progress)) (imagecache.Entry, error)
	Look(context.Context, imagecache.Request) (imagecache.Entry, error)
	Release(context.Context, imagecache.Request) error
}

// ownedCache is a cache whose files the resource writes and removes.
type ownedCache struct {
	store cacheStore
	model *imageCacheModel
	turns *sync.Map
}

func (c ownedCache) fill(ctx context.Context, first bool) (imagecache.Contents, error) {
	// The release of the pending user would stop another resource's fill of the same image.
	shared, _ := c.turns.LoadOrStore(c.model.place(), semaphore.NewWeighted(1))
	turn, _ := shared.(*semaphore.Weighted)
	if err := turn.Acquire(ctx, 1); err != nil {
		return imagecache.Contents{}, fmt.Errorf("waiting for another resource's fill of the same image: %w", err)
	}
	defer turn.Release(1)

	report := c.progressLogger(ctx)
	pending := c.request()
	pending.User = cachePendingUser
	if first {
		if _, err := c.store.Fill(ctx, pending, report); err != nil {
			return imagecache.Contents{}, err
		}
	}
	entry, err := c.store.Fill(ctx, c.request(), report)
	if err != nil {
		return imagecache.Contents{}, err
	}
	if err := c.store.Release(ctx, pending); err != nil {
		// Failing now would lose the id that holds the image.
		tflog.Warn(ctx, "The image may outlast its resource", map[string]any{"reason": err.Error()})
	}
	return c.contents(entry), nil
}

func (c ownedCache) look(ctx context.Context) (imagecache.Contents, error) {
	entry, err := c.store.Look(ctx, c.request())
	return c.contents(entry), err
}

func (c ownedCache) release(ctx context.Context) error { return c.store.Release(ctx, c.request()) }

func (c ownedCache) request() imagecache.Request {
	// Two places may be one directory. A user for each keeps the release of the old from removing the new.
	place := sha256.Sum256([]byte(c.model.place()))
	return imagecache.Request{
		SourceURL:          text(c.model.SourceURL),
		SHA256:             knownSHA256(c.model.SHA256),
		UncompressedSHA256: c.model.wantedSHA256(),
		Layout:             c.model.layout(),
		User:               fmt.Sprintf("%s-%x", c.model.ID.ValueString(), place[:4]),
	}
}

func (c ownedCache) contents(entry imagecache.Entry) imagecache.Contents {
	if c.model.image().Algorithm == bootimage.MD5 {
		return imagecache.Contents{Checksum: entry.MD5, Size: entry.Size}
	}
	return imagecache.Contents{Checksum: entry.SHA256, Size: entry.Size}
}

func (c ownedCache) progressLogger(ctx context.Context) func(imagecache.Progress) {
	ctx = tflog.SetField(ctx, "image", c.model.source().Name)
	tflog.Info(ctx, "Filling the cache", map[string]any{"cache": c.model.root()})
	var logged time.Time
	return func(progress imagecache.Progress) {
		if time.Since(logged) < cacheProgressInterval {
			return
		}
		logged = time.Now()
		tflog.Info(ctx, "Fetching the image", map[string]any{
			"downloaded_bytes": progress.Downloaded, "total_bytes": progress.Total, "written_bytes": progress.Written,
		})
	}
}

// root is the directory, or else the URL of the server, that holds the image.
func (m *imageCacheModel) root() string {
	if m.fill() == cacheFillDirectory {
		return keyword(m.Directory, parseCacheDirectory)
	}
	address, _, _ := strings.Cut(strings.TrimPrefix(m.ImageURL.ValueString(), "http://"), "/")
	return "http://" + address
}

// place tells apart the files that a resource may hold. It is a stored format, as caches record its hash.
func (m *imageCacheModel) place() string { return m.fill() + " " + m.root() + m.imagePath() }

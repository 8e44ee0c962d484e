package imagecache

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

const (
	// pendingUser is the user of an image during its first download. An apply that is killed then loses its
	// resource's ID, so an image that was held under that ID could never be released.
	pendingUser      = "terraform-pending"
	progressInterval = 5 * time.Second
)

// Caches fills, checks and releases the images of one Terraform run.
type Caches struct {
	// Web reaches the bootstrap host, and Mirrors the images' sources.
	Web, Mirrors *http.Client
	Token        string
	// TLSPort is set if the bootstrap host is reached over https, and is its cache's port.
	TLSPort int
	// Outside says that this machine may be unable to reach the bootstrap host.
	Outside bool
	Log     func(ctx context.Context, message string)

	// turns holds a semaphore for each place that an image was filled into.
	turns sync.Map
}

// filledStore is a Store or a Remote.
type filledStore interface {
	Fill(context.Context, Request, func(Progress)) (Entry, error)
	FillFromFile(context.Context, Request, string, func(Progress)) (Entry, error)
	Check(context.Context, Request) error
	Look(context.Context, Request) (Entry, error)
	Release(context.Context, Request) error
}

func (c *Caches) store(use Use) filledStore {
	return c.storeAt(use.Filler, use.root(), use.MaxImageBytes)
}

func (c *Caches) storeAt(filler Filler, root string, maxImageBytes int64) filledStore {
	if filler == ByDirectory {
		return Store{Dir: root, HTTP: c.Mirrors, MaxImageBytes: maxImageBytes}
	}
	return Remote{URL: c.secured(root), Token: c.Token, HTTP: c.Web}
}

// secured keeps the token off plain HTTP once the bootstrap host has TLS. State still has the plain URL until the
// next apply, and a refresh or a destroy would use it.
func (c *Caches) secured(root string) string {
	address, err := url.Parse(root)
	if err != nil || c.TLSPort == 0 || address.Scheme != "http" {
		return root
	}
	return "https://" + net.JoinHostPort(address.Hostname(), strconv.Itoa(c.TLSPort))
}

// Fill returns once the cache holds the image. first says that no state records this place yet.
func (c *Caches) Fill(ctx context.Context, use Use, first bool) (Contents, error) {
	if use.Filler == ByDownloader {
		return c.awaitDownloader(ctx, use)
	}
	// Resources fill the same place one after another. They share the pending user, so one's release of it would stop the other's fill.
	shared, _ := c.turns.LoadOrStore(use.place(), semaphore.NewWeighted(1))
	turn, _ := shared.(*semaphore.Weighted)
	if err := turn.Acquire(ctx, 1); err != nil {
		return Contents{}, fmt.Errorf("waiting for another resource's fill of the same image: %w", err)
	}
	defer turn.Release(1)

	store, report, pending := c.store(use), c.progressLogger(ctx, use), use.request()
	pending.User = pendingUser
	fill := func(request Request) (Entry, error) {
		if use.SourceFile != "" {
			return store.FillFromFile(ctx, request, use.SourceFile, report)
		}
		return store.Fill(ctx, request, report)
	}
	if first {
		if _, err := fill(pending); err != nil {
			return Contents{}, err
		}
	}
	entry, err := fill(use.request())
	if err != nil {
		return Contents{}, err
	}
	if err := store.Release(ctx, pending); err != nil {
		// An error would keep the resource out of state, and then nobody could release the image.
		c.Log(ctx, "the image may outlast its resource: "+err.Error())
	}
	return use.contents(entry), nil
}

func (c *Caches) awaitDownloader(ctx context.Context, use Use) (Contents, error) {
	if c.Outside {
		if _, err := use.Image.Look(ctx, c.Web); IsUnreachable(err) {
			return Contents{Size: -1}, nil
		}
	}
	c.Log(ctx, "waiting for the cache to serve "+use.Image.URL)
	contents, err := use.Image.Await(ctx, c.Web)
	if err != nil {
		return contents, fmt.Errorf("%w\n\nCheck that the bootstrap host's downloader fetches this image, and that layout and "+
			"checksum_algorithm match the files that it writes. If it is only slow, raise the resource's timeouts", err)
	}
	if err := Verify(ctx, c.Web, use.Image.URL, use.servedDigests()...); err != nil {
		return contents, fmt.Errorf("checking the image that the bootstrap host serves: %w", err)
	}
	return contents, nil
}

// UncheckedDigests names the configured digests that no fill of this use can check.
func (c *Caches) UncheckedDigests(use Use) (names []string) {
	source, checked := use.Source, digests(use.servedDigests())
	// An image that has its uncompressed_sha256 is the right one, whatever its download was.
	if use.Filler != ByDownloader || (source.Given.UncompressedSHA256 != "" && !c.Outside) {
		return nil
	}
	for name, hex := range map[string]string{
		"sha256": source.Given.SHA256, "sha512": source.Given.SHA512, "uncompressed_sha256": source.Given.UncompressedSHA256,
		"the sha256 in source_url": source.SHA256, "the sha512 in source_url": source.SHA512,
	} {
		if hex != "" && (c.Outside || !slices.Contains(checked, bootimage.DigestOf(hex))) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Look returns ErrNotCached if the image needs a refill.
func (c *Caches) Look(ctx context.Context, use Use) (Contents, error) {
	if use.Filler != ByDownloader {
		entry, err := c.store(use).Look(ctx, use.request())
		return use.contents(entry), err
	}
	contents, err := use.Image.Look(ctx, c.Web)
	switch {
	case IsUnreachable(err):
		return contents, err
	case err != nil:
		return contents, fmt.Errorf("%w: %w", ErrNotCached, err)
	case len(use.servedDigests()) > 0 && contents.Checksum != use.Checksum:
		// The image must be verified again, which takes too long for a refresh. The update that follows does it.
		return contents, fmt.Errorf("%w: the checksum is not that of the verified image", ErrNotCached)
	}
	return contents, nil
}

func (c *Caches) progressLogger(ctx context.Context, use Use) func(Progress) {
	c.Log(ctx, fmt.Sprintf("filling the cache at %s with %s", use.root(), use.Source.Name))
	var logged time.Time
	return func(progress Progress) {
		if time.Since(logged) >= progressInterval {
			logged = time.Now()
			c.Log(ctx, fmt.Sprintf("fetching %s: %d of %d bytes downloaded, %d written", use.Source.Name, progress.Downloaded, progress.Total, progress.Written))
		}
	}
}

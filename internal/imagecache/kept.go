package imagecache

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Kept is an earlier image that a resource still holds. It is part of the resource's private state, and has no secret.
type Kept struct {
	Filler Filler `json:"filler"`
	// Root is a directory or a server, as Filler says.
	Root    string  `json:"root"`
	Path    string  `json:"path"`
	Request Request `json:"request"`
}

func (u Use) kept() Kept {
	full := u.request()
	request := Request{SourceName: full.SourceName, SHA256: full.SHA256, Layout: u.Layout, Version: u.Layout.VersionIn(u.path()), User: full.User}
	if !u.Source.IsFile() {
		request.SourceURL = u.Source.FormerIdentity()
	}
	return Kept{Filler: u.Filler, Root: u.root(), Path: u.path(), Request: request}
}

// HostURLs returns the URLs that the hosts in Ironic were deployed from.
type HostURLs func(context.Context) ([]string, error)

// Retire releases what a resource no longer needs after an update, and returns what it still holds.
//
// Any image that a host was deployed from stays. Under the versioned layout so does the image before, for going back.
// What cannot be released now is tried again later.
func (c *Caches) Retire(ctx context.Context, use, prior Use, earlier []Kept, hostURLs HostURLs) (kept []Kept, err error) {
	if !use.MovedFrom(prior) {
		return earlier, nil
	}
	if use.Filler == ByServer && use.changesScheme(prior) {
		return c.followScheme(ctx, use, prior, earlier)
	}
	versioned := use.Layout.IsVersioned()
	switch {
	case prior.Filler == ByDownloader:
	case versioned && use.path() != prior.path():
		kept = append(kept, prior.kept())
	default:
		earlier = append(slices.Clone(earlier), prior.kept())
	}

	var named []string
	var unknown error
	if len(earlier) > 0 {
		named, unknown = hostURLs(ctx)
	}
	for _, old := range earlier {
		switch {
		case old.Request.User == use.request().User:
			// The resource has gone back to this image, so it is in use again.
		case use.Filler == ByDownloader && old.Path == use.path():
			// The resource now waits for a downloader, which may be serving these very files.
		case old.Path != use.path() && (unknown != nil || slices.ContainsFunc(named, old.isAt)):
			kept = append(kept, old)
		default:
			if failure := c.release(ctx, old, false); failure != nil {
				kept, err = append(kept, old), errors.Join(err, failure)
			}
		}
	}
	return kept, err
}

// followScheme is Retire for a server that has only gained or lost TLS. It gives up prior's name for the image, and
// keeps every earlier image. The server's old URL may be closed by now, so all of them get the new one.
func (c *Caches) followScheme(ctx context.Context, use, prior Use, earlier []Kept) (kept []Kept, err error) {
	kept = append(slices.Clone(earlier), prior.kept())
	for i := range kept {
		if kept[i].Root == prior.root() {
			kept[i].Root = use.root()
		}
	}
	if err = c.release(ctx, kept[len(earlier)], true); err == nil {
		kept = kept[:len(earlier)]
	}
	return kept, err
}

func (k Kept) isAt(address string) bool { return HasPath(address, k.Path) }

func (c *Caches) release(ctx context.Context, image Kept, keep bool) error {
	image.Request.Keep = keep
	return c.storeAt(image.Filler, image.Root, 0).Release(ctx, image.Request)
}

// Release gives up all the images of a resource that is destroyed. It removes those that have no other user, unless
// a host was deployed from one or Ironic cannot say. left has a sentence for each image that stays for such a reason.
func (c *Caches) Release(ctx context.Context, use Use, earlier []Kept, hostURLs HostURLs) (left []string, err error) {
	images := slices.Clone(earlier)
	if use.Filler != ByDownloader {
		images = slices.Insert(images, 0, use.kept())
	}
	if len(images) == 0 {
		return nil, nil
	}
	named, unknown := hostURLs(ctx)
	for _, image := range images {
		deployed := slices.ContainsFunc(named, image.isAt)
		switch err := c.release(ctx, image, deployed || unknown != nil); {
		case err != nil && image == use.kept():
			return nil, err
		case err != nil:
			left = append(left, fmt.Sprintf("%s stays, because of this: %v.", image.Path, err))
		case deployed:
			left = append(left, image.Path+" stays, because a host was deployed from it.")
		case unknown != nil:
			left = append(left, image.Path+" stays, because Ironic cannot be asked whether a host was deployed from it.")
		}
	}
	return left, nil
}

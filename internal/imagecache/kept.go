package imagecache

import (
	"cmp"
	"context"
	"errors"
	"net/url"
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
	request := Request{SourceName: full.SourceName, SHA256: full.SHA256, Layout: u.Layout, User: full.User}
	if !u.Source.IsFile() {
		request.SourceURL = u.Source.Identity()
	}
	if pin := u.Source.Pin(); u.Layout.IsVersioned() {
		// Whichever digest it is, it gives the path.
		if request.SHA256 = pin; pin != "" && pin == cmp.Or(u.Source.Given.SHA512, u.Source.SHA512) {
			request.SHA256, request.SHA512 = "", pin
		}
	}
	return Kept{Filler: u.Filler, Root: u.root(), Path: u.path(), Request: request}
}

// Retire releases what a resource no longer needs after an update, and returns what it still holds.
//
// Under the versioned layout the image before stays, for going back, and so does any that a host
// still names. hostURLs returns those names. What cannot be released now is tried again later.
func (c *Caches) Retire(ctx context.Context, use, prior Use, earlier []Kept, hostURLs func(context.Context) ([]string, error)) (kept []Kept, err error) {
	if !use.MovedFrom(prior) {
		return earlier, nil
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
	if versioned && len(earlier) > 0 {
		named, unknown = hostURLs(ctx)
	}
	for _, old := range earlier {
		switch {
		case old.Request.User == use.request().User:
			// The resource has gone back to it.
		case use.Filler == ByDownloader && old.Path == use.path():
			// The files that the downloader is said to own may be these very ones.
		case old.Path != use.path() && (unknown != nil || slices.ContainsFunc(named, old.isAt)):
			kept = append(kept, old)
		default:
			if failure := c.ReleaseKept(ctx, old); failure != nil {
				kept, err = append(kept, old), errors.Join(err, failure)
			}
		}
	}
	return kept, err
}

func (k Kept) isAt(address string) bool {
	location, err := url.Parse(address)
	return err == nil && location.Path == k.Path
}

// ReleaseKept is Release for an earlier image.
func (c *Caches) ReleaseKept(ctx context.Context, old Kept) error {
	return c.storeAt(old.Filler, old.Root, 0).Release(ctx, old.Request)
}

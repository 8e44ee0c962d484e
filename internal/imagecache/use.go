package imagecache

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Filler says who puts an image into a cache.
type Filler string

// The fillers.
const (
	ByDownloader Filler = "external"  // The bootstrap host's own downloader.
	ByDirectory  Filler = "directory" // This machine, into a Store.
	ByServer     Filler = "server"    // "cache serve", through a Remote.
)

// Use is one resource's use of one image.
type Use struct {
	// ID is the resource's, by which the cache knows who still needs the image.
	ID     string
	Filler Filler
	// Directory and MaxImageBytes are for ByDirectory.
	Directory     string
	MaxImageBytes int64

	Source                     bootimage.Source
	SourceURL                  string
	Layout                     bootimage.Layout
	SHA256, UncompressedSHA256 string

	// Image is where the image is served.
	Image Image
	// Checksum is the one last seen there.
	Checksum string
}

// root is the directory, or else the URL of the server, that holds the image.
func (u Use) root() string {
	if u.Filler == ByDirectory {
		return u.Directory
	}
	address, _, _ := strings.Cut(strings.TrimPrefix(u.Image.URL, "http://"), "/")
	return "http://" + address
}

func (u Use) path() string { return u.Layout.Path(u.Source) }

// place tells apart the files that a resource may hold. It is a stored format, as caches record its hash.
func (u Use) place() string { return string(u.Filler) + " " + u.root() + u.path() }

// request puts the place into the user's name. An update may move an image to another
// spelling of the same directory, and releasing the old place must not remove the new.
func (u Use) request() Request {
	place := sha256.Sum256([]byte(u.place()))
	return Request{
		SourceURL: u.SourceURL, SHA256: u.SHA256, UncompressedSHA256: u.UncompressedSHA256, Layout: u.Layout,
		User: fmt.Sprintf("%s-%x", u.ID, place[:4]),
	}
}

func (u Use) contents(entry Entry) Contents {
	if u.Image.Algorithm == bootimage.MD5 {
		return Contents{Checksum: entry.MD5, Size: entry.Size}
	}
	return Contents{Checksum: entry.SHA256, Size: entry.Size}
}

// MovedFrom reports whether the image has another place than it had in prior.
func (u Use) MovedFrom(prior Use) bool { return u.place() != prior.place() }

// Frees reports whether prior is to be released once u is filled. The files
// that a downloader is said to own may be the very ones that prior wrote.
func (u Use) Frees(prior Use) bool {
	return u.MovedFrom(prior) && (u.Filler != ByDownloader || u.path() != prior.path())
}

// FilledBy reports whether the cache already holds what u asks for, so that an
// update needs no bootstrap host: it may be long gone.
func (u Use) FilledBy(prior Use) bool {
	wasChecked := func(wanted, checked string) bool { return wanted == "" || wanted == checked }
	if u.Filler != prior.Filler || u.Image != prior.Image || !wasChecked(u.UncompressedSHA256, prior.UncompressedSHA256) {
		return false
	}
	// Credentials and signatures may change while the image does not.
	return u.Filler == ByDownloader || (!u.MovedFrom(prior) && wasChecked(u.SHA256, prior.SHA256) &&
		u.Source.Identity() == prior.Source.Identity() && wasChecked(u.Source.SHA256, prior.Source.SHA256))
}

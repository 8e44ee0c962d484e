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

	Source bootimage.Source
	// Source is parsed from one of SourceURL and SourceFile.
	SourceURL, SourceFile string
	ChecksumListURL       string
	Layout                bootimage.Layout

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
	scheme, rest, _ := strings.Cut(u.Image.URL, "://")
	address, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + address
}

func (u Use) path() string { return u.Layout.Path(u.Source) }

// place tells apart the files that a resource may hold. It is a stored format, as caches record its hash.
func (u Use) place() string { return string(u.Filler) + " " + u.root() + u.path() }

// request puts the place into the user's name. An update may move an image to another
// spelling of the same directory, and releasing the old place must not remove the new.
func (u Use) request() Request {
	place := sha256.Sum256([]byte(u.place()))
	given := u.Source.Given
	request := Request{
		SourceURL: u.SourceURL, ChecksumListURL: u.ChecksumListURL, SHA256: given.SHA256, SHA512: given.SHA512, UncompressedSHA256: given.UncompressedSHA256,
		Layout: u.Layout, MD5: u.Layout.IsVersioned() && u.Image.Algorithm == bootimage.MD5,
		User: fmt.Sprintf("%s-%x", u.ID, place[:4]),
	}
	if u.Source.IsFile() {
		request.SourceName = u.Source.FileName()
	}
	return request
}

func (u Use) contents(entry Entry) Contents {
	contents := Contents{Checksum: entry.SHA256, Size: entry.Size, Format: entry.Format}
	if u.Image.Algorithm == bootimage.MD5 {
		contents.Checksum = entry.MD5
	}
	return contents
}

// MovedFrom reports whether the image has another place than it had in prior.
func (u Use) MovedFrom(prior Use) bool { return u.place() != prior.place() }

// FilledBy reports whether the cache already holds what u asks for, so that an
// update needs no bootstrap host: it may be long gone.
func (u Use) FilledBy(prior Use) bool {
	if u.Filler != prior.Filler || u.Image != prior.Image || !wasChecked(u.Source.Given.UncompressedSHA256, prior.Source.Given.UncompressedSHA256) {
		return false
	}
	// Credentials, signatures and the list's address may change while the image does not.
	return u.Filler == ByDownloader || (!u.MovedFrom(prior) && u.Source.Identity() == prior.Source.Identity() &&
		!u.hasNewDigest(prior) && (u.ChecksumListURL == "" || prior.ChecksumListURL != ""))
}

func wasChecked(wanted, checked string) bool { return wanted == "" || wanted == checked }

func (u Use) hasNewDigest(prior Use) bool {
	now, then := u.Source, prior.Source
	return !wasChecked(now.Given.SHA256, then.Given.SHA256) || !wasChecked(now.Given.SHA512, then.Given.SHA512) ||
		!wasChecked(now.Given.UncompressedSHA256, then.Given.UncompressedSHA256) ||
		!wasChecked(now.SHA256, then.SHA256) || !wasChecked(now.SHA512, then.SHA512)
}

package imagecache

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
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
	// Checksum is the one last seen there. A refill must give the same.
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

// place names the file that the resource holds, and where. Caches store its hash in a user's name, so it must not change.
func (u Use) place() string { return string(u.Filler) + " " + u.root() + u.path() }

// request makes the user's name from the resource's ID and the image's place. An update may move an image to
// another spelling of the same directory, and the release of the old place must then leave the new user alone.
func (u Use) request() Request {
	place := sha256.Sum256([]byte(u.place()))
	given := u.Source.Given
	request := Request{
		SourceURL: u.SourceURL, ChecksumListURL: u.ChecksumListURL, SHA256: given.SHA256, SHA512: given.SHA512, UncompressedSHA256: given.UncompressedSHA256,
		Layout: u.Layout, MD5: u.Layout.IsVersioned() && u.Image.Algorithm == bootimage.MD5,
		Version: u.Source.Version, Checksum: u.Checksum, User: fmt.Sprintf("%s-%x", u.ID, place[:4]),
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

// IsAt reports whether a URL names the image, on whichever server.
func (u Use) IsAt(address string) bool { return HasPath(address, u.path()) }

// HasPath reports whether a URL has this unescaped path. A cache may be reached under several addresses.
func HasPath(address, path string) bool {
	location, err := url.Parse(address)
	return err == nil && location.Path == path
}

// MovedFrom reports whether the image has another place than it had in prior.
func (u Use) MovedFrom(prior Use) bool { return u.place() != prior.place() }

// changesScheme reports whether the image is prior's file on the same host, which has gained or lost TLS.
func (u Use) changesScheme(prior Use) bool {
	now, nowErr := url.Parse(u.Image.URL)
	then, thenErr := url.Parse(prior.Image.URL)
	return nowErr == nil && thenErr == nil && u.Filler == prior.Filler && u.Directory == prior.Directory &&
		now.Scheme != then.Scheme && now.Hostname() == then.Hostname() && now.Path == then.Path
}

// NeedsNewUser reports whether a cache that may hold the image already must still be asked to fill it. A user's
// name follows from the server's URL, so the cache knows the resource only under prior's.
func (u Use) NeedsNewUser(prior Use) bool { return u.Filler == ByServer && u.MovedFrom(prior) }

// FilledBy reports whether prior's fill has already given what u asks for. Unless u NeedsNewUser, an update then
// does not contact the bootstrap host, which may be long gone.
func (u Use) FilledBy(prior Use) bool {
	if u.changesScheme(prior) {
		prior.Image.URL = u.Image.URL
	}
	if u.Filler != prior.Filler || u.Image != prior.Image || !wasChecked(u.Source.Given.UncompressedSHA256, prior.Source.Given.UncompressedSHA256) {
		return false
	}
	if u.Filler == ByDownloader {
		return !slices.ContainsFunc(u.servedDigests(), func(digest bootimage.Digest) bool { return !slices.Contains(prior.servedDigests(), digest) })
	}
	// Credentials, signatures and the list's address may change while the image does not.
	return !u.MovedFrom(prior) && u.Source.Identity() == prior.Source.Identity() &&
		!u.HasNewDigest(prior) && (u.ChecksumListURL == "" || prior.ChecksumListURL != "")
}

func wasChecked(wanted, checked string) bool { return wanted == "" || wanted == checked }

// HasNewDigest reports whether a digest is asked for that prior did not have.
func (u Use) HasNewDigest(prior Use) bool {
	now, then := u.Source, prior.Source
	return !wasChecked(now.Given.SHA256, then.Given.SHA256) || !wasChecked(now.Given.SHA512, then.Given.SHA512) ||
		!wasChecked(now.Given.UncompressedSHA256, then.Given.UncompressedSHA256) ||
		!wasChecked(now.SHA256, then.SHA256) || !wasChecked(now.SHA512, then.SHA512)
}

// servesDownload reports whether a downloader serves the very bytes that it has downloaded.
func (u Use) servesDownload() bool {
	return u.Layout == bootimage.LayoutFirmware || (!u.Source.IsPacked() && u.Layout != bootimage.LayoutCompressed)
}

// servedDigests returns the configured digests that the file which a downloader serves must have.
func (u Use) servedDigests() (wanted []bootimage.Digest) {
	given := []string{u.Source.Given.UncompressedSHA256}
	if u.servesDownload() {
		given = append(given, u.Source.Given.SHA256, u.Source.Given.SHA512)
	}
	// OpenShift's downloader takes the digest from the URL, and may then alter the image. It knows no versioned layout.
	if u.servesDownload() && u.Layout.IsVersioned() {
		given = append(given, u.Source.SHA256, u.Source.SHA512)
	}
	for _, hex := range given {
		if hex != "" {
			wanted = append(wanted, bootimage.DigestOf(hex))
		}
	}
	return wanted
}

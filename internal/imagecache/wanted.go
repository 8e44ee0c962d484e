package imagecache

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// Request names an image and who uses it.
type Request struct {
	SourceURL string `json:"source_url,omitempty"`
	// SourceName is, in place of SourceURL, the name of a file that the caller has. It needs SHA256.
	SourceName         string `json:"source_name,omitempty"`
	ChecksumListURL    string `json:"source_checksum_url,omitempty"`
	SHA256             string `json:"sha256,omitempty"`
	SHA512             string `json:"sha512,omitempty"`
	UncompressedSHA256 string `json:"uncompressed_sha256,omitempty"`

	Layout bootimage.Layout `json:"layout,omitempty"`
	// Version is the version in the path, if that is not to be worked out from the source.
	Version string `json:"version,omitempty"`
	// Checksum is the MD5 or SHA-256 digest that the image had when the user last saw it. A refill must give the same.
	Checksum string `json:"checksum,omitempty"`
	// Keep asks a release to leave the image in place, even if that was its last user.
	Keep bool `json:"keep,omitempty"`
	// MD5 asks for an .md5sum in the versioned layout. The others always have one.
	MD5 bool `json:"md5,omitempty"`
	// User is the opaque ID of the cache resource that uses the image.
	User string `json:"user,omitempty"`
}

// wanted is a valid Request.
type wanted struct {
	source     bootimage.Source
	path, user string
	// checksum is the Request's.
	checksum       string
	versioned, md5 bool
	// agentFile is a kernel or ramdisk: it stays packed and has no checksum files.
	agentFile bool
	// firmware is published as it is, whatever it holds.
	firmware bool

	listURL string
	// listed is what the list says, once it is read.
	listed bootimage.Digest
	// upload is the content of a source that is a file.
	upload io.Reader
}

func (r Request) parse() (wanted, error) {
	source, err := r.source()
	if err != nil {
		return wanted{}, err
	}
	layout, err := bootimage.ParseLayout(string(r.Layout))
	if err != nil {
		return wanted{}, err
	}
	want := wanted{user: r.User, versioned: layout.IsVersioned(), firmware: layout == bootimage.LayoutFirmware}
	err = errors.Join(
		parseOptional(&source.Given.SHA256, "sha256", r.SHA256, bootimage.ParseSHA256),
		parseOptional(&source.Given.SHA512, "sha512", r.SHA512, bootimage.ParseSHA512),
		parseOptional(&source.Given.UncompressedSHA256, "uncompressed_sha256", r.UncompressedSHA256, bootimage.ParseSHA256),
		parseOptional(&want.listURL, "source_checksum_url", r.ChecksumListURL, bootimage.ParseListURL),
		parseOptional(&source.Version, "version", r.Version, bootimage.ParseVersion),
	)
	held := bootimage.DigestOf(r.Checksum)
	if r.Checksum != "" && held.Algorithm != bootimage.MD5 && held.Algorithm != bootimage.SHA256 {
		err = errors.Join(err, errors.New("checksum must be an MD5 or SHA-256 digest"))
	}
	want.source, want.path, want.checksum = source, layout.Path(source), held.Hex
	want.md5 = r.MD5 || !want.versioned || held.Algorithm == bootimage.MD5
	return want, err
}

func (r Request) source() (bootimage.Source, error) {
	switch {
	case r.SourceName == "":
		return bootimage.ParseSource(r.SourceURL)
	case r.SourceURL != "" || r.SHA256 == "":
		return bootimage.Source{}, errors.New("source_name goes with sha256, and without source_url")
	default:
		return bootimage.ParseSourceFile(r.SourceName)
	}
}

func parseOptional(into *string, name, text string, parse func(string) (string, error)) (err error) {
	if text == "" {
		return nil
	}
	if *into, err = parse(text); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// pinned reports whether a digest says which image is meant.
func (w wanted) pinned() bool { return w.source.Pin() != "" }

// vouchedFor reports whether the download is held to a digest that nobody on the network could have changed.
func (w wanted) vouchedFor() bool {
	return w.pinned() || w.checksum != "" || strings.HasPrefix(w.listURL, "https:")
}

// asItIs reports whether the download is published without being unpacked or judged.
func (w wanted) asItIs() bool { return w.agentFile || w.firmware }

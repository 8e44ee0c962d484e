package imagecache

import (
	"errors"
	"fmt"
	"io"
	"regexp"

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
	// MD5 asks for an .md5sum in the versioned layout. The others always have one.
	MD5 bool `json:"md5,omitempty"`
	// User is the opaque ID of the cache resource that uses the image.
	User string `json:"user,omitempty"`
}

// wanted is a valid Request.
type wanted struct {
	source         bootimage.Source
	path, user     string
	versioned, md5 bool
	// agentFile is a kernel or ramdisk: it stays packed and has no checksum files.
	agentFile bool
	// firmware stays packed too.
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
	)
	want.source, want.path, want.md5 = source, layout.Path(source), r.MD5 || !want.versioned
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

var tarName = regexp.MustCompile(`(?i)\.(tar|tgz|txz)$`)

// newerFeature names what the request needs that the first release's server lacks, or is "".
func (r Request) newerFeature() string {
	switch want, _ := r.parse(); {
	case want.firmware:
		return `layout = "firmware"`
	case want.versioned:
		return `layout = "versioned"`
	case want.source.IsFile():
		return "uploads"
	case want.listURL != "":
		return "checksum lists"
	case want.source.SHA512+want.source.Given.SHA512 != "":
		return "SHA-512"
	case want.source.Compression == bootimage.Bzip2 || tarName.MatchString(want.source.Name):
		return "the unpacking of bzip2 and tar"
	default:
		return ""
	}
}

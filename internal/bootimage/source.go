package bootimage

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	maxSourceBytes = 16 << 10
	// maxNameBytes keeps cached-NAME.sha256sum within the 255 bytes of a file name.
	maxNameBytes = 255 - len("cached-") - len(".sha256sum")
)

var compressionByExtension = map[string]Format{".gz": Gzip, ".xz": XZ, ".zst": Zstd, ".bz2": Bzip2}

// Source is where an image comes from. It prints without credentials or query.
type Source struct {
	// Name is the unescaped base name, without .gz, .xz or .zst.
	Name string
	// Compression is how the download is packed, going by its name.
	Compression Format
	// SHA256 and SHA512 are the digests in the query, if any: of the download, or of the unpacked image.
	SHA256, SHA512 string
	// Given holds the digests that are configured beside the URL.
	Given Digests
	// Version, if set, takes the place of the version that a layout would work out. A stored resource keeps its path by it.
	Version string

	location url.URL
}

// Digests are lower-case hex, or "". SHA256 and SHA512 are of the download.
type Digests struct {
	SHA256, UncompressedSHA256, SHA512 string
}

// ParseSource reads the http or https URL of an image. Errors never repeat the
// URL, which may hold credentials or a signature.
func ParseSource(text string) (Source, error) {
	location, err := parseWebURL(usertext.Trim(text), "image")
	if err != nil {
		return Source{}, err
	}
	var source Source
	if strings.HasSuffix(location.Path, "/") {
		return Source{}, errors.New("the image URL ends in a slash: it must end in the image's file name")
	}
	if source.Name, source.Compression, err = imageName(location.Path, "image URL"); err != nil {
		return Source{}, err
	}
	if source.SHA256, location.RawQuery, err = cutDigest(location.RawQuery, SHA256); err != nil {
		return Source{}, err
	}
	if source.SHA512, location.RawQuery, err = cutDigest(location.RawQuery, SHA512); err != nil {
		return Source{}, err
	}
	location.Fragment, location.RawFragment = "", ""
	source.location = *location
	return source, nil
}

// ParseSourceFile reads the path of an image on this machine. Only its base name
// counts, so that a checkout in another folder gives the same source.
func ParseSourceFile(text string) (source Source, err error) {
	if strings.Contains(text, "://") {
		return Source{}, errors.New("this is a URL, and a path on this machine is expected")
	}
	_, name := filepath.Split(usertext.Trim(text))
	source.location = url.URL{Scheme: "file", Path: "/" + name}
	source.Name, source.Compression, err = imageName(name, "path")
	return source, err
}

// IsFile reports whether the source is from ParseSourceFile.
func (s Source) IsFile() bool { return s.location.Scheme == "file" }

// FileName is the unescaped base name of the download.
func (s Source) FileName() string { return path.Base(s.location.Path) }

// Pin returns the digest that says which image is meant, or "". The order of preference must not change, because
// the paths of cached images are made from the result.
func (s Source) Pin() string {
	return cmp.Or(s.Given.SHA256, s.Given.UncompressedSHA256, s.SHA256, s.Given.SHA512, s.SHA512)
}

// IsPacked reports whether the download's name is that of an archive.
func (s Source) IsPacked() bool { return s.Compression != "" || packedEnding.FindString(s.Name) != "" }

// CheckDigests refuses a digest in the URL that equals neither the configured digest of the download nor that of
// the unpacked image.
func (s Source) CheckDigests() error {
	given := []string{s.Given.SHA256, s.Given.UncompressedSHA256}
	if s.SHA256 != "" && !slices.Contains(given, "") && !slices.Contains(given, s.SHA256) {
		return errors.New("the URL's sha256 parameter equals neither sha256 nor uncompressed_sha256")
	}
	return nil
}

// DownloadURL returns the URL to fetch, with its secrets and without its digests.
func (s Source) DownloadURL() string { return s.location.String() }

// String returns the URL for logs and errors, without credentials or query.
func (s Source) String() string { return web.Redact(s.location.String()) }

// GoString keeps secrets out of %#v too.
func (s Source) GoString() string { return s.String() }

func parseWebURL(text, of string) (*url.URL, error) {
	if len(text) > maxSourceBytes {
		return nil, fmt.Errorf("the %s URL is longer than the limit of %d bytes", of, maxSourceBytes)
	}
	return web.ParseURL("the "+of+" URL", text)
}

func imageName(file, what string) (string, Format, error) {
	_, name := path.Split(file)
	extension := path.Ext(name)
	compression := compressionByExtension[strings.ToLower(extension)]
	// A name keeps its .bz2, because the first release left it there and deployed hosts have URLs with it.
	if compression != "" && compression != Bzip2 {
		name = strings.TrimSuffix(name, extension)
	}

	switch {
	case name == "" || name == "." || name == "..":
		return "", "", fmt.Errorf("the %s must end in the image's file name", what)
	case strings.HasPrefix(name, "."):
		return "", "", errors.New("the image's file name starts with a dot, and the cache serves no such file")
	case len(name) > maxNameBytes:
		return "", "", fmt.Errorf("the image's file name is longer than the limit of %d bytes", maxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, `\`):
		return "", "", errors.New("the image's file name holds a backslash, a control character or invalid UTF-8")
	}
	return name, compression, nil
}

// cutDigest takes a digest out of a query. The rest stays byte for byte, as it may be signed.
func cutDigest(query string, algorithm Algorithm) (digest, rest string, err error) {
	var kept []string
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if !strings.EqualFold(name, string(algorithm)) {
			kept = append(kept, parameter)
			continue
		}
		if value == "" {
			continue
		}
		parsed, err := algorithm.parsePrefixed(value)
		if err != nil {
			return "", "", fmt.Errorf("the image URL's %s parameter: %w", algorithm, err)
		}
		if digest != "" && digest != parsed {
			return "", "", fmt.Errorf("the image URL has two different %s parameters", algorithm)
		}
		digest = parsed
	}
	return digest, strings.Join(kept, "&"), nil
}

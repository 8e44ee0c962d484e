package bootimage

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxSourceBytes = 16 << 10
	// maxNameBytes keeps cached-NAME.sha256sum within the 255 bytes of a file name.
	maxNameBytes = 255 - len("cached-") - len(".sha256sum")
)

// Compression is how a download is packed, going by its name.
type Compression string

// The compressions that a source may have.
const (
	Uncompressed Compression = ""
	Gzip         Compression = "gzip"
	XZ           Compression = "xz"
	Zstd         Compression = "zstd"
)

var compressionByExtension = map[string]Compression{".gz": Gzip, ".xz": XZ, ".zst": Zstd}

// Source is where an image comes from. It prints without credentials or query.
type Source struct {
	// Name is the unescaped base name, without the compression's extension.
	Name        string
	Compression Compression
	// SHA256 is the digest in the query, if any: of the download, or of the unpacked image.
	SHA256 string

	location url.URL
}

// ParseSource reads the http or https URL of an image. Errors never repeat the
// URL, which may hold credentials or a signature.
func ParseSource(text string) (Source, error) {
	location, err := parseSourceURL(trim(text))
	if err != nil {
		return Source{}, err
	}
	var source Source
	if source.Name, source.Compression, err = imageName(location); err != nil {
		return Source{}, err
	}
	if source.SHA256, location.RawQuery, err = cutSHA256(location.RawQuery); err != nil {
		return Source{}, err
	}
	location.Fragment, location.RawFragment = "", ""
	source.location = *location
	return source, nil
}

// DownloadURL returns the URL to fetch, with its secrets and without the sha256 parameter.
func (s Source) DownloadURL() string { return s.location.String() }

// String returns the URL for logs and errors, without credentials or query.
func (s Source) String() string { return redact(s.location) }

// GoString keeps secrets out of %#v too.
func (s Source) GoString() string { return s.String() }

// Redact returns a URL for logs and errors, without credentials, query or fragment.
func Redact(text string) string {
	location, err := url.Parse(text)
	if err != nil {
		return "(invalid URL)"
	}
	return redact(*location)
}

func redact(location url.URL) string {
	public := url.URL{Scheme: location.Scheme, Host: location.Host, Path: location.Path, RawPath: location.RawPath}
	return public.String()
}

func parseSourceURL(text string) (*url.URL, error) {
	if len(text) > maxSourceBytes {
		return nil, fmt.Errorf("the image URL is longer than the limit of %d bytes", maxSourceBytes)
	}
	location, err := url.Parse(text)
	switch {
	case err != nil:
		return nil, errors.New("the image URL is malformed: check its host and port, and percent-encode any special character, % itself as %25")
	case location.Scheme != "http" && location.Scheme != "https":
		return nil, errors.New("the image URL must start with http:// or https://")
	case location.Hostname() == "":
		return nil, errors.New("the image URL has no host")
	}
	return location, nil
}

func imageName(location *url.URL) (string, Compression, error) {
	_, name := path.Split(location.Path)
	extension := path.Ext(name)
	compression := compressionByExtension[strings.ToLower(extension)]
	if compression != Uncompressed {
		name = strings.TrimSuffix(name, extension)
	}

	switch {
	case strings.HasSuffix(location.Path, "/"):
		return "", "", errors.New("the image URL ends in a slash: it must end in the image's file name")
	case name == "" || name == "." || name == "..":
		return "", "", errors.New("the image URL must end in the image's file name")
	case strings.HasPrefix(name, "."):
		return "", "", errors.New("the image's file name starts with a dot, and the cache serves no such file")
	case len(name) > maxNameBytes:
		return "", "", fmt.Errorf("the image's file name is longer than the limit of %d bytes", maxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, `\`):
		return "", "", errors.New("the image's file name holds a backslash, a control character or invalid UTF-8")
	}
	return name, compression, nil
}

// cutSHA256 takes the digest out of a query. The rest stays byte for byte, as it may be signed.
func cutSHA256(query string) (digest, rest string, err error) {
	var kept []string
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if !strings.EqualFold(name, "sha256") {
			kept = append(kept, parameter)
			continue
		}
		if value == "" {
			continue
		}
		parsed, err := ParseSHA256(value)
		if err != nil {
			return "", "", fmt.Errorf("the image URL's sha256 parameter: %w", err)
		}
		if digest != "" && digest != parsed {
			return "", "", errors.New("the image URL has two different sha256 parameters")
		}
		digest = parsed
	}
	return digest, strings.Join(kept, "&"), nil
}

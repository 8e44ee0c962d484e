package bootimage

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// The ports that an OpenShift bare-metal installation uses.
const (
	DefaultBootstrapPort = 80
	DefaultClusterPort   = 6181
	ironicPort           = 6385
	httpsPort            = 443
)

const imagesPath = "/images/"

// Scheme is that of a host's URLs. Empty means HTTP.
type Scheme string

// The schemes.
const (
	HTTP  Scheme = "http"
	HTTPS Scheme = "https"
)

// SchemeVariable gives the scheme of the bootstrap host's URLs, unless an argument or a flag does.
const SchemeVariable = "IRONIC_BOOTSTRAP_SCHEME"

// ParseScheme reads a scheme in any letter case. An empty text gives an empty Scheme.
func ParseScheme(text string) (Scheme, error) {
	scheme := Scheme(strings.ToLower(usertext.Trim(text)))
	if scheme != "" && scheme != HTTP && scheme != HTTPS {
		return "", errors.New("it must be http or https")
	}
	return scheme, nil
}

// DefaultPort is that of a bootstrap host's web server.
func (s Scheme) DefaultPort() int {
	if s == HTTPS {
		return httpsPort
	}
	return DefaultBootstrapPort
}

// Host is a web server that caches images. Its URLs always spell out the port.
type Host struct {
	IP     netip.Addr
	Port   int
	Scheme Scheme
}

// Kernel returns the URL of the generic agent's kernel.
func (h Host) Kernel() string { return h.URL(KernelPath) }

// Ramdisk returns the URL of the generic agent's ramdisk.
func (h Host) Ramdisk() string { return h.URL(RamdiskPath) }

// ImageURL returns the URL of the cached copy of source.
func (h Host) ImageURL(source Source, layout Layout) string {
	return h.URL(layout.Path(source))
}

// ChecksumURL returns the URL of the checksum file beside the cached copy of source.
func (h Host) ChecksumURL(source Source, layout Layout, algorithm Algorithm) string {
	return h.ImageURL(source, layout) + algorithm.Suffix()
}

// Computes reports whether a URL is one that this package gives for the host,
// as opposed to a user's own file on the same server.
func (h Host) Computes(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || h.URL(parsed.Path) != address {
		return false
	}
	image := strings.TrimSuffix(strings.TrimSuffix(parsed.Path, MD5.Suffix()), SHA256.Suffix())
	return IsAgentPath(image) || isImagePath(image)
}

// IronicURL returns the URL of the Ironic API on the host.
func (h Host) IronicURL() string {
	h.Port = ironicPort
	return h.URL("/v1")
}

// URL returns the URL of an unescaped path.
func (h Host) URL(file string) string {
	address := url.URL{Scheme: string(cmp.Or(h.Scheme, HTTP)), Host: net.JoinHostPort(h.IP.String(), strconv.Itoa(h.Port)), Path: file}
	return address.String()
}

package bootimage

import (
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// The ports that an OpenShift bare-metal installation uses.
const (
	DefaultBootstrapPort = 80
	DefaultClusterPort   = 6181
	ironicPort           = 6385
)

// The paths of the agent's kernel and ramdisk under a cache's web root.
const (
	KernelPath  = imagesPath + "ironic-python-agent.kernel"
	RamdiskPath = imagesPath + "ironic-python-agent.initramfs"

	imagesPath = "/images/"
)

// Host is a web server that caches images. Its URLs always spell out the port.
type Host struct {
	IP   netip.Addr
	Port int
}

// Kernel returns the URL of the agent's kernel.
func (h Host) Kernel() string { return h.url(KernelPath) }

// Ramdisk returns the URL of the agent's ramdisk.
func (h Host) Ramdisk() string { return h.url(RamdiskPath) }

// ImageURL returns the URL of the cached copy of source.
func (h Host) ImageURL(source Source, layout Layout) string {
	return h.url(layout.Path(source))
}

// ChecksumURL returns the URL of the checksum file beside the cached copy of source.
func (h Host) ChecksumURL(source Source, layout Layout, algorithm Algorithm) string {
	return h.ImageURL(source, layout) + algorithm.Suffix()
}

// Computes reports whether a URL is one that this package gives for the host,
// as opposed to a user's own file on the same server.
func (h Host) Computes(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || h.url(parsed.Path) != address {
		return false
	}
	image := strings.TrimSuffix(strings.TrimSuffix(parsed.Path, MD5.Suffix()), SHA256.Suffix())
	return image == KernelPath || image == RamdiskPath || isImagePath(image)
}

// IronicURL returns the URL of the Ironic API on the host at ip.
func IronicURL(ip netip.Addr) string {
	return Host{IP: ip, Port: ironicPort}.url("/v1")
}

func (h Host) url(file string) string {
	address := url.URL{Scheme: "http", Host: net.JoinHostPort(h.IP.String(), strconv.Itoa(h.Port)), Path: file}
	return address.String()
}

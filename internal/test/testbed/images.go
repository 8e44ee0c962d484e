package testbed

import (
	"crypto/md5" //nolint:gosec // The bootstrap host's downloader publishes MD5.
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

// The paths at which a bootstrap host serves the agent.
const (
	KernelPath  = "/images/ironic-python-agent.kernel"
	RamdiskPath = "/images/ironic-python-agent.initramfs"
)

// Disk returns the smallest image that the cache publishes: one sector, with a label and a partition table.
func Disk(label string) string {
	sector := make([]byte, 512)
	copy(sector, label)
	sector[450], sector[458], sector[510], sector[511] = 0x83, 1, 0x55, 0xaa
	return string(sector)
}

// Images stands in for the bootstrap host's web server. It starts with no files.
type Images struct {
	// URL is http://IP:Port, with an IPv6 address in brackets.
	URL, IP, Port string

	mu     sync.Mutex
	files  map[string]string
	misses map[string]int
}

// NewImages serves on a free port of a loopback IP until the test ends.
func NewImages(t testing.TB, ip string) *Images {
	t.Helper()
	images := &Images{IP: ip, files: map[string]string{}, misses: map[string]int{}}
	server := serve(t, net.JoinHostPort(ip, "0"), nil, http.HandlerFunc(images.answer))
	images.URL = server.URL
	_, images.Port, _ = net.SplitHostPort(server.Listener.Addr().String())
	return images
}

// Add serves content at path.
func (s *Images) Add(path, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = content
}

// AddImage serves content at path and its digest at path.md5sum, and returns the digest.
func (s *Images) AddImage(path, content string) string {
	digest := fmt.Sprintf("%x", md5.Sum([]byte(content))) //nolint:gosec // As the import says.
	s.Add(path, content)
	s.Add(path+".md5sum", digest+"\n")
	return digest
}

// AddAgent serves the agent's kernel and ramdisk.
func (s *Images) AddAgent() {
	s.Add(KernelPath, "kernel")
	s.Add(RamdiskPath, "ramdisk")
}

// Remove stops serving one path.
func (s *Images) Remove(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, path)
}

// Clear stops serving every path.
func (s *Images) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.files)
}

// Misses returns how many requests for path got a 404.
func (s *Images) Misses(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.misses[path]
}

func (s *Images) answer(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	content, found := s.files[r.URL.Path]
	if !found {
		s.misses[r.URL.Path]++
	}
	s.mu.Unlock()

	if !found {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

package acceptance_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const cacheServerToken = "open-sesame-0123456789"

// cacheServer is "cache serve" on a bootstrap host.
type cacheServer struct {
	*httptest.Server
	dir, port string
}

func startCacheServer(t *testing.T) cacheServer {
	t.Helper()
	server := cacheServer{dir: t.TempDir()}
	server.Server = httptest.NewServer(imagecache.NewServer(t.Context(), imagecache.Store{Dir: server.dir}, cacheServerToken))
	t.Cleanup(server.Close)
	_, server.port, _ = net.SplitHostPort(server.Listener.Addr().String())
	return server
}

func (s cacheServer) workspace(t *testing.T, config string) *testbed.Workspace {
	t.Helper()
	w := workspace(t, config)
	w.Write("provider.tf", block(`provider "ironic"`,
		`bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = "+s.port, text("url", testbed.New(t).URL)))
	w.Env = append(w.Env, "IRONIC_CACHE_TOKEN="+cacheServerToken)
	return w
}

// eachOwnedFill runs a test with the arguments of each fill that writes into the server's directory.
func eachOwnedFill(t *testing.T, test func(t *testing.T, server cacheServer, fill string)) {
	t.Helper()
	for _, fill := range []string{"directory", "server"} {
		t.Run(fill, func(t *testing.T) {
			t.Parallel()
			server, arguments := startCacheServer(t), text("fill", fill)
			if fill == "directory" {
				arguments += "\n" + text("directory", server.dir)
			}
			test(t, server, arguments)
		})
	}
}

func cacheBlock(label, source string, arguments ...string) string {
	return block(fmt.Sprintf(`resource "ironic_image_cache" %q`, label), append(arguments, text("source_url", source))...)
}

var disk = testbed.Disk

func diskLabel(content string) string {
	label, _, _ := strings.Cut(content, "\x00")
	return label
}

func sha256Of(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// cacheDigest is the digest of the disk with this label.
func cacheDigest(label string) string { return sha256Of(disk(label)) }

// mirrorGzip serves a disk, packed, and returns its URL and the download's digest.
func mirrorGzip(t *testing.T, mirror *testbed.Images, file, label string) (url, digest string) {
	t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write([]byte(disk(label))); err != nil || writer.Close() != nil {
		t.Fatal("packing: ", err)
	}
	mirror.Add(file, packed.String())
	return mirror.URL + file, sha256Of(packed.String())
}

// cachedImages maps the names of the images in a directory to their labels.
func cachedImages(t *testing.T, dir string) fields {
	t.Helper()
	root, images := os.DirFS(dir), fields{}
	files, _ := fs.Glob(root, "images/[^.]*/[^.]*")
	for _, file := range files {
		content, err := fs.ReadFile(root, file)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(file, "sum") {
			images[path.Base(file)] = diskLabel(string(content))
		}
	}
	return images
}

// cacheState returns the attributes of the workspace's first resource.
func cacheState(w *testbed.Workspace) testbed.Object {
	return testbed.ParseObject(w.Read("terraform.tfstate")).Objects("resources")[0].Objects("instances")[0].Object("attributes")
}

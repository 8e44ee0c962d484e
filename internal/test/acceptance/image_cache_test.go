package acceptance_test

import (
	"crypto/md5" //nolint:gosec // A downloader publishes this digest.
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	cachedOSPath = "/images/plain.qcow2/cached-plain.qcow2"
	cachedLayout = `layout = "cached"`
)

var cacheUpdate = map[string]string{"ironic_image_cache.os": "update"}

func TestCacheFillsRefillsAndRemovesItsImage(t *testing.T) {
	t.Parallel()
	eachOwnedFill(t, func(t *testing.T, server cacheServer, fill string) {
		source, digest := mirrorGzip(t, emptyCache(t), "/plain.qcow2.gz", "first")
		w := server.workspace(t, cacheBlock("os", source+"?signature=hush", fill, cachedLayout, text("sha256", digest))+
			block(`resource "terraform_data" "host"`, "triggers_replace = ironic_image_cache.os.instance_info"))
		w.Env = append(w.Env, "TF_LOG_PROVIDER=INFO")
		log := apply(w)
		mentions(t, log, "filling the cache")
		omits(t, "the log", log, "hush", cacheServerToken)
		holds(t, cacheState(w), fields{
			"checksum": cacheDigest("first"), "size_bytes": "512", "checksum_url": server.URL + cachedOSPath + ".sha256sum",
		})
		id := cacheState(w).Text("id")
		plansNothing(t, w)

		for damage, do := range map[string]func(string) error{
			"removed": os.Remove,
			"altered": func(file string) error { return os.WriteFile(file, []byte("other"), 0o600) },
		} {
			if err := do(server.dir + cachedOSPath); err != nil {
				t.Fatal(err)
			}
			reportedApply(w, w.Read("main.tf")).shows(t, cacheUpdate)
			equal(t, "images once "+damage, cachedImages(t, server.dir), fields{"cached-plain.qcow2": "first"})
		}
		equal(t, "id", cacheState(w).Text("id"), id)

		if err := os.WriteFile(filepath.Join(server.dir, "images", "plain.qcow2", "notes"), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		w.Run("destroy", "-auto-approve")
		equal(t, "files", cachedImages(t, server.dir), fields{"notes": "mine"})
	})
}

func TestCacheKeepsAnImageThatAnotherResourceUses(t *testing.T) {
	t.Parallel()
	eachOwnedFill(t, func(t *testing.T, server cacheServer, fill string) {
		source, _ := mirrorGzip(t, emptyCache(t), "/plain.qcow2.gz", "shared")
		w := server.workspace(t, cacheBlock("os", source, fill)+cacheBlock("twin", source, fill))
		apply(w)
		w.Write("main.tf", cacheBlock("os", source, fill))
		apply(w)
		equal(t, "images", cachedImages(t, server.dir), fields{"plain.qcow2": "shared"})
		w.Run("destroy", "-auto-approve")
		equal(t, "images", cachedImages(t, server.dir), nil)
	})
}

func TestCacheUpdatesInPlace(t *testing.T) {
	t.Parallel()
	server, mirror, other := startCacheServer(t), emptyCache(t), t.TempDir()
	source, first := mirrorGzip(t, mirror, "/plain.qcow2.gz", "first")
	next, _ := mirrorGzip(t, mirror, "/next.qcow2.gz", "next")
	moved, movedDigest := mirrorGzip(t, mirror, "/moved/next.qcow2.gz", "next")
	const compressed = `layout = "compressed"`
	w := server.workspace(t, cacheBlock("os", source, onServer, cachedLayout, text("sha256", first)))
	apply(w)
	update := func(what string, want fields, source string, arguments ...string) {
		t.Helper()
		reportedApply(w, cacheBlock("os", source, arguments...)).shows(t, cacheUpdate)
		equal(t, "images after "+what, cachedImages(t, server.dir), want)
	}

	w.Write("main.tf", cacheBlock("os", next, onServer, text("uncompressed_sha256", cacheDigest("wrong"))))
	mentions(t, applyFails(t, w), cacheDigest("wrong"), cacheDigest("next"))
	equal(t, "images after a failure", cachedImages(t, server.dir), fields{"cached-plain.qcow2": "first"})

	_, digest := mirrorGzip(t, mirror, "/plain.qcow2.gz", "second")
	update("a new digest", fields{"cached-plain.qcow2": "second"}, source, onServer, cachedLayout, text("sha256", digest))
	update("a new source", fields{"cached-next.qcow2": "next"}, next, onServer, cachedLayout)
	update("a new mirror", fields{"cached-next.qcow2": "next"}, moved, onServer, cachedLayout, text("sha256", movedDigest))
	held := fields{"next.qcow2": "next"}
	update("a new layout", held, moved, onServer, compressed)
	update("a new fill of the same files", held, moved, `fill = "directory"`, text("directory", server.dir+"/"), compressed)
	update("a new directory", nil, moved, `fill = "directory"`, text("directory", other), compressed)
	equal(t, "images in the new directory", cachedImages(t, other), held)
	update("a new fill", held, moved, onServer, compressed)
	equal(t, "images in the old directory", cachedImages(t, other), nil)
	update("a handover", held, moved, `fill = "external"`, compressed)
	plansNothing(t, w)
}

func TestCacheOnlyWarnsOnceItsServerIsGone(t *testing.T) {
	t.Parallel()
	server := startCacheServer(t)
	source, _ := mirrorGzip(t, emptyCache(t), "/plain.qcow2.gz", "first")
	w := server.workspace(t, cacheBlock("os", source+"?signature=old", `fill = "server"`))
	apply(w)

	w.Env = []string{"IRONIC_CACHE_TOKEN=another-token-0123456789"}
	mentions(t, w.Run("plan", "-detailed-exitcode"), "Unable to check image cache", "token")

	server.Close()
	w.Env = nil
	mentions(t, w.Run("plan", "-detailed-exitcode"), "Unable to reach image cache")
	w.Write("main.tf", cacheBlock("os", source+"?signature=new", `fill = "server"`))
	mentions(t, apply(w), "1 changed")
	mentions(t, w.Run("destroy", "-auto-approve"), "only removed from state", "1 destroyed")
}

func TestCacheRemovesTheImageOfAnInterruptedCreate(t *testing.T) {
	t.Parallel()
	asked, interrupted := make(chan struct{}, 1), make(chan struct{})
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		select {
		case <-interrupted:
		case <-t.Context().Done():
		}
		_, _ = w.Write([]byte(disk("late")))
	}))
	t.Cleanup(mirror.Close)
	server := startCacheServer(t)
	w := server.workspace(t, cacheBlock("os", mirror.URL+"/plain.qcow2", `fill = "server"`))

	terraform, ended := w.Command("apply", "-auto-approve"), make(chan error)
	if err := terraform.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { ended <- terraform.Wait() }()
	select {
	case err := <-ended:
		t.Fatalf("apply ended before the download: %v", err)
	case <-asked:
	}
	if err := terraform.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	<-ended
	close(interrupted)

	mentions(t, apply(w), "1 added")
	equal(t, "images", cachedImages(t, server.dir), fields{"plain.qcow2": "late"})
	w.Run("destroy", "-auto-approve")
	equal(t, "images", cachedImages(t, server.dir), nil)
}

func TestCacheTakesOverFromStateWithoutAnID(t *testing.T) {
	t.Parallel()
	server, dir := startCacheServer(t), t.TempDir()
	source, _ := mirrorGzip(t, emptyCache(t), "/plain.qcow2.gz", "first")
	if _, err := (imagecache.Store{Dir: server.dir}).Fill(t.Context(),
		imagecache.Request{SourceURL: source, Layout: "cached", User: "downloader"}, func(imagecache.Progress) {}); err != nil {
		t.Fatal(err)
	}
	w := server.workspace(t, cacheBlock("os", source, `fill = "external"`))
	apply(w)
	w.Write("terraform.tfstate", regexp.MustCompile(`"(id|directory|max_size_bytes)": [^,]*,`).ReplaceAllString(w.Read("terraform.tfstate"), ""))
	equal(t, "id", cacheState(w).Text("id"), "")
	plansNothing(t, w)

	reportedApply(w, cacheBlock("os", source, `fill = "directory"`, text("directory", dir))).shows(t, cacheUpdate)
	holds(t, cacheState(w), fields{"checksum_algorithm": "md5", "checksum": fmt.Sprintf("%x", md5.Sum([]byte(disk("first"))))}) //nolint:gosec // See the import.
	w.Run("destroy", "-auto-approve")
	equal(t, "our images", cachedImages(t, dir), nil)
	equal(t, "the downloader's images", cachedImages(t, server.dir), fields{"cached-plain.qcow2": "first"})
}

func TestCacheTrustsAMirrorByCACertAndLimitsTheSize(t *testing.T) {
	t.Parallel()
	mirror := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(disk("os")))
	}))
	t.Cleanup(mirror.Close)
	config := func(tls string, limit int) string {
		return block(`provider "ironic"`, `bootstrap_provisioning_ip = "127.0.0.1"`, tls) + cacheBlock("os", mirror.URL+"/plain.qcow2",
			`fill = "directory"`, `directory = "web"`, fmt.Sprint("max_size_bytes = ", limit), `timeouts { create = "20s" }`)
	}
	w := workspace(t, config("insecure = true", 512))
	mentions(t, applyFails(t, w), "certificate")

	trusted := text("ca_cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: mirror.Certificate().Raw})))
	w.Write("main.tf", config(trusted, 511))
	mentions(t, applyFails(t, w), "limit of 511 bytes")
	w.Write("main.tf", config(trusted, 512))
	apply(w)
	equal(t, "images", cachedImages(t, filepath.Join(w.Dir, "web")), fields{"plain.qcow2": "os"})
}

func TestCacheRefusesBadCombinationsAtPlanTime(t *testing.T) {
	t.Parallel()
	for arguments, says := range map[string]string{
		`fill = "directory"`:                        "needs directory",
		`directory = "web"`:                         `only to fill = "directory"`,
		"fill = \"server\"\nmax_size_bytes = 1":     `only to fill = "directory"`,
		"fill = \"directory\"\ndirectory = \"~/w\"": "pathexpand",
		`fill = "server"`:                           "IRONIC_CACHE_TOKEN",
		`fill = "magic"`:                            "external, directory, server",
	} {
		w := workspace(t, "")
		w.Env = append(w.Env, "IRONIC_CACHE_TOKEN=")
		mentions(t, refusedPlan(t, w, block(`provider "ironic"`, `bootstrap_provisioning_ip = "127.0.0.1"`)+cacheBlock("os", sourceURL, arguments)), says)
	}
}

func (s *cacheServer) addAgent(t *testing.T) {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(s.dir, "images"), 0o750); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{testbed.KernelPath, testbed.RamdiskPath} {
		if err := os.WriteFile(s.dir+file, []byte("agent"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// streamJSON puts an image for each platform on the mirror, and returns their metadata as Windows would save it.
func streamJSON(t *testing.T, mirror *testbed.Images, platforms ...string) string {
	t.Helper()
	var artifacts []string
	for _, platform := range platforms {
		url, digest := mirrorGzip(t, mirror, "/"+platform+".qcow2.gz", platform)
		artifacts = append(artifacts, fmt.Sprintf(`%q: {"formats": {"qcow2.gz": {"disk": {"location": %q, "sha256": %q, "uncompressed-sha256": %q}}}}`,
			platform, url, digest, cacheDigest(platform)))
	}
	return "\ufeff" + `{"architectures": {"x86_64": {"artifacts": {` + strings.Join(artifacts, ",\r\n") + "}}}}"
}

func TestStreamExampleDeploysMasters(t *testing.T) {
	t.Parallel()
	ironic, server, mirror := testbed.New(t), startCacheServer(t), emptyCache(t)
	w := testbed.NewWorkspace(t)
	w.RequireVersion("1.8.0", "provider functions")
	w.CopyFrom(filepath.Join(testbed.Root(), "examples", "stream"))
	server.addAgent(t)
	w.Write("stream.json", streamJSON(t, mirror, "qemu", "openstack"))
	names, masters := []string{ironic.Name("master-0"), ironic.Name("master-1")}, ""
	for n, name := range names {
		masters += fmt.Sprintf("%q = { bmc = \"ipmi://127.0.0.1\", mac = %q }\n", name, ironic.MAC(uint8(n)))
	}
	w.Write("terraform.tfvars", strings.Join([]string{
		`stream_file = "stream.json"`, `bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = " + server.port,
		text("ironic_url", ironic.URL), `bmc_password = "secret"`, `ignition = "{}"`, "masters = {\n" + masters + "}",
	}, "\n"))
	w.Write("hardware_override.tf", block(`resource "ironic_node" "master"`, "bmc = null", fakeHardware))
	w.Env = append(w.Env, "IRONIC_CACHE_TOKEN="+cacheServerToken)
	apply(w)

	folders, _ := filepath.Glob(server.dir + "/images/openstack.qcow2-*")
	image := server.URL + strings.TrimPrefix(strings.Join(folders, " "), server.dir) + "/openstack.qcow2"
	for _, name := range names {
		holds(t, ironic.Node(name), fields{
			"provision_state": "active", "instance_info.image_source": image, "instance_info.image_checksum": image + ".sha256sum",
		})
	}
	equal(t, "images for hosts", cachedImages(t, server.dir), fields{"openstack.qcow2": "openstack"})
	content, err := os.ReadFile(w.Run("output", "-raw", "bootstrap_vm_disk"))
	if err != nil || string(content) != disk("qemu") {
		t.Errorf("the VM's disk holds %q: %v", content, err)
	}
	plansNothing(t, w)
}

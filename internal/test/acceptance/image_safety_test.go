package acceptance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

var (
	imageUpgrade = map[string]string{"ironic_image_cache.os": "update", "ironic_deployment.host": "update"}
	firstDeploy  = []string{"manage", "provide", "active"}
)

// from is the shortest configuration, which names no fill and no layout.
func (h cachedHost) from(url string, more ...string) string {
	return h.config(append(more, text("source_url", url)), fromCache)
}

func (h cachedHost) imageFile() string {
	return h.server.dir + strings.TrimPrefix(h.ironic.Node(h.name).Text("instance_info", "image_source"), h.server.URL)
}

func (h cachedHost) runs(t *testing.T, system string, rebuilds ...string) {
	t.Helper()
	equal(t, "the host's image", diskLabel(readFile(t, h.imageFile())), system)
	receivedVerbs(t, h.ironic, h.name, append(firstDeploy, rebuilds...)...)
}

func (h cachedHost) cache(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), append([]string{"cache", args[0], "--dir", h.server.dir}, args[1:]...)...)
	cmd.Env = append(os.Environ(), "IRONIC_ENDPOINT="+h.ironic.URL)
	out, err := cmd.CombinedOutput()
	return fmt.Sprintf("%s\nfailed: %t", out, err != nil)
}

func TestImageOfTheSameNameIsAnUpgradeByDefault(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(disk(r.URL.Path + r.URL.Query().Get("job"))))
	}))
	t.Cleanup(mirror.Close)
	reportedApply(h.w, h.from(mirror.URL+"/9.6/x86_64/os.img"))
	holds(t, h.ironic.Node(h.name), fields{"instance_info.image_disk_format": "raw"})

	reportedApply(h.w, h.from(mirror.URL+"/9.7/x86_64/os.img?job=a")).shows(t, imageUpgrade, wipeWarning(h.name, "rebuilt"))
	reportedApply(h.w, h.from(mirror.URL+"/9.7/x86_64/os.img?job=b")).shows(t, imageUpgrade, wipeWarning(h.name, "rebuilt"))
	reportedApply(h.w, h.from(mirror.URL+"/9.7/x86_64/os.img?job=b&X-Amz-Signature=new")).shows(t, cacheUpdate)
	h.runs(t, "/9.7/x86_64/os.imgb", "rebuild", "rebuild")

	// The defaults were fixed at create, so a run without the token moves nothing.
	h.w.Env = nil
	plansNothing(t, h.w)
}

func TestImageOfAStoredResourceKeepsItsPathUntilItsNextSource(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	v1, _ := release(h.mirror, "v1")
	v2, _ := release(h.mirror, "v2")
	reportedApply(h.w, h.from(v1, onServer, `layout = "cached"`))
	reportedPlan(h.w, h.from(v1)).shows(t, map[string]string{})
	reportedPlan(h.w, h.from(v1, text("sha256", cacheDigest("v1")))).shows(t, cacheUpdate)
	reportedApply(h.w, h.from(v2)).shows(t, imageUpgrade, wipeWarning(h.name, "rebuilt"))
	h.runs(t, "v2", "rebuild")

	// An earlier release stored this for a source with a parameter that it did not count.
	h.w.Write("terraform.tfstate", strings.ReplaceAll(h.w.Read("terraform.tfstate"), `"`+v2+`"`, `"`+v2+`?job=amd64"`))
	reportedPlan(h.w, h.from(v2+"?job=amd64")).shows(t, map[string]string{})
	reportedApply(h.w, h.from(v2+"?job=amd64&sig=new")).shows(t, cacheUpdate)
	reportedPlan(h.w, h.from(v2+"?job=arm64")).shows(t, imageUpgrade, wipeWarning(h.name, "rebuilt"))
}

func TestImageUnderAnExternalFillIsTheOneAskedFor(t *testing.T) {
	t.Parallel()
	images := emptyCache(t)
	images.AddImage("/images/os.img/cached-os.img", disk("9.6"))
	w := workspace(t, "")
	w.Write("provider.tf", providerBlock(testbed.New(t), bootstrapHost(images)))
	const source = "http://127.0.0.1/9.6/x86_64/os.img"

	w.Write("main.tf", cacheBlock("os", source, text("sha256", cacheDigest("9.7"))))
	mentions(t, applyFails(t, w), cacheDigest("9.6"), "not the expected")
	mentions(t, reportedPlan(w, cacheBlock("os", source+".gz", text("sha256", cacheDigest("9.7")))).warnings, "cannot check sha256")
	omits(t, "the warnings", reportedApply(w, cacheBlock("os", source, text("sha256", cacheDigest("9.6")))).warnings, "not checked")
	holds(t, cacheState(w), fields{"fill": "external", "layout": "cached"})

	mentions(t, refusedPlan(t, w, cacheBlock("os", strings.Replace(source, "9.6", "9.7", 1))), "Hosts would keep the old image", "--layout versioned")
	reportedPlan(w, cacheBlock("os", strings.Replace(source, "127.0.0.1", "127.0.0.2", 1))).shows(t, cacheUpdate)
}

func TestImageWithAStaleChecksumOrAnotherFormatTouchesNoHost(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	own := func(file, checksum string, more ...string) string {
		return availableNodeBlock(h.name) + deploymentBlock(block("instance_info =", append(more, text("image_source", h.mirror.URL+file), text("image_checksum", checksum))...))
	}
	one, two := h.mirror.AddImage("/one.img", disk("one")), h.mirror.AddImage("/two.img", disk("two"))
	reportedApply(h.w, own("/one.img", one))
	reportedPlan(h.w, own("/one.img", one, `image_disk_format = "raw"`)).shows(t, deploymentPlans("update"))

	h.mirror.Add("/two.img.stale", one)
	for _, stale := range []string{one, h.mirror.URL + "/one.img.md5sum", h.mirror.URL + "/two.img.stale"} {
		h.w.Write("main.tf", own("/two.img", stale))
		mentions(t, applyFails(t, h.w), "was left as it is", two, "not the expected "+one)
	}
	partition := string(append(make([]byte, 1080), "\x53\xef"...))
	for want, content := range map[string]string{"qemu-img convert -f vmdk": "KDMV\x01", "is a gzip archive": "\x1f\x8b\x08\x00", `image_type = "partition"`: partition} {
		mentions(t, refusedPlan(t, h.w, own("/bad.img", h.mirror.AddImage("/bad.img", content))), "keeps running", want)
	}
	reportedPlan(h.w, own("/bad.img", h.mirror.AddImage("/bad.img", partition), `image_type = "partition"`, "root_gb = 4"))
	receivedVerbs(t, h.ironic, h.name, firstDeploy...)

	h.w.Write("provider.tf", providerBlock(h.ironic, "wait_for_images = false"))
	mentions(t, reportedPlan(h.w, own("/two.img", one)).warnings, "checksum is not checked beforehand")
}

func TestImageThatDoesNotFitTheAgentsMemoryGoesThroughTheConductor(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	qcow2 := "QFI\xfb\x00\x00\x00\x02" + strings.Repeat("\x00", 15) + "\x10" + strings.Repeat("\x00", 2<<20)
	deploy := func(file, content string, want fields) {
		t.Helper()
		h.mirror.AddImage(file, content)
		reportedApply(h.w, nodeBlock(h.name, fakeHardware, "available = true", "properties = { memory_mb = 16 }")+
			deploymentBlock(block("instance_info =", text("image_source", h.mirror.URL+file), text("image_checksum", h.mirror.URL+file+".md5sum"))))
		holds(t, h.ironic.Node(h.name), want)
	}
	deploy("/large.qcow2", qcow2, fields{"instance_info.image_download_source": "local"})
	plansNothing(t, h.w)
	deploy("/os.img", disk("raw"), fields{"instance_info.image_download_source": "", "instance_info.image_disk_format": "raw"})
	deploy("/small.qcow2", qcow2[:1000], fields{"instance_info.image_download_source": "", "instance_info.image_disk_format": ""})
}

func TestImageOfARunningHostOutlivesItsMirrorAndItsResource(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	url, list := release(h.mirror, "v1")
	reportedApply(h.w, h.from(url, list))
	path := strings.TrimPrefix(h.imageFile(), h.server.dir)

	// The cache is lost, and a refresh has emptied state's checksum, by the time that the vendor changes the file.
	must(t, os.RemoveAll(h.server.dir))
	h.w.Run("apply", "-refresh-only", "-auto-approve")
	h.mirror.Add("/v1/os.raw", disk("respun"))
	h.w.Write("main.tf", h.from(url))
	mentions(t, applyFails(t, h.w), "has changed", cacheDigest("v1"))
	release(h.mirror, "v1")
	apply(h.w)

	h.mirror.Clear()
	h.w.Run("apply", "-auto-approve", "-replace=ironic_image_cache.os")
	h.runs(t, "v1")

	info := h.ironic.Node(h.name).Object("instance_info")
	h.w.Write("main.tf", availableNodeBlock(h.name)+
		deploymentBlock(block("instance_info =", text("image_source", info.Text("image_source")), text("image_checksum", info.Text("image_checksum")))))
	mentions(t, apply(h.w), path+" stays, because a host was deployed from it")
	mentions(t, h.cache(t, "list"), "PATH SIZE HOSTS USERS", path+" 512 B "+h.name+" -")
	mentions(t, h.cache(t, "prune", "--yes"), "nothing to remove")
	mentions(t, h.cache(t, "prune", "--yes", path), "hosts were deployed from it: "+h.name, "failed: true")

	h.w.Run("destroy", "-auto-approve")
	fetched := filepath.Join(t.TempDir(), "fetched.raw")
	must(t, os.WriteFile(fetched, []byte(disk("fetched")), 0o600))
	h.cache(t, "fetch", "--source-file", fetched)
	mentions(t, h.cache(t, "prune"), path, "add --yes")
	equal(t, "versions", cachedVersions(t, h.server.dir), []string{"fetched", "v1"})
	mentions(t, h.cache(t, "prune", "--yes"), "Removed 1 of 1", "failed: false")
	equal(t, "versions", cachedVersions(t, h.server.dir), []string{"fetched"})
	mentions(t, h.cache(t, "prune", "--yes", "/images/fetched.raw/cached-fetched.raw"), "Removed 1 of 1")
}

func TestImageStaysWhileIronicCannotBeAsked(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	url, _ := release(h.mirror, "v1")
	w := h.server.workspace(t, cacheBlock("os", url))
	// The cache's own server stands in for an Ironic that does not answer as one.
	w.Write("provider.tf", block(`provider "ironic"`, `bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = "+h.server.port, text("url", h.server.URL)))
	apply(w)
	mentions(t, w.Run("destroy", "-auto-approve"), "Ironic cannot be asked")
	mentions(t, h.cache(t, "list", "--url", h.server.URL), "512 B unknown", "failed: false")
	mentions(t, h.cache(t, "prune", "--yes", "--url", h.server.URL), "nothing was removed", "failed: true")
	equal(t, "versions", cachedVersions(t, h.server.dir), []string{"v1"})
}

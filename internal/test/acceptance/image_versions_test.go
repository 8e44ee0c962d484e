package acceptance_test

import (
	"crypto/sha512"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	versioned  = `layout = "versioned"`
	fromCache  = "instance_info = ironic_image_cache.os.instance_info"
	onServer   = `fill = "server"`
	newURL     = "gets a new URL"
	keepsImage = "Deployed hosts keep the old image"
)

// release publishes a version as a vendor does, and returns its URL and the argument for its list.
func release(mirror *testbed.Images, version string) (url, list string) {
	mirror.Add("/"+version+"/os.raw", disk(version))
	mirror.Add("/"+version+"/SHA512SUMS", fmt.Sprintf("%x  os.raw\n", sha512.Sum512([]byte(disk(version)))))
	return mirror.URL + "/" + version + "/os.raw", text("source_checksum_url", mirror.URL+"/"+version+"/SHA512SUMS")
}

// cachedVersions returns the label of each image in a versioned cache.
func cachedVersions(t *testing.T, dir string) []string {
	t.Helper()
	contents := map[string]bool{}
	files, _ := filepath.Glob(dir + "/images/*/*.raw")
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		contents[diskLabel(string(content))] = true
	}
	return slices.Sorted(maps.Keys(contents))
}

// cachedHost is a host that is deployed from "cache serve".
type cachedHost struct {
	ironic *testbed.Ironic
	mirror *testbed.Images
	server cacheServer
	w      *testbed.Workspace
	name   string
}

func newCachedHost(t *testing.T) cachedHost {
	t.Helper()
	h := cachedHost{ironic: testbed.New(t), mirror: emptyCache(t), server: startCacheServer(t), w: workspace(t, "")}
	h.name, h.w.Env = h.ironic.Name("host"), append(h.w.Env, "IRONIC_CACHE_TOKEN="+cacheServerToken)
	h.w.Write("provider.tf", providerBlock(h.ironic))
	return h
}

func (h cachedHost) config(cache []string, deployment ...string) string {
	cache = append(cache, `bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = "+h.server.port)
	return block(`resource "ironic_image_cache" "os"`, cache...) + availableNodeBlock(h.name) + deploymentBlock(deployment...)
}

func TestVersionedCacheUpgradesAndGoesBack(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	at := func(version, onChange string) string {
		url, list := release(h.mirror, version)
		return h.config([]string{text("source_url", url), list, versioned}, fromCache, text("on_change", onChange))
	}
	upgrade := map[string]string{"ironic_image_cache.os": "update", "ironic_deployment.host": "update"}
	h.w.Write("main.tf", at("v1", "reimage"))
	apply(h.w)
	first := h.ironic.Node(h.name).Text("instance_info", "image_source")

	h.mirror.Add("/v1/SHA512SUMS", "changed by the vendor")
	plansNothing(t, h.w)

	broken := at("v2", "reimage")
	h.mirror.Add("/v2/SHA512SUMS", fmt.Sprintf("%x  other.raw\n", sha512.Sum512(nil)))
	mentions(t, refusedPlan(t, h.w, broken), "keeps running", "/v2/SHA512SUMS", "os.raw")

	reportedApply(h.w, at("v2", "reimage")).shows(t, upgrade, wipeWarning(h.name, "reimaged"))
	equal(t, "versions after the upgrade", cachedVersions(t, h.server.dir), []string{"v1", "v2"})

	back := at("v1", "reimage")
	h.mirror.Clear()
	reportedApply(h.w, back).shows(t, upgrade, wipeWarning(h.name, "reimaged"))
	equal(t, "the image after going back", h.ironic.Node(h.name).Text("instance_info", "image_source"), first)

	for _, version := range []string{"v3", "v4", "v5"} {
		reportedApply(h.w, at(version, "ignore"))
	}
	equal(t, "versions while the host stays behind", cachedVersions(t, h.server.dir), []string{"v1", "v4", "v5"})
	plansNothing(t, h.w)
	h.w.Run("destroy", "-auto-approve")
	equal(t, "versions after destroy", cachedVersions(t, h.server.dir), nil)
}

func TestOlderLayoutsSayWhatTheyCannotDo(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	v1, _ := release(h.mirror, "v1")
	v2, _ := release(h.mirror, "v2")
	config := func(url string, more ...string) string {
		return h.from(url, append(more, cachedLayout)...)
	}
	h.w.Write("main.tf", config(v1))
	apply(h.w)

	mentions(t, refusedPlan(t, h.w, config(v2)), `layout = "versioned"`)
	mentions(t, refusedPlan(t, h.w, config(v2, text("uncompressed_sha256", cacheDigest("v2")))), `layout = "versioned"`)
	mentions(t, reportedPlan(h.w, h.from(v1, versioned)).warnings, newURL, "written again even if the content is the same")
	omits(t, "the warnings for the image's own digest", reportedPlan(h.w, config(v1, text("sha256", cacheDigest("v1")))).warnings, keepsImage, newURL)

	h.mirror.Add("/v1/os.raw", disk("respun"))
	h.w.Write("main.tf", config(v1, text("sha256", cacheDigest("respun"))))
	mentions(t, applyFails(t, h.w), "has changed", versioned)
	reportedApply(h.w, config(v1, text("sha256", cacheDigest("v1"))))
	mentions(t, refusedPlan(t, h.w, config(v1, text("sha256", cacheDigest("respun")))), "hosts may have been deployed from", "Remove layout")
}

func TestCacheTakesAFileThatTheUserBuilt(t *testing.T) {
	t.Parallel()
	eachOwnedFill(t, func(t *testing.T, server cacheServer, fill string) {
		config := func(file string) string {
			return block(`resource "ironic_image_cache" "os"`, text("source_file", file), fill)
		}
		w := server.workspace(t, "")
		mentions(t, refusedPlan(t, w, config("os.raw")), "os.raw", "no such file")
		w.Write("os.raw", disk("first"))
		reportedApply(w, config("os.raw"))
		holds(t, cacheState(w), fields{"checksum": cacheDigest("first"), "source_file_sha256": cacheDigest("first")})
		url := cacheState(w).Text("image_url")
		plansNothing(t, w)

		reportedApply(w, config(filepath.Join(w.Dir, "os.raw"))).shows(t, cacheUpdate)
		equal(t, "the URL under another path", cacheState(w).Text("image_url"), url)

		w.Write("os.raw", disk("second"))
		reportedPlan(w, config("os.raw")).shows(t, cacheUpdate)
		w.Write("os.raw", disk("third"))
		mentions(t, fails(t, w, "apply", "saved"), "source_file_sha256")
		omits(t, "the warnings for a rebuilt file", reportedApply(w, config("os.raw")).warnings, keepsImage, newURL)
		equal(t, "versions", cachedVersions(t, server.dir), []string{"first", "third"})

		if err := os.Remove(filepath.Join(w.Dir, "os.raw")); err != nil {
			t.Fatal(err)
		}
		mentions(t, w.Run("plan", "-detailed-exitcode"), "Image file is missing")
		w.Run("destroy", "-auto-approve")
		equal(t, "versions after destroy", cachedVersions(t, server.dir), nil)
	})
}

func TestAnUnknownDigestThatProvesUnchangedTouchesNoHost(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	url, _ := release(h.mirror, "v1")
	config := func(generation int) string {
		return block(`resource "terraform_data" "digest"`, text("input", cacheDigest("v1")), fmt.Sprint("triggers_replace = ", generation)) +
			h.config([]string{text("source_url", url), "sha256 = terraform_data.digest.output", versioned}, fromCache)
	}
	reportedApply(h.w, config(1))
	reportedApply(h.w, config(2))
	receivedVerbs(t, h.ironic, h.name, "manage", "provide", "active")
	plansNothing(t, h.w)
}

func TestAnISOIsBootedLiveOrWarnedOf(t *testing.T) {
	t.Parallel()
	const warning = "An ISO is given as a disk image"
	h := newCachedHost(t)
	iso := string(append(make([]byte, 32769), "CD001"...))
	h.mirror.Add("/live.iso", iso)
	h.mirror.Add("/download", iso)
	named, unnamed := []string{text("source_url", h.mirror.URL+"/live.iso")}, []string{text("source_url", h.mirror.URL+"/download")}
	mentions(t, reportedPlan(h.w, h.config(named, fromCache)).warnings, warning, "boot_iso")

	live := h.config(unnamed, "instance_info = { boot_iso = ironic_image_cache.os.image_url }")
	omits(t, "the plan", reportedApply(h.w, live).warnings, warning)
	mentions(t, h.ironic.Node(h.name).Text("instance_info", "boot_iso"), h.server.URL+"/images/download-")
	plansNothing(t, h.w)
	mentions(t, reportedPlan(h.w, h.config(unnamed, fromCache)).warnings, warning)
}

func TestCacheRefusesBadSourcesAtPlanTime(t *testing.T) {
	t.Parallel()
	const url = `source_url = "http://127.0.0.1/os.raw"`
	w := startCacheServer(t).workspace(t, "")
	for want, arguments := range map[string][]string{
		"exactly one of source_url":                 {onServer},
		"exactly one of":                            {onServer, url, `source_file = "os.raw"`},
		"source_file needs fill":                    {`fill = "external"`, `source_file = "os.raw"`},
		"source_checksum_url needs fill":            {`fill = "external"`, url, `source_checksum_url = "http://127.0.0.1/SUMS"`},
		"must start with http":                      {onServer, url, `source_checksum_url = "SHA512SUMS"`},
		"128 hex digits, not 64":                    {onServer, url, text("sha512", cacheDigest(""))},
		"is a URL":                                  {onServer, `source_file = "http://127.0.0.1/os.raw"`},
		"pathexpand":                                {onServer, `source_file = "~/os.raw"`},
		"cached, compressed, versioned or firmware": {onServer, url, `layout = "versions"`},
	} {
		mentions(t, refusedPlan(t, w, block(`resource "ironic_image_cache" "os"`, arguments...)), want)
	}
}

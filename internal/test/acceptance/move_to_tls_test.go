//go:build unix

package acceptance_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestMoveToTLSKeepsTheCachesImagesAndRebuildsOverHTTPS(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	addAgent(t, h.server.dir)
	secure, plainEnv := startSecureCache(t, h.server.dir), h.w.Env
	use := func(port string, env []string) {
		h.w.Write("provider.tf", providerBlock(h.ironic, cacheAt(port)))
		h.w.Env = env
	}
	config := func(version, userData string) string {
		return cacheBlock("os", h.mirror.URL+"/"+version+"/os.raw") + availableNodeBlock(h.name) + deploymentBlock(text("user_data", userData),
			"instance_info = { image_source = ironic_image_cache.os.image_url, image_checksum = ironic_image_cache.os.checksum }")
	}
	use(h.server.port, plainEnv)
	for _, version := range []string{"v1", "v2"} {
		release(h.mirror, version)
		reportedApply(h.w, config(version, "one"))
	}
	h.mirror.Clear()
	h.server.Close()

	use(secure.port, secure.env())
	omits(t, "the plan's warnings", movesNoHost(t, h.w), "image", "Node ")
	receivedVerbs(t, h.ironic, h.name, "manage", "provide", "active", "rebuild")
	equal(t, "images", cachedVersions(t, h.server.dir), []string{"v1", "v2"})
	files, err := imagecache.Store{Dir: h.server.dir}.List()
	must(t, err)
	for _, file := range slices.DeleteFunc(files, imagecache.Item.IsAgent) {
		equal(t, "users of "+file.Path, len(file.Users), 1)
	}

	reportedApply(h.w, config("v2", "two"))
	receivedVerbs(t, h.ironic, h.name, "manage", "provide", "active", "rebuild", "rebuild")
	mentions(t, h.ironic.Node(h.name).Text("instance_info", "image_source"), secure.url()+"/images/")
	holds(t, h.ironic.Node(h.name), fields{"driver_info.deploy_kernel": secure.url() + bootimage.KernelPath})
	h.w.Run("destroy", "-auto-approve")
	equal(t, "images after a destroy", cachedVersions(t, h.server.dir), nil)
}

func TestMoveToTLSSendsNoTokenToTheURLInState(t *testing.T) {
	t.Parallel()
	h := newCachedHost(t)
	secure := startSecureCache(t, h.server.dir)
	source, _ := release(h.mirror, "v1")
	h.w.Write("provider.tf", providerBlock(h.ironic, cacheAt(h.server.port)))
	reportedApply(h.w, cacheBlock("os", source))
	h.server.Close()

	h.w.Write("provider.tf", providerBlock(h.ironic, cacheAt(secure.port)))
	h.w.Env = secure.env()
	omits(t, "the destroy", h.w.Run("destroy", "-auto-approve"), "Unable to", "left in the cache")
	equal(t, "images", cachedVersions(t, h.server.dir), nil)
}

// onDefaultPorts is a host whose every URL has the port 80 or 443. Nothing asks those ports: the provider fills a
// directory and does not look at what is served, and the tests' hardware fetches nothing.
type onDefaultPorts struct {
	ironic *testbed.Ironic
	name   string
	w      *testbed.Workspace
}

func newOnDefaultPorts(t *testing.T, ironic *testbed.Ironic, scheme string, provider, node, deployment []string) onDefaultPorts {
	t.Helper()
	name := ironic.Name("host")
	source, _ := release(emptyCache(t), "v1")
	h := onDefaultPorts{ironic, name, workspace(t,
		providerBlock(ironic, append(provider, `bootstrap_provisioning_ip = "127.0.0.1"`, "wait_for_images = false")...)+
			cacheBlock("os", source, `fill = "directory"`, `directory = "cache"`)+
			nodeBlock(name, append(node, fakeHardware, "available = true")...)+
			deploymentBlock(append(deployment, fromCache, "metadata = { url = ironic_image_cache.os.image_url }",
				`user_data = "#cloud-config\nruncmd: [curl ${ironic_image_cache.os.checksum_url}]"`)...))}
	h.use(scheme)
	return h
}

func (h onDefaultPorts) use(scheme string) { h.w.Env = []string{"IRONIC_BOOTSTRAP_SCHEME=" + scheme} }

func (h onDefaultPorts) wasDeployedOnce(t *testing.T, scheme string) {
	t.Helper()
	receivedVerbs(t, h.ironic, h.name, "manage", "provide", "active")
	equal(t, "power requests", h.ironic.RequestsTo(http.MethodPut, "/states/power"), nil)
	holds(t, h.ironic.Node(h.name), fields{
		"driver_info.deploy_kernel": fmt.Sprintf("%s://127.0.0.1:%d%s", scheme, bootimage.Scheme(scheme).DefaultPort(), bootimage.KernelPath),
	})
	report := reportedPlan(h.w, h.w.Read("main.tf"))
	equal(t, "the next plan", report.actions, map[string]string{})
	omits(t, "its warnings", report.warnings, h.name)
}

func TestMoveToTLSAndBackTouchesNoHost(t *testing.T) {
	t.Parallel()
	for situation, move := range map[string]func(t *testing.T, h onDefaultPorts, to string){
		"with state": func(t *testing.T, h onDefaultPorts, to string) {
			apply(h.w)
			h.use(to)
			omits(t, "the plan's warnings", movesNoHost(t, h.w), "image", "Node ")
		},
		"with a lost state": func(_ *testing.T, h onDefaultPorts, to string) {
			apply(h.w)
			h.w.Run("state", "rm", "ironic_image_cache.os", "ironic_node.host", "ironic_deployment.host")
			h.use(to)
			apply(h.w)
		},
		"with an import": func(_ *testing.T, h onDefaultPorts, to string) {
			apply(h.w)
			h.w.Run("state", "rm", "ironic_image_cache.os", "ironic_node.host", "ironic_deployment.host")
			h.use(to)
			h.w.Run("import", "ironic_node.host", h.name)
			h.w.Run("import", "ironic_deployment.host", h.name)
			apply(h.w)
		},
		"with a killed run": func(t *testing.T, h onDefaultPorts, to string) {
			cutShort(t, h.ironic, h.w, "apply", syscall.SIGKILL, onVerb("active"))
			h.use(to)
			apply(h.w)
		},
		"with a plan that was saved under the other scheme": func(t *testing.T, h onDefaultPorts, to string) {
			apply(h.w)
			before := h.w.Env
			h.use(to)
			h.w.Run("plan", "-out=saved")
			h.w.Env = before
			failure, _ := h.w.Try("apply", "saved")
			mentions(t, failure, "inconsistent final plan")
			h.use(to)
			movesNoHost(t, h.w)
		},
	} {
		for from, to := range map[string]string{"http": "https", "https": "http"} {
			t.Run(to+" "+situation, func(t *testing.T) {
				t.Parallel()
				h := newOnDefaultPorts(t, testbed.New(t), from, []string{"bootstrap_http_port = 80"}, nil, []string{`on_change = "replace"`})
				move(t, h, to)
				h.wasDeployedOnce(t, to)
			})
		}
	}
}

func TestMoveToTLSFlashesNoFirmware(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	ironic.Require(87, "servicing")
	h := newOnDefaultPorts(t, ironic, "http", nil,
		[]string{"service_when_deployed = true", `firmware = [{ component = "bios", url = ironic_image_cache.os.image_url }]`}, nil)
	apply(h.w)
	verbs := ironic.Verbs(h.name)
	mentions(t, strings.Join(verbs, " "), "clean")
	for _, scheme := range []string{"https", "http"} {
		h.use(scheme)
		omits(t, "the plan's warnings", movesNoHost(t, h.w), "image", "Node ")
		receivedVerbs(t, ironic, h.name, verbs...)
	}
}

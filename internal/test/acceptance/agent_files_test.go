package acceptance_test

import (
	"crypto/tls"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestAgentFilesChooseANodesAgent(t *testing.T) {
	t.Parallel()
	const warning = "A node may get the wrong agent"
	ironic, images, w := testbed.New(t), filledCache(t), workspace(t, "")
	name := ironic.Name("host")
	config := func(agentFiles, architecture string) string {
		return providerBlock(ironic, bootstrapHost(images), text("agent_files", agentFiles)) +
			block(`resource "terraform_data" "arch"`, `input = "aarch64"`, text("triggers_replace", architecture)) +
			nodeBlock(name, fakeHardware, "properties = { cpu_arch = "+architecture+" }")
	}
	mentions(t, reportedPlan(w, config("", `"aarch64"`)).warnings, warning, name, "by_architecture")
	omits(t, "the plan for x86_64", reportedPlan(w, config("", `"x86_64"`)).warnings, warning)
	mentions(t, refusedPlan(t, w, config("by_architecture", `"../x"`)), "not an architecture")

	for _, step := range [][3]string{
		{"generic", `"aarch64"`, images.URL + bootimage.RamdiskPath},
		{"By_Architecture", `"ARM64"`, images.URL + "/images/ironic-python-agent_aarch64.initramfs"},
		{"by_architecture", `""`, images.URL + bootimage.RamdiskPath},
		{"by_architecture", "terraform_data.arch.output", images.URL + "/images/ironic-python-agent_aarch64.initramfs"},
		{"ironic", `"aarch64"`, ""},
	} {
		omits(t, "the plan", reportedApply(w, config(step[0], step[1])).warnings, warning)
		holds(t, ironic.Node(name), fields{"driver_info.deploy_ramdisk": step[2]})
	}
	plansNothing(t, w)
}

func TestBootstrapSchemeMovesEveryURLAndNoHost(t *testing.T) {
	t.Parallel()
	h, certificate := newCachedHost(t), testbed.NewCertificate(t)
	secure := httptest.NewUnstartedServer(imagecache.NewServer(t.Context(), imagecache.Store{Dir: h.server.dir}, cacheServerToken))
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{certificate.Pair}, MinVersion: tls.VersionTLS12}
	secure.StartTLS()
	t.Cleanup(secure.Close)
	_, securePort, _ := net.SplitHostPort(secure.Listener.Addr().String())
	must(t, os.Mkdir(filepath.Join(h.server.dir, "images"), 0o700))
	for _, file := range []string{bootimage.KernelPath, bootimage.RamdiskPath} {
		must(t, os.WriteFile(h.server.dir+file, []byte("agent"), 0o600))
	}
	source, _ := release(h.mirror, "v1")
	applyWith := func(arguments ...string) {
		h.w.Write("provider.tf", providerBlock(h.ironic, append(arguments, `bootstrap_provisioning_ip = "127.0.0.1"`)...))
		reportedApply(h.w, cacheBlock("os", source, cachedLayout)+availableNodeBlock(h.name)+deploymentBlock(fromCache))
	}
	applyWith("bootstrap_http_port = " + h.server.port)
	applyWith("bootstrap_http_port = "+securePort, `bootstrap_scheme = "HTTPS"`, text("ca_cert", certificate.CertPEM))

	holds(t, h.ironic.Node(h.name), fields{
		"driver_info.deploy_kernel": secure.URL + bootimage.KernelPath, "instance_info.image_source": secure.URL + "/images/os.raw/cached-os.raw",
	})
	receivedVerbs(t, h.ironic, h.name, "manage", "provide", "active")
	plansNothing(t, h.w)
}

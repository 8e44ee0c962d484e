package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	// Nothing fetches this: with fill = "external", only its file name matters.
	sourceURL = "http://localhost/pub/rhcos-49.84-openstack.x86_64.qcow2.gz"
	imagePath = "/images/rhcos-49.84-openstack.x86_64.qcow2/cached-rhcos-49.84-openstack.x86_64.qcow2"

	imageCacheBlock = `
resource "ironic_image_cache" "os" {
  source_url = "` + sourceURL + `"
}
`
	// The real Ironic can take only this hardware through its states.
	fakeHardware = `driver = "fake-hardware"
  boot_interface = "fake"`
)

func block(header string, arguments ...string) string {
	return fmt.Sprintf("\n%s {\n  %s\n}\n", header, strings.Join(arguments, "\n  "))
}

func text(name, value string) string {
	return fmt.Sprintf("%s = %q", name, value)
}

func providerBlock(ironic *testbed.Ironic, arguments ...string) string {
	return block(`provider "ironic"`, append([]string{text("url", ironic.URL)}, arguments...)...)
}

// bootstrapHost holds the provider arguments that point it at a test's web server.
func bootstrapHost(images *testbed.Images) string {
	return text("bootstrap_provisioning_ip", images.IP) + "\n  bootstrap_http_port = " + images.Port
}

// nodeBlock declares ironic_node.host.
func nodeBlock(name string, arguments ...string) string {
	return block(`resource "ironic_node" "host"`, append([]string{text("name", name)}, arguments...)...)
}

func availableNodeBlock(name string) string {
	return nodeBlock(name, fakeHardware, "available = true")
}

// deploymentBlock declares ironic_deployment.host, on ironic_node.host.
func deploymentBlock(arguments ...string) string {
	return block(`resource "ironic_deployment" "host"`, append([]string{"node_uuid = ironic_node.host.id"}, arguments...)...)
}

// ownImage serves an image at a URL that the provider did not compute, and returns its instance_info argument.
func ownImage(images *testbed.Images, file string) string {
	digest := images.AddImage("/"+file, file)
	return fmt.Sprintf("instance_info = { image_source = %q, image_checksum = %q }", images.URL+"/"+file, digest)
}

func emptyCache(t testing.TB) *testbed.Images {
	t.Helper()
	return testbed.NewImages(t, "127.0.0.1")
}

func filledCache(t testing.TB) *testbed.Images {
	t.Helper()
	images := emptyCache(t)
	images.AddAgent()
	images.AddImage(imagePath, "an operating system")
	return images
}

func workspace(t testing.TB, config string) *testbed.Workspace {
	t.Helper()
	w := testbed.NewWorkspace(t)
	w.Write("versions.tf", testbed.RequiredProviders)
	w.Write("main.tf", config)
	return w
}

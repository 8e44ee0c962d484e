package acceptance_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestEveryURLFollowsFromTheProvisioningIP(t *testing.T) {
	t.Parallel()
	spare := testbed.SpareLoopbackIP()
	for family, host := range map[string]struct{ ip, inURL string }{"IPv4": {spare, spare}, "IPv6": {"::1", "[::1]"}} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			images := testbed.NewImages(t, host.ip)
			images.AddAgent()
			images.AddImage(imagePath, "an operating system")
			var ironic *testbed.Ironic
			provider := block(`provider "ironic"`, bootstrapHost(images))
			if family == "IPv4" {
				ironic = testbed.NewBehind(t, testbed.Front{Address: host.inURL + ":6385"})
			} else {
				// IPv6 has one loopback address, whose port 6385 two runs cannot share.
				ironic = testbed.NewBehind(t, testbed.Front{Address: "[::1]:0"})
				provider = providerBlock(ironic, bootstrapHost(images))
			}
			name, origin := ironic.Name("host"), "http://"+host.inURL+":"+images.Port

			runSteps(t, resource.TestStep{
				Config: provider + imageCacheBlock + availableNodeBlock(name) +
					deploymentBlock("instance_info = ironic_image_cache.os.instance_info"),
				Check: then(func() {
					holds(t, ironic.Node(name), fields{
						"provision_state":              "active",
						"driver_info.deploy_kernel":    origin + "/images/ironic-python-agent.kernel",
						"driver_info.deploy_ramdisk":   origin + "/images/ironic-python-agent.initramfs",
						"instance_info.image_source":   origin + imagePath,
						"instance_info.image_checksum": origin + imagePath + ".md5sum",
					})
				}),
			})
		})
	}
}

func TestImageCacheKnowsItsURLsAtPlanTimeAndReadsTheCache(t *testing.T) {
	t.Parallel()
	const compressedPath = "/images/rhcos-49.84-openstack.x86_64.qcow2/rhcos-49.84-compressed.x86_64.qcow2"
	images := emptyCache(t)
	digest := images.AddImage(imagePath, "ten bytes.")
	images.AddImage(compressedPath, "packed")

	runSteps(t, resource.TestStep{
		Config: providerBlock(testbed.New(t), bootstrapHost(images)) +
			block(`resource "ironic_image_cache" "cached"`, text("source_url", sourceURL+"?sha256="+strings.Repeat("ab", 32)),
				`cluster_provisioning_ip = "127.0.0.3"`) +
			block(`resource "ironic_image_cache" "compressed"`, text("source_url", sourceURL), `layout = "compressed"`,
				`cluster_provisioning_ip = "::1"`, "cluster_http_port = 6180"),
		ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
			plancheck.ExpectKnownValue("ironic_image_cache.cached", tfjsonpath.New("instance_info"),
				knownvalue.MapExact(map[string]knownvalue.Check{
					"image_source":   knownvalue.StringExact(images.URL + imagePath),
					"image_checksum": knownvalue.StringExact(images.URL + imagePath + ".md5sum"),
				})),
		}},
		ConfigStateChecks: []statecheck.StateCheck{
			stateHas("ironic_image_cache.cached", "image_url", images.URL+imagePath),
			stateHas("ironic_image_cache.cached", "checksum_url", images.URL+imagePath+".md5sum"),
			stateHas("ironic_image_cache.cached", "cluster_image_url", "http://127.0.0.3:6181"+imagePath),
			stateHas("ironic_image_cache.cached", "checksum", digest),
			statecheck.ExpectKnownValue("ironic_image_cache.cached", tfjsonpath.New("size_bytes"), knownvalue.Int64Exact(10)),
			stateHas("ironic_image_cache.compressed", "image_url", images.URL+compressedPath),
			stateHas("ironic_image_cache.compressed", "cluster_checksum_url", "http://[::1]:6180"+compressedPath+".md5sum"),
		},
	})
}

func TestImageCacheNamesTheURLThatIsMissing(t *testing.T) {
	t.Parallel()
	images := emptyCache(t)
	images.Add(imagePath, "an image with no checksum")
	w := workspace(t, providerBlock(testbed.New(t), bootstrapHost(images))+
		block(`resource "ironic_image_cache" "os"`, text("source_url", sourceURL), `timeouts { create = "2s" }`))

	mentions(t, applyFails(t, w), images.URL+imagePath+".md5sum")
}

func TestHostDoesNotBootBeforeTheAgentIsServed(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	images.Add(testbed.KernelPath, "kernel")
	name := ironic.Name("host")
	provider := providerBlock(ironic, bootstrapHost(images))
	w := workspace(t, provider+nodeBlock(name, fakeHardware, "inspect = true", `timeouts { create = "10s" }`))

	mentions(t, applyFails(t, w), name, images.URL+testbed.RamdiskPath)
	omits(t, "the list of verbs", strings.Join(ironic.Verbs(name), " "), "inspect")

	before := images.Misses(testbed.RamdiskPath)
	w.Write("main.tf", provider+nodeBlock(name, fakeHardware, "inspect = true"))
	running := startApply(t, w)
	running.waitsUntil("it asks again for the ramdisk", func() bool { return images.Misses(testbed.RamdiskPath) > before })
	images.AddAgent()
	running.succeeds()
	receivedVerbs(t, ironic, name, "manage", "inspect")
}

func TestHostBootsWithoutWaitingForURLs(t *testing.T) {
	t.Parallel()
	for reason, ownAgent := range map[string]bool{"that are the user's own": true, "when wait_for_images is false": false} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			ironic, images := testbed.New(t), emptyCache(t)
			name, kernel := ironic.Name("host"), images.URL+testbed.KernelPath
			providerSetting, nodeSetting := "wait_for_images = false", ""
			if ownAgent {
				kernel = images.URL + "/own.kernel"
				providerSetting = ""
				nodeSetting = block("driver_info =", text("deploy_kernel", kernel), text("deploy_ramdisk", images.URL+"/own.initramfs"))
			}

			apply(workspace(t, providerBlock(ironic, bootstrapHost(images), providerSetting)+
				nodeBlock(name, fakeHardware, "inspect = true", nodeSetting)))
			holds(t, ironic.Node(name), fields{"driver_info.deploy_kernel": kernel})
			receivedVerbs(t, ironic, name, "manage", "inspect")
		})
	}
}

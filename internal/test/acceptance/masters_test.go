package acceptance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const masterIgnition = `{"ignition":{"version":"3.2.0"}}`

func masterNames(ironic *testbed.Ironic) []string {
	return []string{ironic.Name("master-0"), ironic.Name("master-1"), ironic.Name("master-2")}
}

// mastersConfig is the README's configuration, on fake hardware.
func mastersConfig(ironic *testbed.Ironic, images *testbed.Images) string {
	var masters strings.Builder
	for n, name := range masterNames(ironic) {
		fmt.Fprintf(&masters, "%q = { mac = %q, bmc = \"redfish-virtualmedia://%s:%s/redfish/v1/Systems/%d\" }\n",
			name, ironic.MAC(uint8(n)), images.IP, images.Port, n)
	}
	return providerBlock(ironic, bootstrapHost(images)) + imageCacheBlock + fmt.Sprintf(`
locals {
  masters = {
    %s
  }
}

resource "ironic_node" "master" {
  for_each = local.masters

  name = each.key
  %s
  bmc = {
    address  = each.value.bmc
    username = "admin"
    password = "bmc-secret"
  }
  ports             = [{ address = each.value.mac }]
  root_device_hints = { min_size_gigabytes = 120, rotational = false }
  inspect           = true
  available         = true
}

resource "ironic_deployment" "master" {
  for_each = local.masters

  node_uuid     = ironic_node.master[each.key].id
  instance_info = ironic_image_cache.os.instance_info
  user_data     = %q
}

output "states" {
  value = join(",", [for deployment in ironic_deployment.master : deployment.provision_state])
}
`, masters.String(), fakeHardware, masterIgnition)
}

func TestThreeMastersAreEnrolledInspectedDeployedAndDestroyed(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), filledCache(t)
	w := workspace(t, mastersConfig(ironic, images))
	mentions(t, apply(w), `states = "active,active,active"`)
	for n, name := range masterNames(ironic) {
		holds(t, ironic.Node(name), fields{
			"provision_state":                   "active",
			"driver_info.redfish_address":       "https://127.0.0.1:" + images.Port,
			"driver_info.redfish_system_id":     fmt.Sprintf("/redfish/v1/Systems/%d", n),
			"driver_info.redfish_username":      "admin",
			"driver_info.deploy_kernel":         images.URL + testbed.KernelPath,
			"driver_info.deploy_ramdisk":        images.URL + testbed.RamdiskPath,
			"instance_info.image_source":        images.URL + imagePath,
			"instance_info.image_checksum":      images.URL + imagePath + ".md5sum",
			"properties.root_device.size":       ">= 120",
			"properties.root_device.rotational": "false",
		})
		equal(t, "ports", macsOf(ironic, name), []string{ironic.MAC(uint8(n))})
		equal(t, "user data", configDrive(t, ironic, name).Text("user_data"), masterIgnition)
		receivedVerbs(t, ironic, name, "manage", "inspect", "provide", "active")
	}
	plansNothing(t, w)

	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, masterNames(ironic)...)
}

func TestNothingDeploysBeforeTheImageAndItsChecksumAreServed(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	images.AddAgent()
	masters := masterNames(ironic)
	misses := func() int { return images.Misses(imagePath) + images.Misses(imagePath+".md5sum") }
	running := startApply(t, workspace(t, mastersConfig(ironic, images)))
	holdsBack := func(missing string) {
		before := misses()
		running.waitsUntil("it asks again for "+missing, func() bool { return misses() > before })
		for _, name := range masters {
			receivedVerbs(t, ironic, name, "manage", "inspect", "provide")
		}
	}

	running.waitsUntil("the masters are available", func() bool {
		return !slices.ContainsFunc(masters, func(name string) bool {
			return !ironic.HasNode(name) || ironic.Node(name).Text("provision_state") != "available"
		})
	})
	holdsBack("the image")
	images.Add(imagePath, "an operating system")
	holdsBack("the checksum")
	images.AddImage(imagePath, "an operating system")

	running.succeeds()
	for _, name := range masters {
		holds(t, ironic.Node(name), fields{"provision_state": "active"})
	}
}

func TestEmptiedCachePlansNoChangeToAHost(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), filledCache(t)
	w := workspace(t, mastersConfig(ironic, images))
	apply(w)

	images.Clear()
	changes := w.Changes()
	delete(changes, "ironic_image_cache.os")
	equal(t, "changes to hosts", changes, nil)

	// The cache is still empty: a destroy must not wait for it.
	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, masterNames(ironic)...)
}

func TestPlanOfNewResourcesNeedsNoServer(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	ironic.Inject(testbed.Fault{Reset: true})

	equal(t, "resources to create", len(workspace(t, mastersConfig(ironic, images)).Changes()), 7)
	equal(t, "requests for the image", images.Misses(imagePath)+images.Misses(imagePath+".md5sum"), 0)
}

package acceptance_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// configDrive returns the config drive of the node's latest deploy request.
func configDrive(t testing.TB, ironic *testbed.Ironic, node string) testbed.Object {
	t.Helper()
	for _, request := range slices.Backward(ironic.VerbRequests(node)) {
		if request.Verb() == "active" {
			return testbed.ParseObject(testbed.ParseObject(request.Body).Text("configdrive"))
		}
	}
	t.Fatalf("node %s got no deploy request", node)
	return nil
}

func TestDeploymentIsReplacedForANewImageAndUndeployedOnDestroy(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	name := ironic.Name("host")
	node := providerBlock(ironic) + availableNodeBlock(name)
	drive := `user_data = "#cloud-config"
  metadata     = { hostname = "web", public_keys = { admin = "a key" } }
  network_data = { links = [{ id = "eth0", mtu = 9000 }] }`

	runSteps(t, resource.TestStep{
		Config:            node + deploymentBlock(ownImage(images, "old.qcow2"), drive),
		ConfigStateChecks: []statecheck.StateCheck{stateHas("ironic_deployment.host", "provision_state", "active")},
		Check: then(func() {
			holds(t, configDrive(t, ironic, name), fields{
				"user_data": "#cloud-config", "meta_data.hostname": "web", "meta_data.public_keys.admin": "a key",
				"network_data.links": `[{"id":"eth0","mtu":9000}]`,
			})
		}),
	}, resource.TestStep{
		Config:           node + deploymentBlock(ownImage(images, "new.qcow2"), drive, replacesOnChange),
		ConfigPlanChecks: plans("ironic_deployment.host", plancheck.ResourceActionDestroyBeforeCreate),
		Check: then(func() {
			holds(t, ironic.Node(name), fields{"provision_state": "active", "instance_info.image_source": images.URL + "/new.qcow2"})
			receivedVerbs(t, ironic, name, "manage", "provide", "active", "deleted", "active")
		}),
	}, resource.TestStep{
		Config: node,
		Check: then(func() {
			holds(t, ironic.Node(name), fields{"provision_state": "available", "instance_info.image_source": ""})
		}),
	})
}

func TestOnlyWhatIsWrittenToTheDiskReplacesADeployment(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	base := providerBlock(ironic) + availableNodeBlock(ironic.Name("host"))
	image := ownImage(emptyCache(t), "os.qcow2")
	w := workspace(t, base+deploymentBlock(image, replacesOnChange, `user_data = "one"`))
	apply(w)

	for arguments, action := range map[string]string{
		`user_data = "two"`: "replace",
		"user_data = \"one\"\nmetadata = { hostname = \"web\" }":              "replace",
		"user_data = \"one\"\nnetwork_data = { links = [{ id = \"eth0\" }] }": "replace",
		"user_data = \"one\"\nname = \"web\"":                                 "update",
	} {
		w.Write("main.tf", base+deploymentBlock(image, replacesOnChange, arguments))
		equal(t, "changes for "+arguments, w.Changes(), map[string]string{"ironic_deployment.host": action})
	}
}

func TestDeploymentLeavesAloneAHostThatRunsSomethingElse(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), filledCache(t)
	name := ironic.Name("theirs")
	uuid := ironic.Enrol(name)
	ironic.Set(uuid, "/instance_info/image_source", images.URL+imagePath)
	ironic.Provision(uuid, "manage", "provide", "active")
	w := workspace(t, providerBlock(ironic)+
		block(`resource "ironic_deployment" "host"`, text("node_uuid", uuid), ownImage(images, "ours.qcow2")))

	mentions(t, applyFails(t, w), name+" already runs another system", "Import it")
	w.Run("destroy", "-auto-approve")
	equal(t, "writes", ironic.Writes(), nil)
}

func TestRenamedDeploymentNeverEndsWipedAndSuccessful(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	base, image := providerBlock(ironic)+availableNodeBlock(name), ownImage(emptyCache(t), "os.qcow2")
	w := workspace(t, base+deploymentBlock(image))
	apply(w)

	w.Write("main.tf", base+block(`resource "ironic_deployment" "renamed"`, "node_uuid = ironic_node.host.id", image))
	mentions(t, applyFails(t, w), "renamed without a moved block", name)

	w.Write("moved.tf", block("moved", "from = ironic_deployment.host", "to = ironic_deployment.renamed"))
	apply(w)
	receivedVerbs(t, ironic, name, "manage", "provide", "active")
	plansNothing(t, w)
}

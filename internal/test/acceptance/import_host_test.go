package acceptance_test

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// hostRunningByHand deploys a host as someone without Terraform would.
func hostRunningByHand(ironic *testbed.Ironic, images *testbed.Images) (name, uuid string) {
	name = ironic.Name("host")
	uuid = ironic.Enrol(name, ironic.MAC(1))
	for path, value := range (testbed.Object{
		"/resource_class": name,
		"/extra":          testbed.Object{"rack": "r1", "slots": []int{1, 2}},
		"/driver_info":    testbed.Object{"ipmi_username": "admin", "ipmi_password": "bmc-secret"},
		"/properties":     testbed.Object{"cpus": 8, "capabilities": "boot_mode:uefi", "root_device": testbed.Object{"size": 120, "rotational": false}},
		"/instance_info": testbed.Object{
			"image_source": images.URL + "/os.qcow2", "image_checksum": images.AddImage("/os.qcow2", "os.qcow2"),
			"root_gb": 20, "capabilities": testbed.Object{"boot_mode": "uefi"},
		},
	}) {
		ironic.Set(uuid, path, value)
	}
	ironic.Call(http.MethodPut, "/v1/nodes/"+uuid+"/traits", testbed.Object{"traits": []string{"CUSTOM_MASTER"}})
	ironic.Provision(uuid, "manage", "provide", "active")
	return name, uuid
}

func hostImportBlocks(target string) string {
	return block("import", "to = ironic_node.host", target) + block("import", "to = ironic_deployment.host", target)
}

func TestImportedHostIsTakenAsItIs(t *testing.T) {
	t.Parallel()
	for way, start := range map[string]func(w *testbed.Workspace, name, uuid string){
		"command": func(w *testbed.Workspace, name, uuid string) {
			w.Run("import", "ironic_node.host", name)
			w.Run("import", "ironic_deployment.host", uuid)
		},
		"block": func(w *testbed.Workspace, name, _ string) {
			w.RequireVersion("1.5.0", "import blocks")
			w.Write("import.tf", hostImportBlocks(text("id", name)))
		},
		"identity": func(w *testbed.Workspace, _, uuid string) {
			w.RequireVersion("1.12.0", "resource identities")
			w.Write("import.tf", hostImportBlocks("identity = { "+text("id", uuid)+" }"))
		},
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			ironic, images := testbed.New(t), emptyCache(t)
			name, uuid := hostRunningByHand(ironic, images)
			config := func(userData string) string {
				return providerBlock(ironic) + deploymentBlock(ownImage(images, "os.qcow2"), text("user_data", userData)) +
					nodeBlock(name, fakeHardware, "inspect = true", "available = true", "clean = true", `target_power_state = "rebooting"`,
						`bios_settings = jsonencode([{ name = "Turbo", value = "On" }])`)
			}
			w := workspace(t, config("one"))
			start(w, name, uuid)

			reportedApply(w, config("one")).shows(t, map[string]string{"ironic_node.host": "update", "ironic_deployment.host": "update"})
			plansNothing(t, w)
			equal(t, "provision requests", ironic.RequestsTo(http.MethodPut, "/states/provision"), nil)
			equal(t, "power requests", ironic.RequestsTo(http.MethodPut, "/states/power"), nil)
			equal(t, "ports", len(ironic.Ports(uuid)), 1)
			holds(t, ironic.Node(uuid), fields{
				"extra.rack": "r1", "resource_class": name, "traits": `["CUSTOM_MASTER"]`, "properties.cpus": "8",
				"driver_info.ipmi_username": "admin", "instance_info.root_gb": "20",
			})

			reportedApply(w, config("two")).shows(t, deploymentPlans("update"), wipeWarning(name, "rebuilt"))
			receivedVerbs(t, ironic, uuid, "rebuild")
		})
	}
}

func TestGeneratedConfigurationAppliesWithNoChangeToTheHost(t *testing.T) {
	t.Parallel()
	for deployer, deploy := range map[string]func(*testing.T, *testbed.Ironic) string{
		"by hand": func(t *testing.T, ironic *testbed.Ironic) string {
			name, _ := hostRunningByHand(ironic, emptyCache(t))
			return name
		},
		"by the provider": func(t *testing.T, ironic *testbed.Ironic) string {
			return newRunningHost(t, ironic, `user_data = "one"`, "protected = true").name
		},
	} {
		t.Run(deployer, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			config := providerBlock(ironic) + hostImportBlocks(text("id", deploy(t, ironic)))
			w := workspace(t, config)
			w.RequireVersion("1.5.0", "import blocks")
			writes := len(ironic.Writes())

			w.Run("plan", "-generate-config-out=generated.tf")
			mentions(t, w.Read("generated.tf"), "/os.qcow2", `"fake-hardware"`)
			omits(t, "the configuration", w.Read("generated.tf"), "******")
			reportedApply(w, config).shows(t, map[string]string{"ironic_node.host": "import", "ironic_deployment.host": "import"})
			plansNothing(t, w)
			equal(t, "writes", ironic.Writes()[writes:], nil)
		})
	}
}

func TestImportSaysWhyThereIsNothingToImport(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	ironic.Enrol(name)
	w := workspace(t, providerBlock(ironic)+availableNodeBlock(name)+deploymentBlock())

	out, _ := w.Try("import", "ironic_deployment.host", name)
	mentions(t, out, name, "no deployment to import")
	out, _ = w.Try("import", "ironic_node.host", name+"-missing")
	mentions(t, out, "Unable to import node", name+"-missing")
}

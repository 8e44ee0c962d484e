package fakeironic_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// These tests cover what Ironic's fake-hardware cannot show: a BMC, an agent and time.

func (c client) enrolRedfish() {
	c.t.Helper()
	c.expect(201, "POST /v1/nodes", `{"name":"a","driver":"redfish","properties":{"capabilities":"boot_mode:uefi"},
		"driver_info":{"redfish_address":"https://192.0.2.1","redfish_password":"p","deploy_kernel":"k","deploy_ramdisk":"r"},
		"instance_info":{"image_source":"file:///os.qcow2","image_checksum":"abc"}}`)
}

func expectDiskEvents(t *testing.T, fake *fakeironic.Server, want ...string) {
	t.Helper()
	var got []string
	for _, event := range fake.DiskEvents() {
		got = append(got, event.NodeName+" "+event.Kind)
	}
	if !slices.Equal(got, want) {
		t.Errorf("disk events are %q, want %q", got, want)
	}
}

func TestDeployPassesThroughItsStates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, c := newFake(t, fakeironic.Options{StepTimes: map[fakeironic.Step]time.Duration{fakeironic.StepDeploy: 4 * time.Minute}})
		c.enrolRedfish()
		c.drive("a", "manage", "provide").has(`{"power_state":"power off"}`)
		c.expect(202, provision("a"), target("active"))
		for _, want := range []string{
			`{"provision_state":"deploying","reservation":"fake-conductor"}`,
			`{"provision_state":"wait call-back","reservation":null}`,
			`{"provision_state":"wait call-back","target_provision_state":"active"}`,
			`{"provision_state":"deploying"}`,
			`{"provision_state":"active","target_provision_state":null,"reservation":null,"power_state":"power on"}`,
		} {
			c.get("/v1/nodes/a").has(want)
			time.Sleep(time.Minute)
		}
		c.get("/v1/nodes/a").has(`{"instance_info.image_url":"******","instance_info.image_checksum":null,"instance_info.image_disk_format":"raw"}`)
	})
}

func TestStepsCatchUpUnobserved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, c := newFake(t, fakeironic.Options{StepTime: time.Second})
		c.enrolRedfish()
		c.drive("a", "manage", "provide", "active", "rebuild")
		c.expect(202, provision("a"), target("deleted"))
		time.Sleep(2 * time.Second)
		expectDiskEvents(t, fake, "a clean", "a deploy", "a rebuild", "a undeploy", "a clean")
		c.get("/v1/nodes/a").has(`{"provision_state":"available"}`)
	})
}

func TestAdoptionAndDisabledCleaningTouchNoDisk(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	c.enrol("a", `,"automated_clean":false`)
	c.drive("a", "manage", "inspect", "provide", "manage", "adopt").has(`{"provision_state":"active"}`)
	expectDiskEvents(t, fake)
}

func TestMaintenanceStallsCleaning(t *testing.T) {
	_, c := newFake(t, fakeironic.Options{})
	c.enrolRedfish()
	c.drive("a", "manage")
	c.expect(202, "PUT /v1/nodes/a/maintenance", "")
	c.expect(202, provision("a"), target("provide"))
	c.get("/v1/nodes/a").has(`{"provision_state":"clean wait"}`)
	c.expect(202, "DELETE /v1/nodes/a/maintenance", "")
	c.get("/v1/nodes/a").has(`{"provision_state":"available"}`)
}

func TestHoldThenRAID(t *testing.T) {
	_, c := newFake(t, fakeironic.Options{})
	c.enrolRedfish()
	c.drive("a", "manage")
	c.expect(204, "PUT /v1/nodes/a/states/raid", `{"logical_disks":[{"size_gb":100,"raid_level":"1"}]}`)
	c.expect(202, provision("a"), `{"target":"clean","clean_steps":[{"interface":"deploy","step":"hold"},{"interface":"raid","step":"create_configuration"}]}`)
	c.get("/v1/nodes/a").has(`{"provision_state":"clean hold","raid_config":{}}`)
	c.drive("a", "unhold").has(`{"provision_state":"manageable","raid_config.logical_disks.0.size_gb":100}`)
}

func TestRichInspection(t *testing.T) {
	_, c := newFake(t, fakeironic.Options{RichInspection: true})
	c.enrolRedfish()
	c.expect(404, "GET /v1/introspection/a", "")
	c.drive("a", "manage", "inspect", "inspect").
		has(`{"properties.memory_mb":65536,"properties.capabilities":"boot_mode:uefi,cpu_vt:true,cpu_aes:true"}`)
	mac := c.get("/v1/nodes/a/ports").has(`{"ports.#":1}`).text("ports.0.address")
	c.get("/v1/nodes/a/inventory").has(`{"inventory.interfaces.0.mac_address":"` + mac + `","inventory.disks.#":2}`)
	c.get("/v1/introspection/a").has(`{"finished":true,"state":"finished","error":null}`)
	c.get("/v1/introspection/a/data").has(`{"all_interfaces.eno1.mac":"` + mac + `","inventory.cpu.count":32}`)
}

func TestNodeShowsSecrets(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	c.enrolRedfish()
	c.drive("a", "manage", "provide")
	c.expect(202, provision("a"), `{"target":"active","configdrive":{"user_data":"hello"}}`)
	node, _ := fake.Node("a")
	reply{t: t, call: "Node", body: node}.has(`{"driver_info.redfish_password":"p","instance_info.configdrive":{"user_data":"hello"}}`)
	if _, found := fake.Node("b"); found {
		t.Error("found a node that does not exist")
	}
}

package acceptance_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestDataNodeShowsNoSecretAndNoMarker(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+
		nodeBlock(name, fakeHardware, "available = true", `traits = ["CUSTOM_A"]`, `extra = { rack = "r1", api_token = "extra-secret" }`,
			`driver_info = { ipmi_username = "admin", ipmi_password = "bmc-secret", console_url = "http://admin:url-secret@localhost/" }`)+
		deploymentBlock(ownImage(images, "os.qcow2"), `user_data = "user-secret"`)+
		dataBlock("ironic_node", "uuid = upper(ironic_deployment.host.node_uuid)", `name = ""`)+
		block(`data "ironic_node" "named"`, `name = " ${ironic_node.host.name} "`, "depends_on = [ironic_deployment.host]")+
		block(`output "named"`, "value = data.ironic_node.named"))
	apply(w)

	mentions(t, ironic.Node(name).Text(), "terraform_provider_ironic")
	for _, output := range []string{"found", "named"} {
		found := dataOutput(w, output)
		holds(t, found, fields{
			"id": ironic.Node(name).Text("uuid"), "driver": "fake-hardware", "provision_state": "active", "maintenance": "false",
			"traits": `["CUSTOM_A"]`, "extra": `{"rack":"r1"}`, "driver_info": `{"ipmi_username":"admin"}`,
			"instance_info.image_source": images.URL + "/os.qcow2",
		})
		omits(t, output, found.Text(), "secret", "terraform_provider_ironic", "******", "configdrive")
	}
	equal(t, "name", dataOutput(w, "found").Text("name"), name)
	plansNothing(t, w)
}

func TestDataNodesFilters(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class, a, b, c := ironic.Name("class"), ironic.Name("a"), ironic.Name("b"), ironic.Name("c")
	ironic.Enrol(ironic.Name("other"))
	for _, name := range []string{c, a, b} {
		ironic.Set(ironic.Enrol(name), "/resource_class", class)
	}
	ironic.Provision(a, "manage")
	ironic.Set(b, "/owner", "team a&b")
	ironic.Call(http.MethodPut, "/v1/nodes/"+c+"/maintenance", testbed.Object{})
	ironic.Call(http.MethodPut, "/v1/nodes/"+a+"/traits", testbed.Object{"traits": []string{"CUSTOM_X"}})
	ironic.Call(http.MethodPut, "/v1/nodes/"+b+"/traits", testbed.Object{"traits": []string{"CUSTOM_X", "CUSTOM_Y"}})

	cases := map[string][]string{
		`owner = ""`:                        {a, b, c},
		`provision_state = " Manageable"`:   {a},
		`owner = "team a&b"`:                {b},
		`maintenance = true`:                {c},
		`maintenance = false`:               {a, b},
		`traits = ["CUSTOM_X"]`:             {a, b},
		`traits = ["custom_x", "CUSTOM_Y"]`: {b},
		`driver = "fake-hardware"`:          {a, b, c},
		`driver = "ipmi"`:                   {},
		`conductor_group = "elsewhere"`:     {},
	}
	config, results, want := providerBlock(ironic), []string{}, testbed.Object{}
	for filter, names := range cases {
		label := fmt.Sprint("case", len(results))
		config += block(`data "ironic_nodes" "`+label+`"`, text("resource_class", class), filter)
		results = append(results, fmt.Sprintf(`%q = join(" ", data.ironic_nodes.%s.nodes[*].name)`, filter, label))
		want[filter] = strings.Join(names, " ")
	}
	w := workspace(t, config+block(`output "found"`, "value = {"+strings.Join(results, ", ")+"}"))
	apply(w)

	equal(t, "names by filter", dataOutput(w, "found"), want)
}

func TestDataNodesKeepsItsFilterOnEveryPage(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "it needs small pages", fakeironic.Options{PageLimit: 2})
	var want []any
	for n := range 10 {
		uuid := ironic.Enrol(fmt.Sprint("host-", n))
		if n%2 == 0 {
			ironic.Set(uuid, "/owner", "even")
			want = append(want, uuid)
		}
	}
	w := workspace(t, providerBlock(ironic)+dataBlock("ironic_nodes", `owner = "even"`))
	apply(w)

	equal[any](t, "ids", dataOutput(w, "found").Get("ids"), want)
}

func TestDataInventoryAndIntrospectionWithoutAnInspector(t *testing.T) {
	t.Parallel()
	ironic, node := testbed.NewWithInventory(t)
	w := workspace(t, providerBlock(ironic)+dataBlock("ironic_inventory", text("uuid", ironic.Name("inspected")))+
		block(`data "ironic_introspection" "host"`, text("uuid", node))+block(`output "summary"`, "value = data.ironic_introspection.host"))
	apply(w)

	found, summary := dataOutput(w, "found"), dataOutput(w, "summary")
	holds(t, found, fields{
		"id": node, "boot_mode": "uefi", "memory_mb": "65536", "cpu.count": "32", "cpu.flags": `["aes","vmx"]`, "system_vendor.manufacturer": "Fake",
	})
	holds(t, found.Objects("disks")[1], fields{"name": "/dev/sdb", "size_gigabytes": "4000", "size_bytes": "4294967296000", "rotational": "true", "wwn": ""})
	holds(t, found.Objects("interfaces")[0], fields{"name": "eno1", "ipv4_address": "192.0.2.10", "has_carrier": "true", "speed_mbps": "25000"})
	holds(t, summary, fields{"finished": "true", "state": "finished", "cpu_arch": "x86_64", "cpu_count": "32", "memory_mb": "65536"})
	holds(t, summary.Objects("interfaces")[0], fields{"name": "eno1", "ip": "192.0.2.10", "mac": found.Objects("interfaces")[0].Text("mac_address")})
}

func TestDataInventoryOfAFleetIsReadAlthoughOneNodeHasNone(t *testing.T) {
	t.Parallel()
	ironic, inspected := testbed.NewWithInventory(t)
	fresh := ironic.Name("fresh")
	w := workspace(t, providerBlock(ironic)+
		block(`data "ironic_inventory" "all"`, fmt.Sprintf("for_each = { old = %q, new = %q }", inspected, ironic.Enrol(fresh)), "uuid = each.value")+
		block(`output "found"`, "value = data.ironic_inventory.all"))

	mentions(t, apply(w), "Node "+fresh+" has no inventory", "never inspected")
	holds(t, dataOutput(w, "found"), fields{"old.inspected": "true", "old.memory_mb": "65536", "new.inspected": "false", "new.disks": "", "new.cpu": ""})
}

func TestDataInventoryGivesSwitchPortsAndPCIDevices(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w := workspace(t, providerBlock(ironic)+dataBlock("ironic_inventory", text("uuid", ironic.Enrol(ironic.Name("host")))))
	read := func(pluginData string) testbed.Object {
		ironic.ClearFaults()
		ironic.Inject(testbed.Fault{PathSuffix: "/inventory", Status: http.StatusOK, Body: `{"inventory": {"interfaces": [{"name": "eno1"}, {"name": "eno2"}]}, "plugin_data": ` + pluginData + `}`})
		apply(w)
		return dataOutput(w, "found")
	}

	found := read(`{
		"parsed_lldp": {"eno2": {"switch_chassis_id": "00:11:22:33:44:55", "switch_port_id": "Ethernet1/7", "switch_port_description": "rack 3", "switch_system_name": "leaf-1"}},
		"pci_devices": [
			{"vendor_id": "10de", "product_id": "20b5", "class": "030200", "revision": "a1", "bus": "0000:3b:00.0", "numa_node_id": "0"},
			{"vendor_id": "8086", "product_id": "158b", "class": "020000", "revision": null, "bus": "0000:18:00.0", "numa_node_id": null}]}`)
	holds(t, found.Objects("interfaces")[0], fields{"name": "eno1", "switch_port_id": ""})
	holds(t, found.Objects("interfaces")[1], fields{
		"switch_chassis_id": "00:11:22:33:44:55", "switch_system_name": "leaf-1", "switch_port_id": "Ethernet1/7", "switch_port_description": "rack 3",
	})
	holds(t, found.Objects("pci_devices")[1], fields{"bus": "0000:3b:00.0", "class": "030200", "vendor_id": "10de", "product_id": "20b5"})

	holds(t, read(`{"parsed_lldp": ["another shape"], "pci_devices": "too"}`), fields{"pci_devices": "[]"})
}

func TestDataInventoryExamplePicksTheRootDiskOnce(t *testing.T) {
	t.Parallel()
	ironic, node := testbed.NewWithInventory(t)
	ironic.Provision(node, "provide")
	images := emptyCache(t)
	images.AddImage("/os.qcow2", "an operating system")
	w := workspace(t, providerBlock(ironic))
	w.CopyFrom(filepath.Join(testbed.Root(), "examples", "data-sources", "ironic_inventory"))
	w.Env = []string{"TF_VAR_node=" + node, "TF_VAR_image_url=" + images.URL + "/os.qcow2"}
	apply(w)

	disks := ironic.Call(http.MethodGet, "/v1/nodes/"+node+"/inventory", nil).Object("inventory").Objects("disks")
	holds(t, disks[0], fields{"rotational": "false"})
	holds(t, ironic.Node(node), fields{"provision_state": "active", "instance_info.root_device.serial": disks[0].Text("serial")})

	ironic.Inject(testbed.Fault{
		PathSuffix: "/inventory", Status: http.StatusOK, Body: `{"inventory":{"disks":[{"name":"/dev/sdb","serial":"new","size":200000000000}]}}`,
	})
	plansNothing(t, w)
}

func TestDataSourcesSayWhatToDo(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	fresh, outOfBand := ironic.Name("fresh"), ironic.Name("out-of-band")
	ironic.Enrol(fresh)
	ironic.Provision(ironic.Enrol(outOfBand), "manage", "inspect")
	neverInspected := []string{fresh, "never inspected", "inspect = true"}
	for situation, c := range map[string]struct {
		pin, kind, arguments string
		want                 []string
	}{
		"introspection of a new node": {"", "ironic_introspection", text("uuid", fresh), neverInspected},
		"no inventory was kept":       {"", "ironic_introspection", text("uuid", outOfBand), []string{"kept no inventory", "inspect_interface"}},
		"old pin":                     {"1.69", "ironic_introspection", text("uuid", fresh), []string{"1.81", "1.69", "inspector"}},
		"empty uuid":                  {"", "ironic_inventory", `uuid = ""`, []string{"is empty"}},
		"missing node":                {"", "ironic_node", `name = "nobody"`, []string{"nobody", "could not be found"}},
		"uuid and name":               {"", "ironic_node", "name = \"a\"\nuuid = \"b\"", []string{"exactly one"}},
		"unknown state":               {"", "ironic_nodes", `provision_state = "ready"`, []string{"ready", "not valid"}},
	} {
		t.Run(situation, func(t *testing.T) {
			t.Parallel()
			mentions(t, applyFails(t, workspace(t, providerBlock(ironic, text("microversion", c.pin))+dataBlock(c.kind, c.arguments))), c.want...)
		})
	}
}

func TestDataInventoryOnAnOldServerNamesBothVersions(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "it needs an older Ironic", fakeironic.Options{MaxVersion: "1.78"})
	w := workspace(t, providerBlock(ironic)+dataBlock("ironic_inventory", text("uuid", ironic.Enrol("host"))))

	mentions(t, applyFails(t, w), "needs API version 1.81", "at most 1.78")
}

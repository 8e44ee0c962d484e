package acceptance_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// migrationGuide returns the guide's code blocks under each heading.
func migrationGuide(t *testing.T) map[string][]string {
	t.Helper()
	guide, err := os.ReadFile(filepath.Join(testbed.Root(), "templates", "guides", "migration.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string][]string{}
	for section := range strings.SplitSeq(strings.ReplaceAll(string(guide), "\r", ""), "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		for _, match := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(section, -1) {
			blocks[heading] = append(blocks[heading], match[1])
		}
	}
	return blocks
}

func TestMigrationGuideWorksAsWritten(t *testing.T) {
	t.Parallel()
	guide := migrationGuide(t)
	for _, provider := range []string{metal3Provider, communityProvider} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			h := newOlderHost(t, provider)
			h.PluginDir("metalseed/ironic")
			follow := func(commands string) {
				for line := range strings.Lines(commands) {
					h.Run(strings.Fields(line)[1:]...)
				}
			}

			h.Write("versions.tf", guide["Change the source"][0])
			h.Write("provider.tf", providerBlock(h.ironic, guide["Change the source"][1]))
			follow(guide["From "+provider+"/ironic"][0])
			if provider == communityProvider {
				h.liftRootDevice()
				h.rewrite("main.tf", "ignore_changes = [driver_info]", "")
			}
			follow(guide["Plan and apply"][0])
			h.plansOnlyInPlace()
			follow(guide["Plan and apply"][1])

			h.staysUntouched()
			equal(t, "the BMC password was sent", h.sentThePassword(), true)
			if provider == metal3Provider {
				h.RequireVersion("1.8.0", "moves between types")
				h.rewrite("main.tf", "ironic_node_v1", "ironic_node")
				h.Write("moved.tf", guide["Drop the `_v1` names"][0])
				equal(t, "planned changes", h.Changes(), map[string]string{"ironic_node.n": "move"})
			}
		})
	}
}

func TestMigrationKeepsCapabilitiesThatOnlyIronicHolds(t *testing.T) {
	t.Parallel()
	h := switched(t, metal3Provider)
	h.rewrite("main.tf", "instance_info = {", `instance_info = { capabilities = "secure_boot:true",`)
	mentions(t, h.Run("plan"), "will be rebuilt", "instance_info.capabilities")

	h.ironic.Set(h.uuid, "/instance_info/capabilities", testbed.Object{"secure_boot": "true"})
	h.migrates()
}

func TestMigrationOfInstallerValuesCausesNoWork(t *testing.T) {
	t.Parallel()
	const steps = `[{"interface":"deploy","step":"install_coreos","priority":80,"args":{}}]`
	const raid = `{"hardwareRAIDVolumes":[{"level":"1"}],"softwareRAIDVolumes":null}`
	h := switched(t, metal3Provider)
	h.stored("ironic_node_v1", fmt.Sprintf(`{"clean": true, "raid_config": %q, "bios_settings": "null", "target_power_state": "rebooting"}`, raid))
	h.stored("ironic_deployment", fmt.Sprintf(`{"deploy_steps": %q, "user_data_url": "", "network_data": {}}`, steps))
	h.rewrite("main.tf", "  ports = [", strings.Join([]string{"clean = true", text("raid_config", raid), `bios_settings = "null"`,
		`power_interface = ""`, `target_power_state = "rebooting"`, "ports = ["}, "\n"))
	h.rewrite("main.tf", "instance_info = {", text("deploy_steps", steps)+"\nuser_data_url = \"\"\nnetwork_data = {}\ninstance_info = {")
	h.migrates()
}

func TestMigrationOfCommunityDefaultsChangesNothingInIronic(t *testing.T) {
	t.Parallel()
	h := switched(t, communityProvider)
	group, port := uuid.NewString(), h.ironic.Ports(h.uuid)[0].Text("uuid")
	h.ironic.Call(http.MethodPut, "/v1/nodes/"+h.uuid+"/maintenance", testbed.Object{"reason": "by hand"})
	h.ironic.Call(http.MethodPatch, "/v1/ports/"+port, []testbed.Object{
		{"op": "add", "path": "/pxe_enabled", "value": false}, {"op": "add", "path": "/extra/found", "value": "by inspection"},
	})
	h.ironic.Call(http.MethodPost, "/v1/portgroups", testbed.Object{"uuid": group, "node_uuid": h.uuid, "mode": "active-backup"})
	h.ironic.Set(h.uuid, "/name", "site~"+h.name)
	h.ironic.Set(h.uuid, "/protected", true)

	h.rewrite("terraform.tfstate", `"resources": [`, fmt.Sprintf(`"resources": [{"mode": "managed", "type": "ironic_port_group", "name": "g",
		"provider": "provider[\"metalseed/ironic\"]", "instances": [{"schema_version": 0, "attributes": {
		"id": %[1]q, "uuid": %[1]q, "node_uuid": %q, "name": "", "address": "", "mode": "active-backup", "extra": null}}]},`, group, h.uuid))
	h.stored("ironic_port", `{"pxe_enabled": false, "extra": {"value": {"found": "by inspection"}, "type": ["object", {"found": "string"}]}}`)
	h.stored("ironic_node", fmt.Sprintf(`{"namespace": "site", "full_name": "site~%s", "manage": true, "inspect": true, "available": true,
		"protected": true, "maintenance": true, "ports": [{"mac_address": %q, "uuid": null}]}`, h.name, h.ironic.MAC(9)))
	h.stored("ironic_deployment", `{"deploy_steps": [{"interface": "deploy", "step": "tune", "args": {"level": "2"}, "priority": null}]}`)

	config := regexp.MustCompile(`(?m)^\s*(manage|inspect|available|pxe_enabled)\s*=.*$`).ReplaceAllString(h.Read("main.tf"), "")
	h.Write("main.tf", config+block(`resource "ironic_port_group" "g"`, "node_uuid = ironic_node.n.id"))
	h.rewrite("main.tf", `"`+h.name+"\"\n  driver", `"site~`+h.name+"\"\n  driver")
	h.rewrite("main.tf", "instance_info = {",
		`deploy_steps = jsonencode([{ interface = "deploy", step = "tune", args = { level = 2 }, priority = 0 }])`+"\ninstance_info = {")
	h.migrates()

	holds(t, h.ironic.Node(h.uuid), fields{"name": "site~" + h.name, "automated_clean": "true", "protected": "true", "maintenance": "true"})
	holds(t, h.ironic.Ports(h.uuid)[0], fields{"pxe_enabled": "false", "extra.found": "by inspection"})
	equal(t, "a password under ignore_changes was sent", h.sentThePassword(), false)
}

func TestMigrationLeavesAHostThatCanBeDestroyed(t *testing.T) {
	t.Parallel()
	h := switched(t, metal3Provider)
	h.Run("destroy", "-auto-approve")

	receivedVerbs(t, h.ironic, h.uuid, "deleted")
	nodesAreGone(t, h.ironic, h.uuid)
}

// rename gives resources, each TYPE.NAME, the other name of their type, with moved blocks.
func (h *olderHost) rename(addresses ...string) (moves map[string]string) {
	moves = map[string]string{}
	var blocks string
	for _, from := range addresses {
		was, name, _ := strings.Cut(from, ".")
		now, isSecond := strings.CutSuffix(was, "_v1")
		if !isSecond {
			now += "_v1"
		}
		h.Write("main.tf", strings.NewReplacer(`"`+was+`"`, `"`+now+`"`, was+".", now+".").Replace(h.Read("main.tf")))
		blocks += block("moved", "from = "+from, "to = "+now+"."+name)
		moves[now+"."+name] = "move"
	}
	h.Write("moved.tf", blocks)
	return moves
}

func TestMigrationMovesOlderStateToTheOtherNameAndOursBack(t *testing.T) {
	t.Parallel()
	for provider, addresses := range map[string][2][]string{
		metal3Provider:    {{"ironic_node_v1.n", "ironic_allocation_v1.a"}, {"ironic_node.n", "ironic_allocation.a"}},
		communityProvider: {{"ironic_node.n", "ironic_port.p", "ironic_allocation.a"}, {"ironic_node_v1.n", "ironic_port_v1.p", "ironic_allocation_v1.a"}},
	} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			h := switched(t, provider)
			h.RequireVersion("1.8.0", "moves between types")
			h.rename(addresses[0]...)
			h.migrates()

			// With no refresh, only the move itself can bring the private state along.
			before := privateStates(h)
			moves := h.rename(addresses[1]...)
			equal(t, "planned changes", h.Changes(), moves)
			h.Run("apply", "-auto-approve", "-refresh=false")
			equal(t, "private state and identities", privateStates(h), before)
			h.staysUntouched()
		})
	}
}

func privateStates(h *olderHost) map[string]string {
	states := map[string]string{}
	for _, resource := range testbed.ParseObject(h.Read("terraform.tfstate")).Objects("resources") {
		instance := resource.Objects("instances")[0]
		states[resource.Text("name")] = instance.Text("private") + instance.Text("identity") + instance.Text("attributes", "claim")
	}
	return states
}

func TestMigrationRefusesAMoveBetweenKindsOfResource(t *testing.T) {
	t.Parallel()
	h := switched(t, metal3Provider)
	h.RequireVersion("1.8.0", "moves between types")
	h.Write("main.tf", nodeBlock(h.name, fakeHardware)+block("moved", "from = ironic_deployment.d", "to = ironic_node.host"))

	mentions(t, applyFails(t, h.Workspace), "Unable to Move Resource State", "ironic_deployment")
	equal(t, "writes", h.ironic.Writes(), nil)
}

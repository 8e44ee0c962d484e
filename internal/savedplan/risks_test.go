package savedplan

import (
	"fmt"
	"strings"
	"testing"
)

const ours = "registry.terraform.io/metalseed/ironic"

// planWith has a node called "known" in its prior state, inside a module.
func planWith(members string) string {
	return `{"format_version":"1.2","planned_values":{},"prior_state":{"values":{"root_module":{"child_modules":[{"resources":[
		{"type":"ironic_node","provider_name":"` + ours + `","values":{"id":"uuid-1","name":"known"}},
		{"type":"ironic_node","provider_name":"` + ours + `","values":{"id":"uuid-2","name":"hunter2"},"sensitive_values":{"name":true}},
		{"type":"ironic_deployment","provider_name":"` + ours + `","values":{"id":"uuid-2","node_name":"hunter2"}}
	]}]}}},` + members + `}`
}

func changeOf(provider, resourceType, actions, change string) string {
	return fmt.Sprintf(`{"address":"it","mode":"managed","type":%q,"provider_name":%q,"change":{"actions":["%s"],%s}}`,
		resourceType, provider, strings.ReplaceAll(actions, " ", `","`), change)
}

func invocationOf(provider, actionType, config string) string {
	return fmt.Sprintf(`{"address":"it","type":%q,"provider_name":%q,%s}`, actionType, provider, config)
}

func expectRisks(t *testing.T, input, want string) {
	t.Helper()
	plan, err := Read(strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, risk := range plan.Risks() {
		lines = append(lines, risk.Host+" "+strings.Join(risk.Effects, ", "))
	}
	if got := strings.Join(lines, "; "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRisksOfResources(t *testing.T) {
	const node, deployment = "ironic_node", "ironic_deployment"
	// In before and after, a member takes the place of the usual one of its name.
	for name, row := range map[string]struct{ resourceType, actions, before, after, unknown, want string }{
		"no change":             {deployment, "no-op", "", `"disk_action":"reimage"`, "", ""},
		"harmless update":       {deployment, "update", "", `"downtime":"none"`, "", ""},
		"null downtime":         {node, "update", "", `"downtime":null`, "", ""},
		"takeover":              {deployment, "create", "", "", "", ""},
		"first deploy":          {deployment, "create", "", `"disk_action":"deploy","node_uuid":null`, `"node_uuid":true`, "(known after apply) may be deployed"},
		"rebuild":               {deployment, "update", "", `"disk_action":"rebuild","downtime":"rebuild"`, "", "known may be rebuilt"},
		"unknown disk_action":   {deployment, "update", "", `"disk_action":null`, `"disk_action":true`, "known may have its disks written"},
		"newer disk_action":     {deployment, "update", "", `"disk_action":"shred"`, "", "known may have its disks written"},
		"downtime":              {deployment, "update", "", `"downtime":"reboot"`, "", "known may be rebooted"},
		"unknown downtime":      {deployment, "update", "", "", `"downtime":true`, "known may go down"},
		"newer downtime":        {node, "update", "", `"downtime":"nap"`, "", "host may go down"},
		"newer kind of change":  {deployment, "renew", "", `"disk_action":"reimage"`, "", "known may be reimaged"},
		"destroy":               {deployment, "delete", "", "", "", "known may be undeployed"},
		"destroy that forgets":  {deployment, "delete", `"on_destroy":" Forget\r\n"`, "", "", ""},
		"removed block":         {deployment, "forget", "", "", "", ""},
		"replace":               {deployment, "delete create", "", `"disk_action":"reimage"`, "", "known may be undeployed, may be reimaged"},
		"forget comes too late": {deployment, "delete create", "", `"on_destroy":"forget"`, "", "known may be undeployed"},
		"forget, then deploy":   {deployment, "create forget", "", `"disk_action":"deploy"`, "", "known may be deployed"},
		"move to another node":  {deployment, "create delete", "", `"disk_action":"deploy","node_uuid":"other"`, "", "other may be deployed; known may be undeployed"},
		"name from node_name":   {deployment, "delete", `"node_uuid":"uuid-9","node_name":"far"`, "", "", "far may be undeployed"},
		"VIF lost":              {deployment, "update", `"vifs":["a","b"]`, `"vifs":["b"]`, "", "known may lose a network"},
		"VIFs unknown":          {deployment, "update", `"vifs":["a"]`, "", `"vifs":true`, "known may lose a network"},
		"VIF added":             {deployment, "update", `"vifs":["a"]`, `"vifs":["b","A"]`, "", ""},

		"cleaning":               {"ironic_node_v1", "create", "", `"disk_action":"clean"`, "", "host may be cleaned"},
		"node destroyed":         {node, "delete", `"name":null,"id":"uuid-9"`, "", "", "uuid-9 may be undeployed and removed from Ironic"},
		"node forgotten":         {node, "delete", `"on_destroy":"forget"`, "", "", ""},
		"power off":              {node, "update", "", `"target_power_state":"Soft  Power Off"`, "", "host may be powered off"},
		"power off at create":    {node, "create", "", `"target_power_state":"power off"`, "", "host may be powered off"},
		"reboot":                 {node, "update", `"target_power_state":"power on"`, `"target_power_state":"rebooting"`, "", "host may be rebooted"},
		"power on":               {node, "update", `"target_power_state":"power off"`, `"target_power_state":"POWER ON"`, "", ""},
		"same power target":      {node, "update", `"target_power_state":"rebooting"`, `"target_power_state":"Rebooting"`, "", ""},
		"power target removed":   {node, "update", `"target_power_state":"power off"`, "", "", ""},
		"unknown power target":   {node, "update", "", "", `"target_power_state":true`, "host may go down"},
		"settings that wait":     {node, "update", "", `"bios_settings":"b"`, "", ""},
		"new settings":           {node, "update", `"service_when_deployed":true,"bios_settings":"a"`, `"service_when_deployed":true,"bios_settings":"b"`, "", "host may be serviced"},
		"same settings":          {node, "update", `"service_when_deployed":true,"bios_settings":"a"`, `"service_when_deployed":true,"bios_settings":"a"`, "", ""},
		"settings removed":       {node, "update", `"service_when_deployed":true,"bios_settings":"a"`, `"service_when_deployed":true`, "", ""},
		"servicing turned on":    {node, "update", `"bios_settings":"a"`, `"service_when_deployed":true,"bios_settings":"a"`, "", "host may be serviced"},
		"drift":                  {node, "update", `"service_when_deployed":true,"bios_settings":"a","bios_drift":{"x":"y"}`, `"service_when_deployed":true,"bios_settings":"a"`, "", "host may be serviced"},
		"unknown firmware":       {node, "update", `"service_when_deployed":true,"firmware":[{}]`, `"service_when_deployed":true,"firmware":[{}]`, `"firmware":[{"url":true}]`, "host may be serviced"},
		"firmware by a cleaning": {node, "update", "", `"service_when_deployed":true,"firmware":[{}],"disk_action":"clean"`, "", "host may be cleaned"},

		"allocation": {"ironic_allocation", "delete", "", "", "", ""},
		"cache":      {"ironic_image_cache", "delete create", "", "", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			attributes := func(own string) string {
				return "{" + strings.TrimSuffix(`"name":"host","node_uuid":"UUID-1","disk_action":"none",`+own, ",") + "}"
			}
			change := changeOf(ours, row.resourceType, row.actions, fmt.Sprintf(`"before":%s,"after":%s,"after_unknown":{%s}`, attributes(row.before), attributes(row.after), row.unknown))
			expectRisks(t, planWith(`"resource_changes":[`+change+`]`), row.want)
			expectRisks(t, planWith(`"deferred_changes":[{"resource_change":`+change+`}]`), row.want)
		})
	}
}

func TestRisksOfActions(t *testing.T) {
	const onKnown = `"config_values":{"node_uuid":"uuid-1"}`
	for _, row := range []struct{ actionType, config, want string }{
		{"ironic_power", `"config_values":{"node_uuid":"host","target":" Power  ON\n"}`, ""},
		{"ironic_power", `"config_values":{"node_uuid":"host","target":"soft rebooting"}`, "host may be rebooted"},
		{"ironic_power", `"config_unknown":{"node_uuid":true,"target":true}`, "(known after apply) may go down"},
		{"ironic_clean", onKnown, "known may be cleaned"},
		{"ironic_service", onKnown, "known may be serviced"},
		{"ironic_rescue", onKnown, "known may be rebooted into rescue"},
		{"ironic_unrescue", onKnown, "known may be rebooted out of rescue"},
		{"ironic_inspect", onKnown, "known may be rebooted for inspection"},
		{"ironic_newer", onKnown, "known may go down"},
	} {
		t.Run(row.actionType, func(t *testing.T) {
			action := invocationOf(ours, row.actionType, row.config)
			expectRisks(t, planWith(`"action_invocations":[`+action+`]`), row.want)
			expectRisks(t, planWith(`"deferred_action_invocations":[{"action_invocation":`+action+`}]`), row.want)
		})
	}
}

func TestOnlyThisProviderCountsUnderAnySource(t *testing.T) {
	const both = "host may be undeployed; known may be cleaned"
	for provider, want := range map[string]string{
		"registry.opentofu.org/metalseed/ironic": both,
		"openshift/local/ironic":                 both,
		"example.com/ironic/other":               "",
	} {
		expectRisks(t, planWith(`"resource_changes":[`+changeOf(provider, "ironic_deployment", "delete", `"before":{"node_name":"host"}`)+
			`],"action_invocations":[`+invocationOf(provider, "ironic_clean", `"config_values":{"node_uuid":"uuid-1"}`)+`]`), want)
	}
}

func TestSensitiveNamesAreHidden(t *testing.T) {
	for _, members := range []string{
		`"resource_changes":[` + changeOf(ours, "ironic_node", "create", `"after":{"name":"hunter2","disk_action":"clean"},"after_sensitive":{"name":true}`) + `]`,
		`"resource_changes":[` + changeOf(ours, "ironic_node", "create", `"after":{"name":"hunter2","disk_action":"clean"},"after_sensitive":true`) + `]`,
		`"action_invocations":[` + invocationOf(ours, "ironic_clean", `"config_values":{"node_uuid":"hunter2"},"config_sensitive":{"node_uuid":true}`) + `]`,
		`"action_invocations":[` + invocationOf(ours, "ironic_clean", `"config_values":{"node_uuid":"uuid-2"}`) + `]`,
	} {
		expectRisks(t, planWith(members), "(sensitive value) may be cleaned")
	}
}

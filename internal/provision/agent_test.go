package provision

import (
	"maps"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

var noon = time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)

// agentHost describes a host that is on. Each duration says how long before noon the event was, and zero means never.
type agentHost struct {
	state                     ironic.State
	powered, inspected, heard time.Duration
	hasURL, tokenOnCD, off    bool
	lastError                 string
	fields                    map[string]any
}

func (h agentHost) node() *ironic.Node {
	node := &ironic.Node{Status: ironic.Status{State: h.state, PowerState: "power on", LastError: h.lastError}}
	notes := map[string]any{}
	for key, ago := range map[string]time.Duration{"last_power_state_change": h.powered, "agent_last_heartbeat": h.heard} {
		if ago != 0 {
			notes[key] = noon.Add(-ago).Format("2006-01-02T15:04:05.000000")
		}
	}
	if h.inspected != 0 {
		node.InspectedAt = noon.Add(-h.inspected).Format("2006-01-02T15:04:05+00:00")
	}
	if h.hasURL {
		notes["agent_url"] = "https://192.0.2.10:9999"
	}
	if h.tokenOnCD {
		notes["agent_secret_token_pregenerated"] = "******"
	}
	if h.off {
		node.PowerState = "power off"
	}
	node.Fields = ironic.Document{"driver_internal_info": notes, "boot_interface": "ipxe", "deploy_interface": "direct", "inspect_interface": "agent"}
	maps.Copy(node.Fields, h.fields)
	return node
}

func TestJudgeAgent(t *testing.T) {
	const minute, week = time.Minute, 7 * 24 * time.Hour
	byBMC := map[string]any{"inspect_interface": "redfish"}
	outdated := map[string]any{"extra": JSONForm(ironic.Document{marker.Key: marker.Node{
		Header: marker.NewHeader("x"), OutdatedAgent: ironic.Agent{PoweredAt: noon.Add(-time.Hour)}.Boot(),
	}})}
	for label, test := range map[string]struct {
		host         agentHost
		clean, write agentVerdict
	}{
		"off":                       {agentHost{off: true, powered: minute, inspected: minute}, leaveToIronic, leaveToIronic},
		"on, and never inspected":   {agentHost{}, leaveToIronic, leaveToIronic},
		"its agent waits":           {agentHost{powered: time.Hour, heard: minute, hasURL: true}, leaveToIronic, leaveToIronic},
		"its agent is a week old":   {agentHost{powered: week, heard: minute, hasURL: true}, powerOffFirst, avoidFastTrack},
		"its settings have changed": {agentHost{powered: time.Hour, heard: minute, hasURL: true, fields: outdated}, powerOffFirst, avoidFastTrack},
		"booted since that change":  {agentHost{powered: 9 * minute, heard: minute, hasURL: true, fields: outdated}, leaveToIronic, leaveToIronic},
		"just inspected":            {agentHost{powered: 4 * minute, inspected: time.Second}, leaveToIronic, awaitHeartbeat},
		"inspected by its BMC":      {agentHost{inspected: time.Second, fields: byBMC}, powerOffFirst, avoidFastTrack},
		"the same, long ago":        {agentHost{inspected: time.Hour, fields: byBMC}, leaveToIronic, leaveToIronic},
		"rebooted since inspection": {agentHost{powered: minute, inspected: 2 * minute}, powerOffFirst, avoidFastTrack},
		"a step has just failed":    {agentHost{powered: 4 * minute, inspected: 2 * minute, heard: minute, lastError: "no"}, avoidFastTrack, avoidFastTrack},
		"has left virtual media":    {agentHost{off: true, tokenOnCD: true}, avoidFastTrack, avoidFastTrack},
		"may not be powered off": {
			agentHost{powered: week, heard: minute, hasURL: true, fields: map[string]any{"disable_power_off": true}}, avoidFastTrack, avoidFastTrack,
		},
	} {
		test.host.state = ironic.Manageable
		if got := judgeAgent(test.host.node(), ironic.VerbProvide, noon); got != test.clean {
			t.Errorf("%s: the verdict before a cleaning is %d, want %d", label, got, test.clean)
		}
		test.host.state = ironic.Available
		if got := judgeAgent(test.host.node(), ironic.VerbDeploy, noon); got != test.write {
			t.Errorf("%s: the verdict before a deploy is %d, want %d", label, got, test.write)
		}
	}
}

func TestOnlyAHostThatIsKnownToRunItsAgentIsPoweredOff(t *testing.T) {
	const idle, minute = ironic.Available, time.Minute
	for label, test := range map[string]struct {
		host          agentHost
		aborted, want bool
	}{
		"its agent waits":                  {agentHost{state: idle, heard: minute, hasURL: true}, false, true},
		"just inspected":                   {agentHost{state: idle, powered: 4 * minute, inspected: time.Second}, false, true},
		"its inspection was aborted":       {agentHost{state: idle, powered: minute}, true, true},
		"its inventory was refused":        {agentHost{state: idle, powered: minute, lastError: "failed to run inspection hooks: no"}, false, true},
		"on, with no sign of an agent":     {agentHost{state: idle}, false, false},
		"its heartbeat is from a backup":   {agentHost{state: idle, heard: time.Hour, hasURL: true}, false, false},
		"its inspection is from a backup":  {agentHost{state: idle, powered: 2 * time.Hour, inspected: time.Hour}, false, false},
		"deployed, with a stray heartbeat": {agentHost{state: ironic.Active, heard: minute, hasURL: true}, false, false},
	} {
		if got := runsOnlyAgent(test.host.node(), test.aborted, noon); got != test.want {
			t.Errorf("%s: got %t", label, got)
		}
	}
}

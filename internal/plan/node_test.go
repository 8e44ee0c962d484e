package plan

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

func machine(name string) hardware.Machine {
	return hardware.Machine{BMC: hardware.BMCLocation{Host: "bmc-" + name}, MACs: []string{"mac-" + name}}
}

func node(name string) NodeSettings {
	return NodeSettings{Name: name, Label: name, Machine: machine(name), OnDestroy: NodeDelete}
}

func enrolled(state ironic.State) Enrolled {
	return Enrolled{NodeSettings: node("h"), UUID: "uuid", Claim: "claim", NodeNotes: NodeNotes{Progress: Progress{State: state}}}
}

func bios(value string) []hardware.Step {
	return []hardware.Step{{Args: map[string]any{"Turbo": value}}}
}

func TestUpdateNode(t *testing.T) {
	const cleaned = "Host h will be cleaned"
	available, tuned := Lifecycle{Available: true}, Lifecycle{Available: true, Clean: true, Hardware: Hardware{BIOS: bios("on")}}
	for name, row := range map[string]struct {
		state  ironic.State
		want   Lifecycle
		edit   func(*Enrolled, *NodeSettings)
		action DiskAction
		says   string
	}{
		"already available":   {ironic.Available, available, nil, None, ""},
		"only inspected":      {ironic.Manageable, Lifecycle{Inspect: true}, nil, None, ""},
		"made available":      {ironic.Manageable, available, nil, Clean, cleaned},
		"with cleaning off":   {ironic.Manageable, available, func(_ *Enrolled, want *NodeSettings) { want.AutomatedClean = new(bool) }, None, ""},
		"an unknown flag":     {ironic.Manageable, Lifecycle{}, func(_ *Enrolled, want *NodeSettings) { want.Unknown = []string{"available"} }, Undecided, "Host h may be cleaned"},
		"new BIOS settings":   {ironic.Available, tuned, nil, Clean, cleaned},
		"applied settings":    {ironic.Available, tuned, func(have *Enrolled, _ *NodeSettings) { have.CleanedWith = seal("uuid", tuned.firstDigest()) }, None, ""},
		"an unsealed marker":  {ironic.Available, tuned, func(have *Enrolled, _ *NodeSettings) { have.CleanedWith = tuned.firstDigest() }, None, ""},
		"imported settings":   {ironic.Available, tuned, func(have *Enrolled, _ *NodeSettings) { have.Imported, have.Claim = true, "" }, None, ""},
		"settings that wait":  {ironic.Active, tuned, nil, None, "Hardware settings of host h must wait"},
		"another BMC alone":   {ironic.Active, Lifecycle{}, func(_ *Enrolled, want *NodeSettings) { want.Machine.BMC.Host = "typo" }, None, "Host h gets another BMC"},
		"another motherboard": {ironic.Active, Lifecycle{}, func(_ *Enrolled, want *NodeSettings) { want.Machine = machine("new") }, None, ""},
		"adopted":             {ironic.Enroll, Lifecycle{Adopt: true, Available: true}, nil, None, "Host h will be adopted"},
		"adopt, but too late": {ironic.Available, Lifecycle{Adopt: true, Clean: true, Hardware: Hardware{BIOS: bios("on")}}, nil, Clean, cleaned},
		"lost":                {ironic.Active, tuned, func(have *Enrolled, _ *NodeSettings) { have.Lost = Unexplained }, None, "!Ironic does not know host h"},
	} {
		t.Run(name, func(t *testing.T) {
			have, want := enrolled(row.state), node("h")
			if want.Lifecycle = row.want; row.edit != nil {
				row.edit(&have, &want)
			}
			decision := wipesAllowed.UpdateNode(have, want)
			if says(t, decision.Notices, row.says); decision.Action != row.action {
				t.Errorf("got %q, want %q", decision.Action, row.action)
			}
			if locked := (Policy{}).UpdateNode(have, want); locked.Action != None || (row.action == Clean && !locked.Notices.HasError()) {
				t.Errorf("under allow_wipe = false, got %+v", locked)
			}
		})
	}
}

func TestLostNodeIsNeverCleanedUnderAdopt(t *testing.T) {
	for state, want := range map[ironic.State]string{
		ironic.Active:    "Host h will be adopted again",
		ironic.Available: "Host h is enrolled again, and not cleaned",
	} {
		have, settings := enrolled(state), node("h")
		have.Lost, settings.Lifecycle = Recoverable, Lifecycle{Inspect: true, Available: true}
		decision := Policy{AllowWipe: true, OnLostHost: LostAdopt}.UpdateNode(have, settings)
		says(t, decision.Notices, want)
		if work := settings.Lifecycle.Remaining(decision.Progress); decision.Action != None || !decision.Pending || work != (Work{Adopt: state == ironic.Active}) {
			t.Errorf("%s: got %+v and %+v", state, decision, work)
		}
	}
}

func TestMachineIsItsBMCAndItsMACs(t *testing.T) {
	const refused = "!Node h would point at another machine"
	fleet := []KnownNode{{UUID: "uuid", Label: "h", Machine: machine("h")}, {UUID: "2", Label: "runs", Machine: machine("runs"), Deployed: true}, {UUID: "3", Label: "idle", Machine: machine("idle")}}
	for name, row := range map[string]struct {
		state ironic.State
		to    hardware.Machine
		says  string
	}{
		"a new motherboard":    {ironic.Active, machine("new"), ""},
		"a running host's BMC": {ironic.Available, hardware.Machine{BMC: machine("runs").BMC}, refused},
		"a running host's MAC": {ironic.Available, hardware.Machine{MACs: machine("runs").MACs}, refused},
		"from running to idle": {ironic.Active, machine("idle"), refused},
		"an idle host's BMC":   {ironic.Available, machine("idle"), refused},
		"an idle host's MAC":   {ironic.Available, hardware.Machine{MACs: machine("idle").MACs}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			want := node("h")
			want.Machine = row.to
			says(t, CheckNewMachine(enrolled(row.state), want, fleet), row.says)
		})
	}

	twin := node("twin")
	twin.Machine = machine("runs")
	says(t, CheckNewNode(twin, "", fleet[1]), "!Node twin is a machine that already runs")
	says(t, CheckNewNode(twin, "2", fleet[1]), "")
	twin.Machine = machine("h")
	if got := SameMachine(enrolled(ironic.Active), twin); got != "BMC bmc-h" {
		t.Errorf("a renamed node shares %q", got)
	}
	if got := SameMachine(enrolled(ironic.Active), node("new")); got != "" {
		t.Errorf("another node shares %q", got)
	}
}

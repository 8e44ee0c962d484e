package plan

import (
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

func TestCreate(t *testing.T) {
	old, digest := running(), settings().Digest("uuid")
	site := func(state ironic.State, digest string, finished bool) Site {
		if state == "" {
			return Site{UUID: "uuid", Label: "h"}
		}
		mark := marker.Deployment{Header: marker.NewHeader(digest), Phase: map[bool]marker.Phase{true: marker.Finished, false: marker.Deploying}[finished]}
		node := &ironic.Node{Status: ironic.Status{Name: "h", State: state}}
		if node.UUID = "uuid"; digest != "" {
			node.Fields = ironic.Document{"instance_info": map[string]any{marker.Key: mark}}
		}
		return SiteOf(node)
	}
	tornDown := old
	tornDown.TearingDown = true
	handedOn := func(digest string, kind marker.HandOn) Site {
		found := site(ironic.Active, digest, true)
		found.HandedOn = kind
		return found
	}
	for name, row := range map[string]struct {
		create Create
		action DiskAction
		says   string
	}{
		"an available node":       {Create{Site: site(ironic.Available, "", false)}, Deploy, "Host h will be imaged"},
		"no answer from Ironic":   {Create{Site: site("", "", false)}, Deploy, "Host h will be imaged"},
		"a node of the same plan": {Create{Site: Site{NewNodes: []string{"a", "b"}}}, Deploy, "Host a or b will be imaged"},
		"an allocation":           {Create{Site: Site{Allocated: true}}, Deploy, "Host that is chosen during apply will be imaged"},
		"an interrupted deploy":   {Create{Site: site(ironic.DeployWait, digest, false)}, Deploy, "Host h will be imaged"},
		"its own system":          {Create{Site: site(ironic.Active, digest, true)}, None, "Host h will be taken over"},
		"another system":          {Create{Site: site(ironic.Active, "", false), NothingRefreshed: true}, Deploy, "!Host h already runs another system"},
		"other settings":          {Create{Site: site(ironic.Active, "other", true), NothingRefreshed: true}, Reimage, "Apply will fail for host h"},
		"a failed teardown":       {Create{Site: site(ironic.TeardownFailed, digest, true), NothingRefreshed: true}, Deploy, "!Host h already runs another system"},
		"a taint":                 {Create{Site: site(ironic.Active, digest, true), Replaces: &old}, Reimage, "Host h will be reimaged"},
		"after its undeploy":      {Create{Site: site(ironic.Available, "", false), AfterDestroy: true}, Reimage, ""},
		"a taint that was cut":    {Create{Site: handedOn(digest, marker.ReimageAlways)}, Reimage, "Host h will be reimaged"},
		"a change that was cut":   {Create{Site: handedOn("other", marker.ReimageIfChanged)}, Reimage, "Host h will be reimaged"},
		"a change that is undone": {Create{Site: handedOn(digest, marker.ReimageIfChanged)}, None, "Host h is taken back as it runs"},
		"an unknown node, beside a change that was cut": {
			Create{MayBeHandedOn: true}, Undecided, "Host that is chosen during apply will be imaged",
		},
		"a taint amid its undeploy": {
			Create{Site: site(ironic.CleanFailed, "", false), Replaces: &tornDown}, Undecided, "Host h will be reimaged",
		},
		"a taint and a move": {
			Create{Site: Site{UUID: "other", Label: "other"}, Leaves: &old}, Deploy, "Host other will be imaged; Host h will be undeployed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			row.create.Want = settings()
			decision := wipesAllowed.Create(row.create)
			if decision.Action != row.action || (decision.Takeover != "") != strings.HasSuffix(row.says, "taken over") {
				t.Errorf("got action %q and takeover %q, want %q", decision.Action, decision.Takeover, row.action)
			}
			says(t, decision.Notices, row.says)
		})
	}
}

func TestWhatAReplacementOwes(t *testing.T) {
	other, unknown := settings(), settings()
	other.UserData, unknown.Unknown = "two", []string{"user_data"}
	for name, row := range map[string]struct {
		create Create
		action DiskAction
		handOn marker.HandOn
	}{
		"a taint":                     {Create{Want: settings()}, Reimage, marker.ReimageAlways},
		"a taint and other content":   {Create{Want: other}, Reimage, marker.ReimageIfChanged},
		"a taint and unknown content": {Create{Want: unknown}, Reimage, marker.ReimageAlways},
		"other content":               {Create{Want: other, ForContent: true}, Reimage, marker.ReimageIfChanged},
		"unknown content":             {Create{Want: unknown, ForContent: true}, Undecided, marker.ReimageIfChanged},
		"the node is replaced too":    {Create{}, Reimage, ""},
	} {
		old := running()
		row.create.Replaces = &old
		if got := wipesAllowed.Create(row.create); got.Action != row.action || got.HandOn != row.handOn {
			t.Errorf("%s: got %q and %q", name, got.Action, got.HandOn)
		}
	}
}

func TestHowADestroyTakesItsHostDown(t *testing.T) {
	member := running()
	member.Rollout.Group = "g"
	for name, row := range map[string]struct {
		have        Deployed
		destruction Destruction
		way         Way
		says        string
	}{
		"no group":           {running(), Destruction{}, WithoutTurn, ""},
		"others stay":        {member, Destruction{}, InTurn, ""},
		"the whole group":    {member, Destruction{GroupEnds: true}, WithoutTurn, ""},
		"the same node":      {member, Destruction{Replaced: true, Seen: true, SameNode: true}, ComesBack, ""},
		"another node":       {running(), Destruction{Replaced: true, Seen: true}, Replaced, ""},
		"a taint, and blind": {running(), Destruction{Replaced: true}, InTurn, "!Host h was not undeployed"},
	} {
		t.Run(name, func(t *testing.T) {
			removal, refusals := wipesAllowed.Remove(row.have, row.destruction)
			if says(t, refusals, row.says); removal.Way != row.way {
				t.Errorf("got way %d, want %d", removal.Way, row.way)
			}
		})
	}
}

func TestDestroy(t *testing.T) {
	const undeployed = "Host h will be undeployed"
	for name, row := range map[string]struct {
		edit         func(*Deployed)
		says, detail string
	}{
		"a running host":    {func(*Deployed) {}, undeployed, "Data on its disks will be lost"},
		"no cleaning":       {func(d *Deployed) { d.SkipsCleaning = true }, undeployed, "Its disks are not cleaned"},
		"a failed cleaning": {func(d *Deployed) { d.TearingDown = true }, "Host h will be cleaned", "has not succeeded yet"},
		"protected":         {func(d *Deployed) { d.Protected = true }, undeployed + "; !Host h is protected", ""},
		"forgotten":         {func(d *Deployed) { d.Forgets = true }, "", ""},
		"someone else's":    {func(d *Deployed) { d.Taken = true }, "", ""},
		"old state":         {func(d *Deployed) { d.FinishedAt = "tuesday" }, "!State is older than host h", ""},
		"lost":              {func(d *Deployed) { d.Lost = Unexplained }, "!Ironic does not know host h", "on_lost_host"},
		"lost, under adopt": {func(d *Deployed) { d.Lost = Recoverable }, "Host h is only removed from state", "neither undeployed nor cleaned"},
	} {
		t.Run(name, func(t *testing.T) {
			have := running()
			row.edit(&have)
			notices := wipesAllowed.Destroy(have)
			if says(t, notices, row.says); len(notices) > 0 && !strings.Contains(notices[0].Detail, row.detail) {
				t.Errorf("%q lacks %q", notices[0].Detail, row.detail)
			}
		})
	}
	says(t, Policy{}.Destroy(running()), "!Plan would touch the disks of host h")
}

func TestOnMissing(t *testing.T) {
	const gone = "Host h was running, and is gone from Ironic"
	for _, row := range []struct {
		policy            OnLostHost
		ran, databaseLost bool
		loss              Loss
		says              string
	}{
		{"", false, true, "", ""},
		{"", true, false, Deleted, ""},
		{LostRedeploy, true, false, "", gone},
		{"", true, true, Unexplained, ""},
		{LostRedeploy, true, true, "", gone},
		{LostAdopt, true, false, Recoverable, ""},
		{LostAdopt, false, true, Recoverable, ""},
	} {
		loss, notices := Policy{OnLostHost: row.policy}.OnMissing(Missing{Label: "h", Ran: row.ran, DatabaseLost: row.databaseLost})
		if says(t, notices, row.says); loss != row.loss {
			t.Errorf("%+v: got %q", row, loss)
		}
		if loss, notices := (Policy{OnLostHost: row.policy}).OnMissing(Missing{Ran: row.ran, DatabaseLost: row.databaseLost, DeletedByApply: true}); loss != "" || notices != nil {
			t.Errorf("%+v, deleted by an apply: got %q, %v", row, loss, notices)
		}
	}
}

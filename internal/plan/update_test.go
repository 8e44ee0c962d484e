package plan

import (
	"cmp"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

func image(url string) ironic.Document { return ironic.Document{"image_source": url} }

func settings() Settings {
	return Settings{Node: "uuid", Content: Content{InstanceInfo: image("http://mirror.invalid/one"), UserData: "one\n"}}
}

// running is host h, deployed from settings().
func running() Deployed {
	return Deployed{
		Settings: settings(), UUID: "uuid", NodeName: "h", Claim: "claim", DeployedAt: "monday",
		Notes: Notes{Observation: Observation{State: ironic.Active, FinishedAt: "monday"}},
	}
}

type edit func(*Update)

func newImage(u *Update)    { u.Want.InstanceInfo = image("http://mirror.invalid/two") }
func newUserData(u *Update) { u.Want.UserData = "two" }
func imported(u *Update)    { u.Have.Imported, u.Have.UserData, u.Want.UserData = true, "", "" }
func protected(u *Update)   { u.Have.Protected, u.Want.Protected = true, true }
func forgets(u *Update)     { u.Have.Forgets, u.Want.Forgets = true, true }
func outdated(u *Update)    { u.Have.FinishedAt = "tuesday" }
func duringApply(u *Update) { u.Refreshed = false }
func unknownNode(u *Update) { u.Node, u.Want.Node = UnknownNode, "" }
func otherNode(u *Update)   { u.Node, u.Destination = OtherNode, Site{Label: "other"} }

func rolls(u *Update) { u.Want.Rollout = rollout.Settings{HasRollout: true, Group: "g"} }
func notReady(u *Update) {
	u.Have.UnfinishedReimage, u.Have.UnreadyDigest = true, u.Want.Digest("uuid")
}

func nodePlan(planned NodePlan) edit { return func(u *Update) { u.NodePlan = planned } }

// ignored is a state that took a new image under on_change = "ignore", while the host kept the first.
func ignored(u *Update) {
	u.Have.MarkerDigest, u.Have.OnChange = u.Have.Digest("uuid"), ChangeIgnore
	u.Have.InstanceInfo = image("http://mirror.invalid/two")
}

func onChange(value OnChange) edit { return func(u *Update) { u.Want.OnChange = value } }
func lost(loss Loss) edit          { return func(u *Update) { u.Have.Lost = loss } }
func unknown(attribute string) edit {
	return func(u *Update) { u.Want.Unknown = append(u.Want.Unknown, attribute) }
}

func TestUpdate(t *testing.T) {
	const reimaged, mayReimage = "Host h will be reimaged", "Host h may be reimaged"
	const rebuilt, mayRebuild = "Host h will be rebuilt", "Host h may be rebuilt"
	locked, adopts := &Policy{}, &Policy{OnLostHost: LostAdopt}
	for name, row := range map[string]struct {
		policy *Policy
		edits  []edit
		step   Method
		action DiskAction
		says   string
	}{
		"nothing":         {nil, nil, ByRecording, None, ""},
		"CRLF and a BOM":  {nil, []edit{func(u *Update) { u.Want.UserData = "\ufeffone\r\n" }}, ByRecording, None, ""},
		"another mirror":  {nil, []edit{func(u *Update) { u.Want.InstanceInfo = image("https://other.invalid/one") }}, ByRecording, None, ""},
		"a new signature": {nil, []edit{func(u *Update) { u.Want.InstanceInfo = image("http://mirror.invalid/one?sig=2&se=3") }}, ByRecording, None, ""},
		"a key that the host already has": {nil, []edit{func(u *Update) {
			u.Want.InstanceInfo["root_gb"], u.Held = 20, ironic.Document{"root_gb": 20}
		}}, ByRecording, None, ""},

		"a new image":           {nil, []edit{newImage}, ByRebuild, Rebuild, rebuilt},
		"new user data":         {nil, []edit{newUserData}, ByRebuild, Rebuild, rebuilt},
		"new network data":      {nil, []edit{func(u *Update) { u.Want.NetworkData = map[string]any{"links": 1} }}, ByRebuild, Rebuild, rebuilt},
		"a rebuild":             {nil, []edit{newImage, onChange(ChangeRebuild)}, ByRebuild, Rebuild, "Host h will be rebuilt"},
		"ignored":               {nil, []edit{newImage, onChange(ChangeIgnore)}, ByRecording, None, "Host h is not reimaged"},
		"an unfinished rebuild": {nil, []edit{onChange(ChangeRebuild), func(u *Update) { u.Have.UnfinishedRebuild = true }}, ByRebuild, Rebuild, "Host h will be rebuilt"},
		"an unfinished reimage": {nil, []edit{func(u *Update) { u.Have.UnfinishedReimage = true }}, ByReimage, Reimage, reimaged},
		"amid a teardown":       {nil, []edit{func(u *Update) { u.Have.TearingDown = true }}, ByReplacement, Undecided, reimaged},

		"unknown content":                      {nil, []edit{unknown("network_data")}, ByRebuild, Undecided, mayRebuild},
		"unknown content that differs":         {nil, []edit{newUserData, duringApply}, ByRebuild, Rebuild, rebuilt},
		"unknown content under replace":        {nil, []edit{unknown("user_data"), onChange(ChangeReplace)}, ByReplacement, Undecided, reimaged},
		"unknown content under rebuild":        {nil, []edit{unknown("user_data"), onChange(ChangeRebuild)}, ByRebuild, Undecided, "Host h may be rebuilt"},
		"an unknown node":                      {nil, []edit{unknownNode}, ByMove, Undecided, "Host h may be undeployed"},
		"an unknown node under replace":        {nil, []edit{unknownNode, onChange(ChangeReplace)}, ByMove, Undecided, "Host h may be undeployed"},
		"an unknown node that differs":         {nil, []edit{otherNode, duringApply}, ByMove, Reimage, "Host h will be undeployed"},
		"another node":                         {nil, []edit{otherNode, onChange(ChangeIgnore)}, ByMove, Reimage, "Host h will be undeployed; Host other will be imaged"},
		"a replaced node":                      {nil, []edit{unknownNode, func(u *Update) { u.NodePlan.Replaced = true }}, ByReplacement, Undecided, reimaged},
		"another node, for an allocated host":  {nil, []edit{otherNode, func(u *Update) { u.Have.Allocated = true }}, ByReplacement, Undecided, "Host h will be undeployed; Host other will be imaged"},
		"a member whose old node is destroyed": {nil, []edit{otherNode, rolls, nodePlan(NodePlan{Destroyed: true})}, ByReplacement, Undecided, "Host h will be undeployed; Host other will be imaged"},

		"replace":                       {nil, []edit{newImage, onChange(ChangeReplace)}, ByReplacement, Undecided, reimaged},
		"an unknown on_change":          {nil, []edit{newImage, unknown("on_change")}, ByRebuild, Undecided, mayReimage},
		"one that proves to be replace": {nil, []edit{newImage, onChange(ChangeReplace), duringApply}, ByReimage, Reimage, reimaged},
		"still ignored":                 {nil, []edit{ignored, newImage, onChange(ChangeIgnore)}, ByRecording, None, "Host h is not reimaged"},
		"no longer ignored":             {nil, []edit{ignored, newImage}, ByRebuild, Rebuild, rebuilt},
		"ignored, and then undone":      {nil, []edit{ignored}, ByRecording, None, ""},

		"reimage":                         {nil, []edit{newImage, onChange(ChangeReimage)}, ByReimage, Reimage, reimaged},
		"a rollout":                       {nil, []edit{newImage, rolls}, ByRebuild, Rebuild, rebuilt},
		"a rollout that is unknown":       {nil, []edit{newImage, unknown("rollout")}, ByRebuild, Rebuild, rebuilt},
		"a rollout to another node":       {nil, []edit{otherNode, rolls}, ByMove, Reimage, "Host h will be undeployed; Host other will be imaged"},
		"a rollout whose undeploy failed": {nil, []edit{newImage, rolls, func(u *Update) { u.Have.State = ironic.TeardownFailed }}, ByReimage, Reimage, reimaged},
		"only joining a group":            {locked, []edit{rolls}, ByRecording, None, ""},
		"not ready yet":                   {locked, []edit{newImage, notReady}, ByFinishing, None, "Host h has not been seen ready"},
		"not ready, and going back":       {nil, []edit{newImage, notReady, func(u *Update) { u.Want = settings() }}, ByReimage, Reimage, reimaged},
		"not ready, and unknown":          {nil, []edit{newImage, notReady, unknown("user_data")}, ByReimage, Undecided, mayReimage},

		"locked":                       {locked, []edit{newImage, onChange(ChangeReplace)}, ByReplacement, Undecided, "!Plan would touch the disks of host h"},
		"locked, and a rebuild":        {locked, []edit{newImage, onChange(ChangeRebuild)}, ByRecording, None, "!Plan would touch the disks of host h"},
		"locked, and unknown":          {locked, []edit{unknown("user_data")}, ByRecording, None, "Apply may fail for host h"},
		"protected":                    {nil, []edit{newImage, protected}, ByRebuild, Rebuild, rebuilt + "; !Host h is protected"},
		"unprotected in the same edit": {nil, []edit{newImage, func(u *Update) { u.Have.Protected = true }}, ByRebuild, Rebuild, rebuilt + "; !Host h is protected"},
		"protected, in place":          {nil, []edit{newImage, protected, onChange(ChangeReimage)}, ByReimage, Reimage, reimaged + "; !Host h is protected"},
		"never undeployed":             {nil, []edit{newImage, forgets, onChange(ChangeReimage)}, ByReimage, Reimage, reimaged + "; !Cannot replace a deployment that is never undeployed"},
		"old state":                    {nil, []edit{outdated}, ByRecording, None, "State is older than host h"},
		"old state, and a change":      {nil, []edit{outdated, newImage, onChange(ChangeRebuild)}, ByRebuild, Rebuild, "Host h will be rebuilt; !State is older than host h"},
		"old state catching up":        {nil, []edit{outdated, newImage, func(u *Update) { u.Have.MarkerDigest = u.Want.Digest("uuid") }}, ByCatchingUp, None, ""},

		"imported, with user data":        {nil, []edit{imported, newUserData}, ByRecording, None, "Host h is not reimaged"},
		"imported, then a new image":      {nil, []edit{imported, newImage}, ByRebuild, Rebuild, rebuilt},
		"imported, then an unknown image": {nil, []edit{imported, unknown("instance_info")}, ByRebuild, Undecided, mayRebuild},
		"importing with another image":    {nil, []edit{imported, newImage, func(u *Update) { u.JustImported = true }}, ByRecording, None, "!Imported host h runs another image"},
		"imported on another node":        {nil, []edit{imported, otherNode}, ByRecording, None, "!Imported deployment is on another node"},

		"lost":               {nil, []edit{lost(Unexplained)}, ByRecovering, None, "!Ironic does not know host h"},
		"lost, and adopted":  {adopts, []edit{lost(Recoverable)}, ByRecovering, None, "Host h will be adopted again"},
		"lost, and a change": {adopts, []edit{lost(Recoverable), newImage}, ByRecovering, None, "!Host h must be adopted first"},
	} {
		t.Run(name, func(t *testing.T) {
			update := Update{Have: running(), Want: settings(), Refreshed: true}
			for _, edit := range row.edits {
				edit(&update)
			}
			decision := cmp.Or(row.policy, &wipesAllowed).Update(update)
			if decision.Method != row.step || decision.Action != row.action {
				t.Errorf("got method %q and action %q, want %q and %q", decision.Method, decision.Action, row.step, row.action)
			}
			says(t, decision.Notices, row.says)
		})
	}
}

func TestDowntimeThatWritesNoDisk(t *testing.T) {
	dropsVIF := func(u *Update) { u.Have.VIFs = []string{"vif"} }
	for name, row := range map[string]struct {
		edits    []edit
		downtime marker.Reason
		adjusts  bool
	}{
		"nothing":                     {nil, "", false},
		"joining a group":             {[]edit{rolls}, "", true},
		"its node is rebooted":        {[]edit{nodePlan(NodePlan{Downtime: marker.ToReboot})}, marker.ToReboot, true},
		"a rebuild and a servicing":   {[]edit{newImage, nodePlan(NodePlan{Downtime: marker.ToService})}, marker.ToService, false},
		"a VIF is dropped":            {[]edit{dropsVIF}, marker.ToService, true},
		"a rebuild drops a VIF":       {[]edit{dropsVIF, newImage}, marker.ToService, false},
		"the VIFs are unknown":        {[]edit{dropsVIF, unknown("vifs")}, UndecidedDowntime, true},
		"its last turn is unfinished": {[]edit{func(u *Update) { u.Have.UnfinishedTurn = marker.ToReboot }}, "", true},
		"it was handed on":            {[]edit{func(u *Update) { u.Have.HandedOn = true }}, "", true},
		"it is someone else's":        {[]edit{func(u *Update) { u.Have.Taken = true }, nodePlan(NodePlan{Downtime: marker.ToReboot})}, "", false},
	} {
		update := Update{Have: running(), Want: settings(), Refreshed: true}
		for _, edit := range row.edits {
			edit(&update)
		}
		if got := wipesAllowed.Update(update); got.Downtime != row.downtime || got.Adjusts != row.adjusts {
			t.Errorf("%s: got downtime %q, and adjusts is %t", name, got.Downtime, got.Adjusts)
		}
	}
}

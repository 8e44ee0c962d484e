package plan

import (
	"cmp"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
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

func rolls(u *Update) { u.Want.Group, u.Want.WantedMembership = "g", "g" }
func notReady(u *Update) {
	u.Have.UnfinishedReimage, u.Have.UnreadyDigest = true, u.Want.Digest("uuid")
}

func onChange(value OnChange) edit { return func(u *Update) { u.Want.OnChange = value } }
func lost(loss Loss) edit          { return func(u *Update) { u.Have.Lost = loss } }
func unknown(attribute string) edit {
	return func(u *Update) { u.Want.Unknown = append(u.Want.Unknown, attribute) }
}

func TestUpdate(t *testing.T) {
	const reimaged, mayReimage = "Host h will be reimaged", "Host h may be reimaged"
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

		"a new image":           {nil, []edit{newImage}, ByReplacement, Undecided, reimaged},
		"new user data":         {nil, []edit{newUserData}, ByReplacement, Undecided, reimaged},
		"new network data":      {nil, []edit{func(u *Update) { u.Want.NetworkData = map[string]any{"links": 1} }}, ByReplacement, Undecided, reimaged},
		"a rebuild":             {nil, []edit{newImage, onChange(ChangeRebuild)}, ByRebuild, Rebuild, "Host h will be rebuilt"},
		"ignored":               {nil, []edit{newImage, onChange(ChangeIgnore)}, ByRecording, None, "Host h is not reimaged"},
		"an unfinished rebuild": {nil, []edit{onChange(ChangeRebuild), func(u *Update) { u.Have.UnfinishedRebuild = true }}, ByRebuild, Rebuild, "Host h will be rebuilt"},
		"an unfinished reimage": {nil, []edit{func(u *Update) { u.Have.UnfinishedReimage = true }}, ByReimage, Reimage, reimaged},
		"amid a teardown":       {nil, []edit{func(u *Update) { u.Have.TearingDown = true }}, ByReplacement, Undecided, reimaged},

		"unknown content":               {nil, []edit{unknown("network_data")}, ByReimage, Undecided, mayReimage},
		"unknown content that differs":  {nil, []edit{newUserData, duringApply}, ByReimage, Reimage, reimaged},
		"unknown content under replace": {nil, []edit{unknown("user_data"), onChange(ChangeReplace)}, ByReplacement, Undecided, reimaged},
		"unknown content under rebuild": {nil, []edit{unknown("user_data"), onChange(ChangeRebuild)}, ByRebuild, Undecided, "Host h may be rebuilt"},
		"an unknown node":               {nil, []edit{unknownNode}, ByMove, Undecided, "Host h may be undeployed"},
		"an unknown node under replace": {nil, []edit{unknownNode, onChange(ChangeReplace)}, ByMove, Undecided, "Host h may be undeployed"},
		"an unknown node that differs":  {nil, []edit{otherNode, duringApply}, ByMove, Reimage, "Host h will be undeployed"},
		"another node":                  {nil, []edit{otherNode, onChange(ChangeIgnore)}, ByReplacement, Undecided, "Host h will be undeployed; Host other will be imaged"},
		"a replaced node":               {nil, []edit{unknownNode, func(u *Update) { u.NodePlan.Replaced = true }}, ByReplacement, Undecided, reimaged},
		"a new BMC under a replacement": {nil, []edit{newImage, func(u *Update) { u.NodePlan.NewBMC = true }}, ByReplacement, Undecided, reimaged + "; Host h is undeployed through its old BMC"},

		"reimage":                         {nil, []edit{newImage, onChange(ChangeReimage)}, ByReimage, Reimage, reimaged},
		"a rollout":                       {nil, []edit{newImage, rolls}, ByReimage, Reimage, reimaged},
		"a rollout that is unknown":       {nil, []edit{newImage, unknown("rollout")}, ByReimage, Reimage, reimaged},
		"a rollout to another node":       {nil, []edit{otherNode, rolls}, ByMove, Reimage, "Host h will be undeployed; Host other will be imaged"},
		"a rollout whose undeploy failed": {nil, []edit{newImage, rolls, func(u *Update) { u.Have.State = ironic.TeardownFailed }}, ByReplacement, Undecided, reimaged},
		"only joining a group":            {locked, []edit{rolls}, ByAdjusting, None, ""},
		"not ready yet":                   {locked, []edit{newImage, notReady}, ByFinishing, None, "Host h has not been seen ready"},
		"not ready, and going back":       {nil, []edit{newImage, notReady, func(u *Update) { u.Want = settings() }}, ByReimage, Reimage, reimaged},
		"not ready, and unknown":          {nil, []edit{newImage, notReady, unknown("user_data")}, ByReimage, Undecided, mayReimage},

		"locked":                  {locked, []edit{newImage}, ByReplacement, Undecided, "!Plan would touch the disks of host h"},
		"locked, and a rebuild":   {locked, []edit{newImage, onChange(ChangeRebuild)}, ByRecording, None, "!Plan would touch the disks of host h"},
		"locked, and unknown":     {locked, []edit{unknown("user_data")}, ByRecording, None, "Apply may fail for host h"},
		"protected":               {nil, []edit{newImage, protected}, ByReplacement, Undecided, reimaged + "; !Host h is protected"},
		"protected, in place":     {nil, []edit{newImage, protected, duringApply}, ByReimage, Reimage, reimaged + "; !Host h is protected"},
		"never undeployed":        {nil, []edit{newImage, forgets}, ByReplacement, Undecided, reimaged + "; !Cannot replace a deployment that is never undeployed"},
		"old state":               {nil, []edit{outdated}, ByRecording, None, "State is older than host h"},
		"old state, and a change": {nil, []edit{outdated, newImage, onChange(ChangeRebuild)}, ByRebuild, Rebuild, "Host h will be rebuilt; !State is older than host h"},
		"old state catching up":   {nil, []edit{outdated, newImage, func(u *Update) { u.Have.MarkerDigest = u.Want.Digest("uuid") }}, ByCatchingUp, None, ""},

		"imported, with user data":        {nil, []edit{imported, newUserData}, ByRecording, None, "Host h is not reimaged"},
		"imported, then a new image":      {nil, []edit{imported, newImage}, ByReplacement, Undecided, reimaged},
		"imported, then an unknown image": {nil, []edit{imported, unknown("instance_info")}, ByReimage, Undecided, mayReimage},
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
				t.Errorf("got step %q and action %q, want %q and %q", decision.Method, decision.Action, row.step, row.action)
			}
			says(t, decision.Notices, row.says)
		})
	}
}

func TestPlanSpeaksOnceOfHostsThatGoDownTogether(t *testing.T) {
	var together Together
	member := Settings{Group: "g", Budget: "1", HasCheck: true}
	for _, row := range [][2]string{{"a", ""}, {"a", ""}, {"b", "Several running hosts go down together"}, {"c", ""}} {
		host := running()
		host.NodeName = row[0]
		says(t, together.GoesDown(host, settings()), row[1])
	}
	for _, want := range []string{"Hosts join group g as they go down", ""} {
		says(t, together.GoesDown(running(), member), want)
	}
	says(t, together.GoesDown(running(), Settings{Group: "g"}), "Group g has a member with no ready check")

	says(t, together.Member("a", member), "")
	says(t, together.Member("b", Settings{Group: "other", Budget: "2"}), "")
	says(t, together.Member("c", Settings{Group: "g", Budget: "2"}), "!Members of group g disagree on max_unavailable")
}

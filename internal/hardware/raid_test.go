package hardware

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const (
	hardwareRAID = `{"hardwareRAIDVolumes": [
		{"level": 1, "name": "os", "sizeGibibytes": 100, "rotational": false, "controller": "c0", "numberOfPhysicalDisks": 2, "physicalDisks": ["a", "b"]},
		{"level": "5+0", "rotational": true}], "softwareRAIDVolumes": null}`
	softwareRAID = `{"softwareRAIDVolumes": [{"level": "1", "physicalDisks": [{"deviceName": "/dev/sda"}, {"minSizeGigabytes": 9}]}]}`
)

func asJSON(t *testing.T, value any) string {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(text.String())
}

func planRAID(text, raidInterface string) (RAIDPlan, error) {
	raid, err := ParseRAID(text)
	if err != nil {
		return RAIDPlan{}, err
	}
	return raid.Plan(raidInterface)
}

func TestRAIDPlan(t *testing.T) {
	const (
		hardwareTarget = `{"logical_disks":[{"controller":"c0","disk_type":"ssd","is_root_volume":true,"number_of_physical_disks":2,` +
			`"physical_disks":["a","b"],"raid_level":"1","size_gb":100,"volume_name":"os"},{"disk_type":"hdd","raid_level":"5+0","size_gb":"MAX"}]}`
		softwareTarget = `{"logical_disks":[{"controller":"software","is_root_volume":true,` +
			`"physical_disks":[{"name":"s== /dev/sda"},{"size":">= 9"}],"raid_level":"1","size_gb":"MAX"}]}`
		softwareSteps = "raid.delete_configuration deploy.erase_devices_metadata raid.create_configuration"
	)
	for name, test := range map[string]struct{ text, raidInterface, target, steps string }{
		"unset":                   {"", "redfish", "null", ""},
		"null":                    {"\uFEFFnull\r\n", "redfish", "null", ""},
		"null lists":              {`{"hardwareRAIDVolumes": null}`, "redfish", "null", ""},
		"clear hardware":          {`{"hardwareRAIDVolumes": []}`, "redfish", "null", "raid.delete_configuration"},
		"clear software":          {`{"softwareRAIDVolumes": []}`, "agent", "null", "raid.delete_configuration deploy.erase_devices_metadata"},
		"clear the other kind":    {`{"softwareRAIDVolumes": []}`, "redfish", "null", ""},
		"nothing to clear":        {`{"hardwareRAIDVolumes": []}`, "no-raid", "null", ""},
		"hardware":                {hardwareRAID, "redfish", hardwareTarget, "raid.delete_configuration raid.create_configuration"},
		"software":                {softwareRAID, "agent", softwareTarget, softwareSteps},
		"software, any interface": {softwareRAID, "", softwareTarget, softwareSteps},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := planRAID(test.text, test.raidInterface)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := asJSON(t, plan.WithoutRootVolume().Target), strings.Replace(test.target, `"is_root_volume":true,`, "", 1); got != want {
				t.Errorf("without a root volume: got %s, want %s", got, want)
			}
			if got := asJSON(t, plan.Target); got != test.target {
				t.Errorf("target: got %s, want %s", got, test.target)
			}
			var steps []string
			for _, step := range plan.Steps {
				steps = append(steps, step.Interface+"."+step.Step)
			}
			if got := strings.Join(steps, " "); got != test.steps {
				t.Errorf("steps: got %q, want %q", got, test.steps)
			}
		})
	}
}

func TestRAIDNeedsAFittingInterface(t *testing.T) {
	for _, test := range []struct{ text, raidInterface, fragment string }{
		{hardwareRAID, "no-raid", "builds no volumes"},
		{hardwareRAID, "agent", "software RAID only"},
		{softwareRAID, "redfish", `set raid_interface to "agent"`},
	} {
		_, err := planRAID(test.text, test.raidInterface)
		wantError(t, test.raidInterface, err, test.fragment)
	}
}

func TestParseRAIDNamesThePlace(t *testing.T) {
	hardware := func(volumes string) string { return `{"hardwareRAIDVolumes": [` + volumes + `]}` }
	software := func(volumes string) string { return `{"softwareRAIDVolumes": [` + volumes + `]}` }
	for _, test := range [][2]string{
		{"{\r\n  \"a\": ]}", "line 2, column 8"},
		{"{} {}", "line 1, column 4"},
		{"[]", "expected an object, found array"},
		{`{"volumes": []}`, `unknown field "volumes"`},
		{strings.Repeat(" ", MaxJSONBytes+1), "over the limit"},
		{hardware(`{"level": 1}, {"level": 3}`), "hardwareRAIDVolumes[1].level:"},
		{hardware(`{"level": 1, "size": 3}`), `hardwareRAIDVolumes[0]: unknown field "size"`},
		{hardware(`{"level": 1, "sizeGibibytes": "big"}`), "[0].sizeGibibytes: expected a whole number"},
		{hardware(`{"level": 1, "sizeGibibytes": -1}`), "[0].sizeGibibytes: must not"},
		{hardware(`{"level": 1, "name": "a"}, {"level": 1, "name": "a"}`), "[1].name:"},
		{hardware(`{"level": 1, "physicalDisks": ["a"]}`), "[0].controller:"},
		{hardware(`{"level": 1, "physicalDisks": ["a"], "numberOfPhysicalDisks": 2}`), "[0].numberOfPhysicalDisks:"},
		{software(`{"level": 0}`), "softwareRAIDVolumes[0].level: must be 1"},
		{software(`{}, {}, {}`), "at most 2"},
		{software(`{"level": 1, "physicalDisks": [{}]}`), "at least two"},
		{software(`{"level": 1, "physicalDisks": [{}, {"hctl": "x"}]}`), "softwareRAIDVolumes[0].physicalDisks[1]: root device hint hctl"},
	} {
		_, err := ParseRAID(test[0])
		wantError(t, test[0], err, test[1])
	}
}

func FuzzParseRAID(f *testing.F) {
	f.Add(hardwareRAID)
	f.Add(softwareRAID)
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := planRAID(text, "")
		if err == nil && (plan.Target != nil) != strings.Contains(asJSON(t, plan.Steps), "create_configuration") {
			t.Errorf("target and steps disagree: %+v", plan)
		}
	})
}

func TestRootVolumeIsTheOneThatSaysSo(t *testing.T) {
	raid, err := ParseRAID(`{"hardwareRAIDVolumes": [{"level": "5"}, {"level": "1", "rootVolume": true}]}`)
	if err != nil {
		t.Fatal(err)
	}
	plan, _ := raid.Plan("redfish")
	const want = "[map[raid_level:5 size_gb:MAX] map[is_root_volume:true raid_level:1 size_gb:MAX]]"
	if got := fmt.Sprint(plan.Target["logical_disks"]); got != want || strings.Contains(fmt.Sprint(plan.WithoutRootVolume().Target), "root") {
		t.Errorf("got %s, and under hints %v", got, plan.WithoutRootVolume().Target)
	}
	if _, err := ParseRAID(`{"hardwareRAIDVolumes": [{"level": "1", "rootVolume": true}, {"level": "1", "rootVolume": true}]}`); err == nil {
		t.Error("two root volumes are accepted")
	}
}

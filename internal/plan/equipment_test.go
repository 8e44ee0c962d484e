package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

func setting(t *testing.T, name, value string) []hardware.Step {
	t.Helper()
	return mustParse(t, hardware.ParseBIOSSettings, fmt.Sprintf(`[{"name": %q, "value": %s}]`, name, value))
}

func TestBIOSSettingsAreCheckedAgainstTheList(t *testing.T) {
	lower, upper, length := int64(1), int64(64), 4
	list := BIOSList{
		{Name: "LogicalProc", Value: "Enabled", Type: "Enumeration", AllowableValues: []string{"Enabled", "Disabled"}},
		{Name: "Nps", Value: "1", Type: "Enumeration", AllowableValues: []string{"1", "2"}},
		{Name: "Cores", Value: "8", Type: "Integer", LowerBound: &lower, UpperBound: &upper},
		{Name: "Quiet", Value: "1", Type: "Boolean"},
		{Name: "Slot1Tag", Type: "String", MaxLength: &length},
		{Name: "AdminKey", Type: "Password"},
	}
	for _, row := range []struct {
		name, value, says string
		// evenIfOutdated marks the mistakes that newer firmware could not explain.
		evenIfOutdated bool
	}{
		{"LogicalProc", `"Disabled"`, "", false},
		{"Cores", "64", "", false},
		{"Quiet", "false", "", false},
		{"AdminKey", `"hunter2"`, "", false},
		{"UnlistedPassword", `"hunter2"`, "", false},
		{"LogicalProcs", `"hunter2"`, `did you mean "LogicalProc"?`, true},
		{"logicalproc", `"Enabled"`, `did you mean "LogicalProc"?`, true},
		{"Hyperthreading", `"hunter2"`, "is not a setting", false},
		{"Slot2Tag", `"a"`, "is not a setting", false},
		{"LogicalProc", `"disabled"`, `write "Disabled"`, true},
		{"LogicalProc", `"hunter2"`, `one of "Enabled", "Disabled"`, false},
		{"Nps", "2", `write "2"`, true},
		{"Cores", `"8"`, "without quotes", true},
		{"Cores", "65", "from 1 to 64", false},
		{"Quiet", `"true"`, "true or false", true},
		{"Slot1Tag", "7", "in quotes", true},
		{"Slot1Tag", `"hunter2"`, "at most 4", false},
	} {
		steps := setting(t, row.name, row.value)
		got := strings.Join(list.Mistakes(steps, false), "\n")
		if (got == "") != (row.says == "") || !strings.Contains(got, row.says) || strings.Contains(got, "hunter2") || (list.Mistakes(steps, true) != nil) != row.evenIfOutdated {
			t.Errorf("%+v: got %q, and for an outdated list %q", row, got, list.Mistakes(steps, true))
		}
	}
	if got := (BIOSList{{Name: "Turbo", Value: "On"}}).Mistakes(setting(t, "Cores", "8"), false); got != nil {
		t.Errorf("an emulator's list refuses %q", got)
	}
	for name, want := range map[string]string{"Quiet": "[]", "AdminKey": "[]", "Slot1Tag": "[]", "Cores": `[Cores is still "8"]`, "Other": `["Other" is not a setting of this BIOS]`} {
		if got := fmt.Sprint(list.NotTaken(setting(t, name, "true"))); got != want {
			t.Errorf("after setting %s: got %s, want %s", name, got, want)
		}
	}
}

func TestHardwareThatStateHoldsIsNeverAnError(t *testing.T) {
	want := node("h")
	want.Lifecycle = Lifecycle{Clean: true, Hardware: Hardware{
		RAID: mustParse(t, hardware.ParseRAID, `{"hardwareRAIDVolumes": [{"level": 1}], "softwareRAIDVolumes": [{"level": 1}]}`),
	}}
	says(t, Equipment{}.CheckHardware(node("h"), want, want.Lifecycle.Hardware), "!Host h cannot be given its raid_config")
	says(t, Equipment{}.CheckHardware(want, want, want.Lifecycle.Hardware), "Host h cannot be given its raid_config")
	says(t, Equipment{}.CheckHardware(want, want, Hardware{}), "Host h lacks its software RAID")
}

func TestNetworkCardsAreFlashedFromIronic31On(t *testing.T) {
	bios, nic := []ironic.FirmwareComponent{{Component: "bios"}}, []ironic.FirmwareComponent{{Component: "nic:1"}}
	for _, row := range []struct {
		Equipment
		refused bool
	}{{Equipment{}, false}, {Equipment{Newest: 96}, true}, {Equipment{Newest: 99, Firmware: bios}, true}, {Equipment{Newest: 99, Firmware: nic}, false}, {Equipment{Newest: 101, Firmware: bios}, false}} {
		if err := row.checkFirmware([]hardware.Firmware{{Component: "nic:1"}}); (err != nil) != row.refused {
			t.Errorf("%+v: got %v", row, err)
		}
	}
}

package plan

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

func mustParse[T any](t *testing.T, parse func(string) (T, error), text string) T {
	t.Helper()
	parsed, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestOnlyWhatChangedIsLacking(t *testing.T) {
	raid := mustParse(t, hardware.ParseRAID, `{"hardwareRAIDVolumes": [{"level": "1"}]}`)
	files := func(bios string) []hardware.Firmware {
		return []hardware.Firmware{{Component: "bmc", URL: "http://a/bmc.bin"}, {Component: "bios", URL: bios}}
	}
	had := Hardware{RAID: raid, BIOS: bios("on"), Firmware: files("http://a/1.bin")}
	progress := Progress{Applied: had.Applied("uuid").Stored()}
	for want, wanted := range map[string]Hardware{
		"":              {RAID: raid, BIOS: bios("on"), Firmware: files("https://b:8443/1.bin?X-Amz-Signature=new")},
		"bios_settings": {RAID: raid, BIOS: bios("off")},
		"firmware":      {RAID: raid, BIOS: bios("on"), Firmware: files("http://a/2.bin")},
		"raid_config":   {RAID: mustParse(t, hardware.ParseRAID, `{"hardwareRAIDVolumes": []}`), BIOS: bios("on")},
	} {
		if got := wanted.Lacking(progress); got.String() != want || len(got.Firmware) > 1 {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

// The digest is spelt out, since markers in the field hold such digests.
func TestFirstReleasesDigestIsTakenApart(t *testing.T) {
	raid := mustParse(t, hardware.ParseRAID, `{"hardwareRAIDVolumes": [{"level": "1"}]}`)
	turbo := func(value string) []hardware.Step {
		return mustParse(t, hardware.ParseBIOSSettings, `[{"name": "Turbo", "value": "`+value+`"}]`)
	}
	have, want := enrolled(ironic.Available), node("h")
	have.CleanedWith, have.Lifecycle = "0a5dabe86f388385", Lifecycle{Clean: true, Hardware: Hardware{RAID: raid, BIOS: turbo("On")}}
	if want.Lifecycle = have.Lifecycle; wipesAllowed.UpdateNode(have, want).Pending {
		t.Error("an upgrade alone has work to do")
	}
	want.Lifecycle.BIOS = turbo("Off")
	if got := want.Lifecycle.Wanted().Lacking(wipesAllowed.UpdateNode(have, want).Progress); got.String() != "bios_settings" {
		t.Errorf("a new BIOS setting applies %s", got)
	}
}

func TestEmptyListOfSoftwareVolumesClearsUnlessTheFirstReleasePassedOverIt(t *testing.T) {
	have, want := enrolled(ironic.Available), node("h")
	want.Lifecycle = Lifecycle{Clean: true, RAIDInterface: "agent", Hardware: Hardware{RAID: mustParse(t, hardware.ParseRAID, `{"softwareRAIDVolumes": []}`)}}
	if got := wipesAllowed.UpdateNode(have, want).Action; got != Clean {
		t.Errorf("adding it gives %q", got)
	}
	if have.Lifecycle = want.Lifecycle; wipesAllowed.UpdateNode(have, want).Pending {
		t.Error("an upgrade alone has work to do")
	}
}

func TestDeployedHostIsServicedOrItsSettingsWait(t *testing.T) {
	const rebooted, waits = "Host h will be rebooted", "Hardware settings of host h must wait"
	serviced := Lifecycle{ServiceWhenDeployed: true, Hardware: Hardware{BIOS: bios("on")}}
	applied := serviced.Applied("uuid")
	applied.Watched = []string{"Turbo"}
	for name, row := range map[string]struct {
		progress Progress
		says     string
	}{
		"new settings":       {Progress{State: ironic.Active}, rebooted},
		"a failed servicing": {Progress{State: ironic.ServiceFailed}, rebooted},
		"rescued":            {Progress{State: ironic.Rescue}, waits},
		"not yet ready":      {Progress{State: ironic.Active, UnfinishedDeployment: "claim"}, waits},
		"someone else's":     {Progress{State: ironic.Active, Taken: true}, ""},
		"applied":            {Progress{State: ironic.Active, Applied: &applied}, ""},
		"drifted":            {Progress{State: ironic.Active, Applied: &applied}.WithBIOSDrift(map[string]string{"Turbo": "off"}), rebooted},
		"never read back":    {Progress{State: ironic.Active, Applied: &applied}.WithBIOSDrift(map[string]string{"Other": "off"}), ""},
	} {
		t.Run(name, func(t *testing.T) {
			have, want := enrolled(ironic.Active), node("h")
			have.Progress, want.Lifecycle = row.progress, serviced
			decision := Policy{}.UpdateNode(have, want)
			if says(t, decision.Notices, row.says); decision.Action != None || decision.Pending != (row.says == rebooted) {
				t.Errorf("got %+v", decision)
			}
		})
	}
}

package hardware

import (
	"strings"
	"testing"
)

func parsedRAID(t *testing.T, hardware, software string) *RAID {
	t.Helper()
	raid, err := ParseRAID(`{"hardwareRAIDVolumes": [` + hardware + `], "softwareRAIDVolumes": [` + software + `]}`)
	if err != nil {
		t.Fatal(err)
	}
	return raid
}

func TestRAIDThatCannotBeBuiltIsRefused(t *testing.T) {
	const pair = `{"level": 1, "controller": "c", "physicalDisks": ["a", "b"]}`
	for _, row := range []struct{ hardware, software, raidInterface, says string }{
		{pair, `{"level": 1}`, "", "both hardwareRAIDVolumes and softwareRAIDVolumes"},
		{"", `{"level": 1}, {"level": 0}`, "agent", "softwareRAIDVolumes[0].sizeGibibytes: is required"},
		{"", `{"level": 1, "physicalDisks": [{"deviceName": "/dev/sda"}, {"deviceName": "/dev/sda"}]}`, "agent", "[0].physicalDisks[1]: an earlier entry"},
		{`{"level": 5, "numberOfPhysicalDisks": 2}`, "", "ilo5", "[0].numberOfPhysicalDisks: level 5 needs at least 3"},
		{`{"level": 1, "controller": "c", "physicalDisks": ["a", "a"]}`, "", "", "listed twice"},
		{pair + "," + pair, "", "redfish", "[1].sizeGibibytes: is required"},
		{`{"level": "1+0", "numberOfPhysicalDisks": 5}`, "", "redfish", "even number"},
		{`{"level": 1, "numberOfPhysicalDisks": 3}`, "", "redfish", "takes two disks"},
		{`{"level": 2, "sizeGibibytes": 9}`, "", "redfish", "no level 2"},
		{`{"level": 1}`, "", "idrac-redfish", "Set sizeGibibytes"},
		{`{"level": 1}`, "", "no-raid", "builds no volumes"},
		{`{"level": 1}`, "", "ilo5", ""},
		{pair + `, {"level": 5, "sizeGibibytes": 9}`, "", "redfish", ""},
		{"", `{"level": 1, "sizeGibibytes": 9, "physicalDisks": [{"model": "A"}, {"model": "A"}]}, {"level": 0}`, "agent", ""},
	} {
		_, err := parsedRAID(t, row.hardware, row.software).Build(row.raidInterface)
		if (err == nil) != (row.says == "") || (err != nil && !strings.Contains(err.Error(), row.says)) {
			t.Errorf("%+v: got %v", row, err)
		}
	}
}

func TestSoftwareRAIDHasARootVolumeAndTheAgentsSpelling(t *testing.T) {
	raid := parsedRAID(t, "", `{"level": 1, "sizeGibibytes": 2}, {"level": 0, "rootVolume": true, "physicalDisks": [{"wwn": "naa.5000c500aabbcc01"}, {}]}`)
	written := asJSON(t, raid.Volumes())
	plan, err := raid.Build("agent")
	const want = `{"logical_disks":[{"controller":"software","raid_level":"1","size_gb":2},` +
		`{"controller":"software","is_root_volume":true,"physical_disks":[{"wwn":"s== 0x5000c500aabbcc01"},{}],"raid_level":"0","size_gb":"MAX"}]}`
	if got := asJSON(t, plan.Target); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
	// Markers hold a digest of these, so another spelling would build the volumes again.
	if !strings.Contains(written, "s== naa.5000c500aabbcc01") || asJSON(t, raid.Volumes()) != written {
		t.Errorf("the volumes are %s", asJSON(t, raid.Volumes()))
	}
}

func TestSoftwareRAIDNeedsItsDisks(t *testing.T) {
	disks := []Disk{{"name": "/dev/sda", "model": "A"}, {"name": "/dev/sdb", "model": "B"}, {"name": "/dev/md0", "model": "A"}}
	of := func(members string) *RAID { return parsedRAID(t, "", `{"level": 1, "physicalDisks": [`+members+`]}`) }
	if err := of(`{"model": "B"}, {"deviceName": "/dev/sda"}`).CheckDisks(disks); err != nil {
		t.Error(err)
	}
	wantError(t, "one of a model", of(`{"model": "A"}, {"model": "A"}`).CheckDisks(disks), "physicalDisks[1]: no disk is left")
	wantError(t, "one disk", of("").CheckDisks(disks[1:]), "the host has one")
}

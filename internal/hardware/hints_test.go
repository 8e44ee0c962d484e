package hardware

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestHintsInIronicsForm(t *testing.T) {
	for _, test := range []struct {
		hints RootDeviceHints
		want  map[string]any
	}{
		{RootDeviceHints{Model: " "}, map[string]any{}},
		{RootDeviceHints{DeviceName: "/dev/disk/by-path/pci-0000:00:1f.2"}, map[string]any{"by_path": "s== /dev/disk/by-path/pci-0000:00:1f.2"}},
		{
			RootDeviceHints{
				DeviceName: " /dev/sda\n", HCTL: "0:2:0:0", Model: "PERC H730", Vendor: "DELL", SerialNumber: "s1",
				WWN: "0x1", WWNWithExtension: "0x12", WWNVendorExtension: "0x2", MinSizeGigabytes: 120, Rotational: new(bool),
			},
			map[string]any{
				"name": "s== /dev/sda", "hctl": "s== 0:2:0:0", "model": "<in> PERC H730", "vendor": "<in> DELL", "serial": "s== s1",
				"wwn": "s== 0x1", "wwn_with_extension": "s== 0x12", "wwn_vendor_extension": "s== 0x2", "size": ">= 120", "rotational": "false",
			},
		},
	} {
		got, err := test.hints.Ironic()
		if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
			t.Errorf("error %v, diff %s", err, diff)
		}
		raw := map[string]string{}
		for name, value := range got {
			raw[name] = fmt.Sprint(value)
		}
		if err := CheckRootDevice(raw); err != nil {
			t.Error(err)
		}
	}
}

func badHint(err error) string {
	var bad *HintError
	if errors.As(err, &bad) {
		return bad.Hint
	}
	return ""
}

func TestHintsNameTheBadOne(t *testing.T) {
	for hints, want := range map[RootDeviceHints]string{
		{DeviceName: "sda"}:                   "device_name",
		{DeviceName: "/dev/"}:                 "device_name",
		{DeviceName: "/dev/disk/by-id/wwn-1"}: "device_name",
		{HCTL: "0:0:0"}:                       "hctl",
		{MinSizeGigabytes: -1}:                "min_size_gigabytes",
	} {
		if _, err := hints.Ironic(); badHint(err) != want {
			t.Errorf("%+v: error %v, want one for %s", hints, err, want)
		}
	}
}

func TestCheckRootDevice(t *testing.T) {
	for _, test := range []struct{ hint, value, bad string }{
		{"size", "120", ""},
		{"size", "<or> 120 <or> 240", ""},
		{"size", "", ""},
		{"rotational", "False", ""},
		{"size", "120GB", "size"},
		{"size", ">= 0", "size"},
		{"rotational", "ssd", "rotational"},
		{"deviceName", "/dev/sda", "deviceName"},
	} {
		if err := CheckRootDevice(map[string]string{test.hint: test.value}); badHint(err) != test.bad {
			t.Errorf("%+v: error %v", test, err)
		}
	}
}

func TestHintsAsTheAgentSpellsThem(t *testing.T) {
	const scsi, either = "s== 0x5000c500aabbcc01", "<or> 0x5000c500aabbcc01 <or> eui.5000c500aabbcc01"
	for _, test := range []struct{ hint, written, want string }{
		{"wwn", "s== 5000C500AABBCC01", either},
		{"wwn", "50:00:C5:00:AA:BB:CC:01", either},
		{"wwn", "5 000c50 0aabbcc01", either},
		{"wwn", "naa.5000c500aabbcc01", scsi},
		{"wwn", "35000c500aabbcc01", scsi},
		{"wwn", "/dev/disk/by-id/wwn-0x5000c500aabbcc01", scsi},
		{"wwn", "scsi-35000c500aabbcc01", scsi},
		{"wwn", "nvme-eui.0025385b71b07e2f", "s== eui.0025385b71b07e2f"},
		{"wwn_with_extension", "5000C500AABBCC01", scsi},
		{"serial", "s== /dev/disk/by-id/ata-Fast_SSD_S1", "s== fast_ssd_s1"},
		{"wwn", "s== 0x5000C500AABBCC01", "s== 0x5000C500AABBCC01"},
		{"wwn", "eui.0025385b71b07e2f", "eui.0025385b71b07e2f"},
		{"wwn", "<in> 5000c500aabbcc01", "<in> 5000c500aabbcc01"},
		{"serial", "nvme-1", "nvme-1"},
		{"serial", "5000c500aabbcc01", "5000c500aabbcc01"},
	} {
		if got := AsAgentSpells(map[string]any{test.hint: test.written})[test.hint]; got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
	_, err := RootDeviceHints{DeviceName: "/dev/disk/by-id/wwn-0x5000c500aabbcc01"}.Ironic()
	wantError(t, "a link by ID", err, `write wwn = "0x5000c500aabbcc01" instead`)
}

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

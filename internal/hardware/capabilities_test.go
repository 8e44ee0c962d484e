package hardware

import "testing"

func TestBootModeCapabilities(t *testing.T) {
	for mode, want := range map[string]string{
		"UEFI":              "boot_mode:uefi",
		"UEFISecureBoot":    "boot_mode:uefi,secure_boot:true",
		" uefi-secure_boot": "boot_mode:uefi,secure_boot:true",
		"Legacy":            "boot_mode:bios",
		"BIOS":              "boot_mode:bios",
	} {
		if got, err := BootModeCapabilities(mode); FormatCapabilities(got) != want {
			t.Errorf("%q: got %v, %v", mode, got, err)
		}
	}
	_, err := BootModeCapabilities("pxe")
	wantError(t, "pxe", err, "UEFISecureBoot")
}

func TestParseCapabilities(t *testing.T) {
	for text, want := range map[string]string{"": "", " b : 2 ,a:x:y,b:2,\n": "a:x:y,b:2"} {
		if got, err := ParseCapabilities(text); err != nil || FormatCapabilities(got) != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, fragment := range map[string]string{"a=1": "not key:value", ":1": "not key:value", "a:1,a:2": "both"} {
		_, err := ParseCapabilities(text)
		wantError(t, text, err, fragment)
	}
}

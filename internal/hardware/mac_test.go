package hardware

import "testing"

func TestParseMAC(t *testing.T) {
	for _, text := range []string{"52:54:00:ab:cd:ef", "52:54:00:AB:CD:EF", " 52-54-00-ab-cd-ef\r\n", "\uFEFF5254.00ab.cdef"} {
		if got, err := ParseMAC(text); got != "52:54:00:ab:cd:ef" {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "52:54:00:ab:cd", "52:54:00:ab:cd:eg", "52:54:00:ab:cd:ef:01:02"} {
		_, err := ParseMAC(text)
		wantError(t, text, err, "not a MAC address")
	}
}

func FuzzParseMAC(f *testing.F) {
	f.Add("52-54-00-AB-cd-ef")
	f.Fuzz(func(t *testing.T, text string) {
		mac, err := ParseMAC(text)
		if err != nil {
			return
		}
		if again, err := ParseMAC(mac); again != mac {
			t.Errorf("%q reads back as %q, %v", mac, again, err)
		}
	})
}

package ironic

import (
	"strings"
	"testing"
)

func TestEndpointsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"http://192.0.2.2:6385":          "http://192.0.2.2:6385/v1/",
		" HTTP://192.0.2.2:6385/v1/\r\n": "http://192.0.2.2:6385/v1/",
		"https://[2001:db8::2]/metal/":   "https://[2001:db8::2]/metal/v1/",
		"192.0.2.2:6385":                 "",
		"http://2001:db8::2:6385":        "",
		"http://192.0.2.2:99999":         "",
		"http://u:hunter2@192.0.2.2":     "",
	} {
		got, err := ParseEndpoint(text)
		if got != want || (err == nil) != (want != "") || (err != nil && strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestANameStaysOneSegmentOfThePath(t *testing.T) {
	for name, want := range map[string]string{"a/states?x#y": "a%2Fstates%3Fx%23y", "..": "%2E%2E"} {
		if got := (request{path: []string{"nodes", name}}).address("/v1/"); got != "/v1/nodes/"+want {
			t.Errorf("%q: got %s", name, got)
		}
	}
}

func FuzzParseEndpoint(f *testing.F) {
	f.Add("https://[2001:db8::2]:6385/metal/v1")
	f.Fuzz(func(t *testing.T, text string) {
		if once, err := ParseEndpoint(text); err == nil {
			if twice, err := ParseEndpoint(once); twice != once {
				t.Errorf("%q gives %q, and that gives %q, %v", text, once, twice, err)
			}
		}
	})
}

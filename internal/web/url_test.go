package web

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

func TestURLsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF HTTP://host/a?b=c\r\n":    "http://host/a?b=c",
		"https://[2001:db8::2]:8443/":     "https://[2001:db8::2]:8443/",
		"host/?token=hunter2":             "the URL must start with http",
		"ftp://me:hunter2@host/":          "the URL must start with http",
		"http:///a?token=hunter2":         "the URL has no host",
		"http://host/%zz?token=hunter2":   "the URL is malformed",
		"http://host:0/?token=hunter2":    "the port must be",
		"http://host:65536?token=hunter2": "the port must be",
	} {
		address, err := ParseURL("the URL", text)
		if err == nil {
			err = CheckHostPort(address)
		}
		if got := fmt.Sprint(cmp.Or[any](err, address)); !strings.HasPrefix(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCredentialsAreRecognisedAndRedacted(t *testing.T) {
	for text, has := range map[string]bool{
		"https://host/a%2Fb":                         false,
		"https://host/a%2Fb?verbose=1#top":           false,
		"https://me:hunter2@host/a%2Fb":              true,
		"https://host/a%2Fb?X-Amz-Signature=hunter2": true,
	} {
		if got := Redact(text); got != "https://host/a%2Fb" || HasCredentials(text) != has {
			t.Errorf("%s: redacted to %s, and HasCredentials is %t", text, got, HasCredentials(text))
		}
	}
}

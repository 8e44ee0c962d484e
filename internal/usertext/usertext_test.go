package usertext

import (
	"strings"
	"testing"
)

func TestWhatEachFunctionKeeps(t *testing.T) {
	const saved = "\uFEFF a b \r\n"
	for got, want := range map[string]string{Trim(saved): "a b", TrimSecret(saved): " a b ", Decode(saved): " a b \r\n"} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	for content, want := range map[string]string{
		"":                             "",
		"a":                            "a",
		"\uFEFF":                       "",
		"\xff\xfea\x00\xe9\x00\n\x00":  "aé\n",
		"\xfe\xff\x00a\x00\xe9\x00\n":  "aé\n",
		"\xff\xfea\x00b":               "a\uFFFD",
		"\x1f\x8b is not text at all.": "\x1f\x8b is not text at all.",
	} {
		if got := Decode([]byte(content)); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	if got := strings.Join(Lines("\uFEFF  a b\r\n\t\n\nc\rd \n"), "|"); got != "a b|c|d" {
		t.Errorf("got %q", got)
	}
}

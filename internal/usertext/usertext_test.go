package usertext

import "testing"

func TestWhatEachFunctionKeeps(t *testing.T) {
	const saved = "\uFEFF a b \r\n"
	for got, want := range map[string]string{Trim(saved): "a b", TrimSecret(saved): " a b ", WithoutBOM(saved): " a b \r\n"} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package provider

import "testing"

func TestNoSentenceIsSaidTwice(t *testing.T) {
	for text, want := range map[string]string{
		"It is down. Try again.\nit is down": "It is down. Try again.",
		"Node a failed. Node b failed.":      "Node a failed. Node b failed.",
		"See 192.0.2.1 or 192.0.2.1.":        "See 192.0.2.1 or 192.0.2.1.",
		"First part.\n\nSecond part.":        "First part.\n\nSecond part.",
	} {
		if got := withoutRepeats(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

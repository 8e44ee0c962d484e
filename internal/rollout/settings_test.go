package rollout

import (
	"testing"
	"time"
)

func TestBudgetIsNeverNothing(t *testing.T) {
	for text, want := range map[string]int{"1": 1, " 4 ": 4, "25%": 2, "25 %": 2, "1%": 1, "100%": 10} {
		if budget, err := ParseBudget(text); err != nil || budget.Of(10) != want {
			t.Errorf("%q of 10: got %d, %v, want %d", text, budget.Of(10), err, want)
		}
	}
	for _, text := range []string{"", "0", "0%", "-1", "1.5", "101%", "one", "%", "1000000"} {
		if _, err := ParseBudget(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestInputAsPeopleTypeIt(t *testing.T) {
	group, _ := ParseGroup(" Masters\r\n")
	url, _ := ParseURL(" HTTP://[2001:db8::1]:2381/health ")
	tcp, _ := ParseTCP(" [2001:db8::1]:22 ")
	timeout, _ := ParseTimeout("1H 30M")
	if group != "masters" || url != "http://[2001:db8::1]:2381/health" || tcp != "[2001:db8::1]:22" || timeout != 90*time.Minute {
		t.Errorf("got %q, %q, %q and %s", group, url, tcp, timeout)
	}
	for _, text := range []string{"192.0.2.1:2381/health", "ftp://host/", "http://", "http://host:99999/", "http://2001:db8::1/", "http://host:0"} {
		if _, err := ParseURL(text); err == nil {
			t.Errorf("the URL %q was accepted", text)
		}
	}
	for _, text := range []string{"host", ":22", "host:ssh", "host:0", "2001:db8::1:22", "http://host:22", "192.0.2.1/24:22"} {
		if _, err := ParseTCP(text); err == nil {
			t.Errorf("the address %q was accepted", text)
		}
	}
}

func FuzzParsersAcceptTheirOwnResults(f *testing.F) {
	for _, seed := range []string{"25%", "3", "[::1]:22", "https://host:1/a?b", "Masters"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		budget := func(text string) (string, error) {
			parsed, err := ParseBudget(text)
			return parsed.String(), err
		}
		for _, parse := range []func(string) (string, error){budget, ParseGroup, ParseTCP} {
			if once, err := parse(text); err == nil {
				if twice, err := parse(once); err != nil || twice != once {
					t.Errorf("%q gives %q, and that gives %q, %v", text, once, twice, err)
				}
			}
		}
		_, _ = ParseURL(text)
	})
}

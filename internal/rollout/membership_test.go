package rollout

import (
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

func TestMembershipHoldsNoCommandOrSecret(t *testing.T) {
	for _, check := range []Check{
		{URL: "https://user:secret@host/health"},
		{URL: "http://host/health?access_key=secret"},
		{URL: "http://host/health?k=secret#secret"},
		{URL: "https://host/", TLS: web.TLS{ClientCert: "secret", ClientKey: "secret"}},
		{Command: []string{"secret"}},
	} {
		stored := Settings{HasRollout: true, Group: "g", Ready: check, Before: []string{"secret"}}.Membership()
		if text := ironic.Text(stored); strings.Contains(text, "secret") || !stored.HasCheck() || StoredSettings(stored).Ready.IsSet() {
			t.Errorf("%+v is stored as %s", check, text)
		}
	}
}

func TestCheckOfAMemberOutsideTheRun(t *testing.T) {
	certificates := web.TLS{CACert: "ca"}
	for name, row := range map[string]struct {
		own, theirs Check
		known       bool
	}{
		"a plain URL":              {Check{}, Check{URL: "http://b/health"}, true},
		"the same token":           {Check{URL: "http://a/health?k=1"}, Check{URL: "http://b/health?k=1"}, true},
		"another token":            {Check{URL: "http://a/health?k=1"}, Check{URL: "http://b/health?k=2"}, false},
		"certificates":             {Check{URL: "https://a/", TLS: certificates}, Check{URL: "https://b/", TLS: certificates}, true},
		"no certificates to lend":  {Check{TCP: "a:22"}, Check{URL: "https://b/", TLS: certificates}, false},
		"the same command":         {Check{Command: []string{"check"}}, Check{Command: []string{"check"}}, true},
		"a command with its name":  {Check{Command: []string{"check", "a"}}, Check{Command: []string{"check", "b"}}, true},
		"a command with its IP":    {Check{Command: []string{"check", "192.0.2.1"}}, Check{Command: []string{"check", "192.0.2.2"}}, false},
		"a command, beside a port": {Check{TCP: "a:22"}, Check{Command: []string{"check"}}, false},
	} {
		member := Member{Name: "b", Rollout: marker.Rollout{Membership: Settings{HasRollout: true, Group: "g", Ready: row.theirs}.Membership()}}
		got, known := checkOf(member, Host{Name: "a", Settings: Settings{Ready: row.own}})
		if known != row.known || (known && !got.Equal(row.theirs)) || row.own.Shares("a", row.theirs, "b") != row.known {
			t.Errorf("%s: got %+v, and known is %t", name, got, known)
		}
	}
}

func TestSecretIsNotSentToAnAddressThatSomeoneHasEditedInIronic(t *testing.T) {
	stored := Settings{HasRollout: true, Group: "g", Ready: Check{URL: "http://b/health?k=1"}}.Membership()
	stored.URL = "http://elsewhere/health"
	if got, known := checkOf(Member{Rollout: marker.Rollout{Membership: stored}}, Host{Settings: Settings{Ready: Check{URL: "http://a/health?k=1"}}}); known {
		t.Errorf("it would ask %s", got.URL)
	}
}

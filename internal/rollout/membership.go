package rollout

import (
	"net/url"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Member is a host of a group, as Ironic has it.
type Member struct {
	UUID, Name string
	marker.Rollout
	Status ironic.Status
	// Unfinished says that no run has seen its present system become ready.
	Unfinished bool
}

// Membership returns what Ironic is to hold of the settings. It is the zero value if neither ready nor rollout is set.
func (s Settings) Membership() marker.Membership {
	membership := s.PlainMembership()
	if s.Ready.isSecret() {
		membership.CheckDigest = s.Ready.digest(s.Group)
	}
	return membership
}

// PlainMembership is Membership without the digest, which is slow on purpose and which plans do not compare.
func (s Settings) PlainMembership() (membership marker.Membership) {
	if !s.HasRollout && !s.Ready.IsSet() {
		return membership
	}
	membership = marker.Membership{Group: s.Group, TCP: s.Ready.TCP, Hooks: marker.NoHooks}
	if s.HasRollout {
		membership.MaxUnavailable = s.Budget.String()
	}
	if len(s.Before)+len(s.After) > 0 {
		membership.Hooks = marker.HasHooks
	}
	if s.Ready.Timeout != 0 {
		membership.Timeout = s.Ready.Timeout.String()
	}
	if s.Ready.URL != "" {
		membership.URL, membership.Insecure, membership.NeedsCertificates = web.Redact(s.Ready.URL), s.Ready.TLS.Insecure, hasCertificates(s.Ready.TLS)
	}
	return membership
}

// isSecret reports whether the check must be kept out of Ironic: it is a command, or a URL with a login or a query. Any
// query counts, because a parameter's name does not tell whether it is a secret.
func (c Check) isSecret() bool {
	return len(c.Command) > 0 || (c.URL != "" && c.URL != web.Redact(c.URL))
}

func (c Check) digest(group string) string {
	return marker.Fingerprint("check/"+group, append([]string{c.URL}, c.Command...))
}

func hasCertificates(settings web.TLS) bool {
	return settings.CACert != "" || settings.ClientCert != ""
}

// StoredSettings returns as much of a deployment's settings as its node holds. A check that is not stored whole is left out.
func StoredSettings(stored marker.Membership) Settings {
	settings := Settings{Group: stored.Group, HasRollout: stored.MaxUnavailable != ""}
	// The defaults stand in for values that someone has damaged.
	settings.Budget, _ = ParseBudget(stored.MaxUnavailable)
	settings.Ready.Timeout, _ = ParseTimeout(stored.Timeout)
	if stored.CheckDigest == "" && !stored.NeedsCertificates {
		settings.Ready.URL, settings.Ready.TCP, settings.Ready.TLS.Insecure = stored.URL, stored.TCP, stored.Insecure
	}
	return settings
}

// checkOf works out the check of a member whose configuration this run lacks. What Ironic does not
// hold is borrowed from the asking host, and used only if the stored digest proves it to be right.
func checkOf(member Member, asking Host) (check Check, known bool) {
	own := asking.Ready
	check = Check{URL: member.URL, TCP: member.TCP}
	if member.NeedsCertificates {
		if check.TLS = own.TLS; !hasCertificates(own.TLS) {
			return Check{}, false
		}
	}
	check.TLS.Insecure = member.Insecure
	if member.Hooks == "" && !member.HasCheck() {
		// An earlier release stored nothing of a command, so the asking host's is the only one to be had.
		return Check{Command: renamed(own.Command, asking.Name, member.Name)}, true
	}
	if member.CheckDigest == "" {
		return check, true
	}
	candidates := []Check{{Command: own.Command}, {Command: renamed(own.Command, asking.Name, member.Name)}}
	if member.URL != "" {
		check.URL = withSecretsOf(member.URL, own.URL)
		candidates = []Check{check}
	}
	at := slices.IndexFunc(candidates, func(candidate Check) bool { return candidate.digest(member.Group) == member.CheckDigest })
	if at < 0 {
		return Check{}, false
	}
	return candidates[at], true
}

// renamed returns a copy of a command in which each argument that equals from is replaced by to. That turns one host's
// command into another's.
func renamed(command []string, from, to string) []string {
	command = slices.Clone(command)
	for i, word := range command {
		if i > 0 && word == from && !strings.HasPrefix(to, "-") {
			command[i] = to
		}
	}
	return command
}

// withSecretsOf gives a stored URL the login and the query of another.
func withSecretsOf(stored, other string) string {
	address, storedErr := url.Parse(stored)
	secrets, otherErr := url.Parse(other)
	if storedErr != nil || otherErr != nil {
		return stored
	}
	address.User, address.RawQuery = secrets.User, secrets.RawQuery
	return address.String()
}

// Shares reports whether a host with this check could work out another host's, without that host's configuration.
func (c Check) Shares(name string, other Check, otherName string) bool {
	switch {
	case hasCertificates(other.TLS) && !hasCertificates(c.TLS):
		return false
	case len(other.Command) > 0:
		return slices.Equal(c.Command, other.Command) || slices.Equal(renamed(c.Command, name, otherName), other.Command)
	default:
		return !other.isSecret() || withSecretsOf(web.Redact(other.URL), c.URL) == other.URL
	}
}

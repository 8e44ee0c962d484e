package rollout

import (
	"net/url"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Membership is what other runs need to know of a member. It is a stored
// format, and never holds a command or a secret.
type Membership struct {
	Group          string `json:"group"`
	MaxUnavailable string `json:"max_unavailable"`
	URL            string `json:"url,omitempty"`
	TCP            string `json:"tcp,omitempty"`
	Insecure       bool   `json:"insecure,omitempty"`
	// NeedsCertificates says that the URL is checked with a CA or a client certificate.
	NeedsCertificates bool   `json:"needs_certificates,omitempty"`
	Timeout           string `json:"timeout,omitempty"`
}

// Membership returns the zero value without a group.
func (s Settings) Membership() Membership {
	if s.Group == "" {
		return Membership{}
	}
	membership := Membership{Group: s.Group, MaxUnavailable: s.Budget.String(), TCP: s.Ready.TCP}
	if s.Ready.Timeout != 0 {
		membership.Timeout = s.Ready.Timeout.String()
	}
	if address, err := url.Parse(s.Ready.URL); err == nil && web.HasCredentials(s.Ready.URL) {
		membership.TCP = socketOf(address)
	} else if s.Ready.URL != "" {
		membership.URL, membership.Insecure, membership.NeedsCertificates = s.Ready.URL, s.Ready.TLS.Insecure, hasCertificates(s.Ready.TLS)
	}
	return membership
}

func hasCertificates(settings web.TLS) bool {
	return settings.CACert != "" || settings.ClientCert != ""
}

// Settings returns as much of a member's settings as is stored. Its URL is checked
// with the caller's certificates; if those are needed and missing, only its port is.
func (m Membership) Settings(certificates web.TLS) Settings {
	settings := Settings{Group: m.Group, Ready: Check{URL: m.URL, TCP: m.TCP}}
	// The defaults stand in for values that someone has damaged.
	settings.Budget, _ = ParseBudget(m.MaxUnavailable)
	settings.Ready.Timeout, _ = ParseTimeout(m.Timeout)
	if address, err := url.Parse(m.URL); err == nil && m.NeedsCertificates && !hasCertificates(certificates) {
		settings.Ready.URL, settings.Ready.TCP = "", socketOf(address)
	} else if m.NeedsCertificates {
		settings.Ready.TLS = certificates
	}
	settings.Ready.TLS.Insecure = m.Insecure
	return settings
}

// Member is a host of a group, as Ironic has it.
type Member struct {
	UUID, Name string
	Membership
	Status ironic.Status
	// Unfinished says that no run has seen its system become ready.
	Unfinished bool
	// Announcement is set by a run that is about to take the host down.
	Announcement string
}

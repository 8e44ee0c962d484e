package rollout

import (
	"net/url"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Membership returns the zero value without a group.
func (s Settings) Membership() marker.Membership {
	if s.Group == "" {
		return marker.Membership{}
	}
	membership := marker.Membership{Group: s.Group, MaxUnavailable: s.Budget.String(), TCP: s.Ready.TCP}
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

// StoredSettings returns as much of a member's settings as is stored. Its URL is checked
// with the caller's certificates; if those are needed and missing, only its port is.
func StoredSettings(m marker.Membership, certificates web.TLS) Settings {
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
	marker.Membership
	Status ironic.Status
	// Unfinished says that no run has seen its system become ready.
	Unfinished bool
	// Announcement is set by a run that is about to take the host down.
	Announcement string
}

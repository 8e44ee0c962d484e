package cluster

import (
	"cmp"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// revision names the bytes that the control-plane services render. Any change to them needs a new one,
// because they are user data, and other user data rebuilds a host.
const revision = "3"

// checkRevision makes the user pin the revision. It has no default, since that would change with the provider.
func checkRevision(p *Problems, pinned Text) {
	const step = "If running hosts have an earlier revision in their user data, the new files plan a rebuild of each. " +
		`To leave them as they are, give their deployments on_change = "ignore" in the same edit`
	switch given := usertext.Trim(pinned.Value); given {
	case revision:
	case "", "1", "2":
		p.addf(pinned.Path, "set revision = %s. This release no longer renders revision %s. %s",
			revision, cmp.Or(given, "1, which was the default"), step)
	default:
		p.addf(pinned.Path, "this release renders only revision %s. A higher one needs a newer provider", revision)
	}
}

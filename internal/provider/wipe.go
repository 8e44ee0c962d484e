package provider

import (
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// announceWipe is the one way in which a plan says that it will touch a disk.
// The host is in the summary, since Terraform folds warnings that share one.
func (s *services) announceWipe(diags *diag.Diagnostics, host, fate, cause string) {
	detail := fmt.Sprintf("Host %s will be %s, because %s.", host, fate, cause)
	if s.allowWipe {
		diags.AddWarning(fmt.Sprintf("Host %s will be %s", host, fate), detail+" Data on its disks will be lost.")
		return
	}
	diags.AddError("Plan would touch the disks of host "+host, detail+" The provider has allow_wipe = false, which forbids that.")
}

// ledger remembers what one plan has seen. Terraform plans each resource on its
// own, so only this can notice that a destroy and a create mean the same host.
type ledger struct {
	names sync.Map // Node names by UUID.
	// kept holds the deploymentChange, by node, of each deployment that was planned
	// to stay. A create that follows comes from -replace or replace_triggered_by.
	kept sync.Map

	mu      sync.Mutex
	planned map[ledgerEntry]bool
}

type ledgerEntry struct {
	resource, host string
	destroyed      bool
}

// nameOf returns a node's name if this run has read it, or else the ID.
func (l *ledger) nameOf(id string) string {
	if name, ok := l.names.Load(id); ok {
		return fmt.Sprint(name)
	}
	return id
}

// refuseRename records a planned create or destroy under each of a host's
// identifiers, and fails the plan when it meets the opposite.
func (l *ledger) refuseRename(diags *diag.Diagnostics, resource string, destroyed bool, identifiers ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.planned == nil {
		l.planned = map[ledgerEntry]bool{}
	}
	for _, host := range identifiers {
		l.planned[ledgerEntry{resource, host, destroyed}] = true
		if host != "" && l.planned[ledgerEntry{resource, host, !destroyed}] {
			diags.AddError("Resource renamed without a moved block", fmt.Sprintf(
				"This plan destroys one %s and creates another for the same running host, %s, which would wipe it.\n\n"+
					"If the resource was renamed, add a moved block. If the host is meant to be wiped, destroy the old resource in one apply and create the new one in the next.",
				resource, l.nameOf(host)))
			return
		}
	}
}

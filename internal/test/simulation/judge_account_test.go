package simulation

import "github.com/metalseed/terraform-provider-ironic/internal/fakeironic"

// account is the judge's record of one machine.
type account struct {
	runs system
	// foreign is set while that is someone else's system, and ruined while it is from a flawed image.
	foreign, ruined bool
	lastDiskEvent   string
	// hasData is set once a system has run long enough to fill the data disks.
	hasData bool
	// joined is set once an apply has made it a member of the rollout group.
	joined bool
	// firmwareIsUnknown is set once Ironic has lost what it knew of the firmware.
	firmwareIsUnknown bool

	// The rest is about the present episode.
	allowance
	// downIn is the run that last took it down while it served.
	downIn *terraformRun
	// disturbed says that a disk was touched.
	disturbed bool
	// hasOwnFailure says that a step was made to fail on this very machine.
	hasOwnFailure bool
}

// allowance is what the edits have called for.
type allowance struct {
	mayWrite, mayUndeploy, mayService int
	mayEraseData, mayChangePower      bool
	// A success must have done these.
	owesWrite, owesReboot bool
}

func (h *simulatedHost) erasesOnChange() bool {
	return h.onChange == "reimage" || h.onChange == "replace"
}

func (h *simulatedHost) allowNewContent() {
	switch {
	case !h.deployed:
	case h.erasesOnChange():
		h.allowReimage()
	default:
		h.mayWrite++
	}
}

func (h *simulatedHost) allowErasure() {
	h.mayUndeploy++
	h.mayEraseData = true
}

func (h *simulatedHost) allowReimage() {
	h.allowErasure()
	h.mayWrite++
}

func (h *simulatedHost) oweReplacement() {
	h.allowReimage()
	h.owesWrite = true
}

// forgiveLostCreate is for a cut run under create_before_destroy. The old object is then still in
// state, so Terraform asks for the whole replacement again.
func (h *simulatedHost) forgiveLostCreate() {
	if h.mayEraseData && h.deployed && h.disturbed {
		h.mayWrite, h.mayUndeploy = max(h.mayWrite, 1), max(h.mayUndeploy, 1)
	}
}

func erases(event machineEvent) bool {
	return event.kind == fakeironic.DiskUndeploy || event.kind == fakeironic.DiskClean
}

// charge reports whether an edit has called for an event, and uses that up.
func (a *account) charge(event machineEvent) bool {
	switch {
	case event.kind == reboot || event.kind == powerOff:
		return a.runs == system{} || (!a.foreign && (a.mayChangePower || a.mayUndeploy > 0))
	case event.kind == servicing:
		a.mayService--
	case erases(event):
		if a.runs != (system{}) && !a.ruined {
			a.mayUndeploy--
		}
	case event.flaw == "": // Each apply may try a flawed image again.
		a.mayWrite--
	}
	return !a.foreign && a.mayWrite >= 0 && a.mayUndeploy >= 0 && a.mayService >= 0
}

func (a *account) undergo(event machineEvent) {
	switch event.kind {
	case reboot:
		a.owesReboot = false
	case powerOff, servicing:
	default:
		a.runs, a.lastDiskEvent, a.disturbed, a.ruined = event.written, event.kind, true, event.flaw != ""
		a.hasData = a.hasData && !erases(event)
		a.hasOwnFailure = a.hasOwnFailure || a.ruined
		a.owesWrite = a.owesWrite && erases(event)
	}
}

package simulation

import (
	"fmt"
	"time"
)

// Ironic's records may be lost, doubled or mixed up. What counts is the machine
// behind the BMC that a verb reached.

// system is what a root disk holds. The zero value is nothing.
type system struct{ image, userData string }

// machine is a physical server. The room's lock guards it while a command runs.
type machine struct {
	number int
	// bootTime is from Ironic's "active" until the system serves.
	bootTime time.Duration
	// node is the UUID through which a verb last reached it.
	node string
	// booting is set from a verb until Ironic calls the node active. upAt is zero while the machine does not serve.
	booting bool
	upAt    time.Time
	// neverServes is set while it has a system that boots and does no more.
	neverServes bool
	// founds is set while its system was told to found the group. clusterRuns, if set, must be true for it to serve.
	founds      bool
	clusterRuns func() bool

	// drainedFor is the reason that the last successful before hook got, until an after hook succeeds.
	drainedFor string
	inBefore   bool
	owesAfter  bool

	sickness
}

// sickness is what is wrong with one machine, until the operator repairs it.
type sickness struct {
	// flaps makes it pass one check in five, which checks counts. Any reboot cures it.
	flaps  bool
	checks int
	// failingHook is beforeHook or afterHook.
	failingHook string
	// refusesDeploys makes Ironic answer each deploy or rebuild with 400.
	refusesDeploys bool
	inMaintenance  bool
	// onlyPassword, if set, is the one that its BMC accepts.
	onlyPassword string
}

func (m *machine) hasStarted() bool { return !m.upAt.IsZero() && !time.Now().Before(m.upAt) }

func (m *machine) hasBooted() bool {
	return m.hasStarted() && (m.clusterRuns == nil || m.clusterRuns())
}

func (m *machine) isUp() bool { return m.hasBooted() && !m.flaps }

// answersCheck is what one ready check finds.
func (m *machine) answersCheck() bool {
	m.checks++
	return m.hasBooted() && (!m.flaps || m.checks%5 == 1)
}

func (m *machine) bmc() string { return fmt.Sprintf("machine-%d.invalid", m.number) }

// These are kinds of event, beside those of the fake's disks.
const (
	reboot    = "reboot"
	powerOff  = "power off"
	servicing = "service"
)

// machineEvent is a verb that reached a machine, or the start of a hook for it.
type machineEvent struct {
	machine *machine
	kind    string
	written system
	// founders lists, if the written system is told to found the group, all machines that have such a system.
	founders []*machine
	// flaw is that of the written image.
	flaw flaw
	// reason is the one that a hook got. For a verb, it is the machine's drainedFor.
	reason string

	// These describe the room just before the event. tearingDown lists the machines that Ironic was undeploying.
	down, inBefore, tearingDown []*machine
}

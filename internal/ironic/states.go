package ironic

import "cmp"

// State is a provision state.
type State string

// The provision states.
const (
	Enroll         State = "enroll"
	Verifying      State = "verifying"
	Manageable     State = "manageable"
	Inspecting     State = "inspecting"
	InspectWait    State = "inspect wait"
	InspectFailed  State = "inspect failed"
	Cleaning       State = "cleaning"
	CleanWait      State = "clean wait"
	CleanHold      State = "clean hold"
	CleanFailed    State = "clean failed"
	Available      State = "available"
	Adopting       State = "adopting"
	AdoptFailed    State = "adopt failed"
	Deploying      State = "deploying"
	DeployWait     State = "wait call-back"
	DeployHold     State = "deploy hold"
	DeployFailed   State = "deploy failed"
	Active         State = "active"
	Deleting       State = "deleting"
	TeardownFailed State = "error"
	Rescuing       State = "rescuing"
	RescueWait     State = "rescue wait"
	RescueFailed   State = "rescue failed"
	Rescue         State = "rescue"
	Unrescuing     State = "unrescuing"
	UnrescueFailed State = "unrescue failed"
	Servicing      State = "servicing"
	ServiceWait    State = "service wait"
	ServiceHold    State = "service hold"
	ServiceFailed  State = "service failed"
)

// Deployed reports whether the host's disks may hold someone's system. A state
// that this client does not know counts as deployed, which is the safe guess.
func (s State) Deployed() bool {
	switch s {
	case Enroll, Verifying, Manageable, Inspecting, InspectWait, InspectFailed,
		Cleaning, CleanWait, CleanHold, CleanFailed, Available, AdoptFailed, Deleting:
		return false
	default:
		return true
	}
}

// Verb asks for a change of provision state or of power.
type Verb string

// The verbs that the provider sends. The gate refuses one that plan.Effect does not classify.
const (
	VerbManage   Verb = "manage"
	VerbInspect  Verb = "inspect"
	VerbClean    Verb = "clean"
	VerbProvide  Verb = "provide"
	VerbAdopt    Verb = "adopt"
	VerbDeploy   Verb = "active" // Its alias "deploy" takes no config drive.
	VerbRebuild  Verb = "rebuild"
	VerbUndeploy Verb = "deleted"
	VerbAbort    Verb = "abort"
	VerbService  Verb = "service"
	VerbRescue   Verb = "rescue"
	VerbUnrescue Verb = "unrescue"

	VerbPowerOn      Verb = "power on"
	VerbPowerOff     Verb = "power off"
	VerbReboot       Verb = "rebooting"
	VerbSoftPowerOff Verb = "soft power off"
	VerbSoftReboot   Verb = "soft rebooting"
)

// Words returns a provision verb as Ironic's own command line has it.
func (v Verb) Words() string {
	return cmp.Or(map[Verb]string{VerbDeploy: "deploy", VerbUndeploy: "undeploy"}[v], string(v))
}

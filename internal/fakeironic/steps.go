package fakeironic

import (
	"fmt"
	"slices"
	"strings"
)

// stepRequest is a clean, deploy or service step.
type stepRequest struct {
	Interface string `json:"interface"`
	Step      string `json:"step"`
	Args      object `json:"args"`
	Priority  *int   `json:"priority"`
	Order     int    `json:"order,omitempty"`
}

var stepInterfaces = []string{"deploy", "raid", "bios", "management", "power", "firmware", "vendor"}

func checkSteps(parameter string, steps []stepRequest) error {
	for _, step := range steps {
		switch {
		case step.Step == "" || !slices.Contains(stepInterfaces, step.Interface):
			return badRequest("Invalid %s: each needs a 'step', and an 'interface' among %v", parameter, stepInterfaces)
		case parameter == "deploy_steps" && (step.Args == nil || step.Priority == nil || *step.Priority < 0):
			return badRequest("Invalid deploy_steps: 'args' and 'priority' are required properties")
		case parameter == "deploy_steps" && step.Interface == "deploy" && step.Step == "deploy" && *step.Priority > 0:
			return badRequest("deploy.deploy is a core step: deploy_steps may only disable it, with priority 0")
		}
	}
	return nil
}

func holds(steps []stepRequest) bool {
	return slices.ContainsFunc(steps, func(step stepRequest) bool { return step.Step == "hold" })
}

func (step stepRequest) writesDisk() bool {
	return step.Interface == "raid" || (step.Interface == "deploy" && !strings.HasPrefix(step.Step, "burnin_") && !step.isReserved())
}

func (step stepRequest) isReserved() bool {
	return slices.Contains([]string{"power_on", "power_off", "reboot", "wait", "hold"}, step.Step)
}

// fakeSteps are all that Ironic's fake interfaces have, by the kind of work.
var fakeSteps = map[string][]string{
	"clean":   {"bios.apply_configuration", "bios.factory_reset", "firmware.update", "vendor.log_passthrough"},
	"service": {"vendor.log_passthrough"},
}

func (step stepRequest) supportedBy(n *node, kind string) bool {
	switch {
	case step.isReserved():
		return true
	case n.checkSupports(step.Interface) != nil:
		return false
	case n.interfaceOf(step.Interface) == fakeInterface:
		return slices.Contains(fakeSteps[kind], step.Interface+"."+step.Step)
	case step.Interface == "bios":
		return step.Step == "apply_configuration" || (step.Step == "factory_reset" && kind == "clean")
	case step.Interface == "firmware":
		return step.Step == "update"
	case step.Interface == "raid":
		return step.Step == "create_configuration" || step.Step == "delete_configuration"
	}
	// The rest depends on the agent's image and on the vendor.
	return true
}

// runSteps runs none of the steps unless the node has them all.
func runSteps(n *node, kind string, steps []stepRequest) error {
	for _, step := range steps {
		if !step.supportedBy(n, kind) {
			return fmt.Errorf("Cannot %s node %s: node does not support this %[1]s step: {'interface': '%[3]s', 'step': '%s'}", //nolint:staticcheck // Ironic's wording.
				kind, n.UUID, step.Interface, step.Step)
		}
	}
	for _, step := range steps {
		var err error
		switch step.Interface + "." + step.Step {
		case "bios.apply_configuration":
			err = applyBIOSSettings(n, step.Args)
		case "firmware.update":
			err = updateFirmware(n, step.Args)
		case "bios.factory_reset":
			clear(n.biosSettings)
		case "raid.create_configuration":
			err = createRAID(n)
		case "raid.delete_configuration":
			n.RAIDConfig = object{}
		}
		if err != nil {
			return fmt.Errorf("node %s failed step %s.%s: %w", n.UUID, step.Interface, step.Step, err)
		}
	}
	return nil
}

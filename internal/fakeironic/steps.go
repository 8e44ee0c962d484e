package fakeironic

import (
	"fmt"
	"slices"
)

// stepRequest is a clean, deploy or service step.
type stepRequest struct {
	Interface string `json:"interface"`
	Step      string `json:"step"`
	Args      object `json:"args"`
	Priority  *int   `json:"priority"`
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

func (step stepRequest) supportedBy(n *node) bool {
	switch {
	case step.Step == "hold":
		return true
	case n.checkSupports(step.Interface) != nil:
		return false
	case step.Interface == "bios":
		return step.Step == "apply_configuration" || step.Step == "factory_reset"
	case n.interfaceOf(step.Interface) == fakeInterface:
		return false
	case step.Interface == "raid":
		return step.Step == "create_configuration" || step.Step == "delete_configuration"
	}
	// The rest depends on the agent's image and on the vendor.
	return true
}

// runSteps runs none of the steps unless the node has them all.
func runSteps(n *node, steps []stepRequest) error {
	for _, step := range steps {
		if !step.supportedBy(n) {
			return fmt.Errorf("Cannot clean node %s: node does not support this clean step: {'interface': '%s', 'step': '%s'}", //nolint:staticcheck // Ironic's wording.
				n.UUID, step.Interface, step.Step)
		}
	}
	for _, step := range steps {
		var err error
		switch step.Interface + "." + step.Step {
		case "bios.apply_configuration":
			err = applyBIOSSettings(n, step.Args)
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

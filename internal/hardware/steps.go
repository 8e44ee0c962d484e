package hardware

import (
	"encoding/json"
	"slices"
	"strings"
)

// Step is a clean or deploy step, as Ironic's API takes it.
type Step struct {
	Interface string `json:"interface"`
	Step      string `json:"step"`
	// Args is never nil, as Ironic refuses null.
	Args map[string]any `json:"args"`
	// Priority is set for deploy steps only.
	Priority *int `json:"priority,omitempty"`
}

var stepInterfaces = []string{"bios", "deploy", "firmware", "management", "power", "raid", "vendor"}

// ParseDeploySteps reads a JSON list of deploy steps. An empty or null document has none.
func ParseDeploySteps(text string) ([]Step, error) {
	var items []json.RawMessage
	if err := decodeDocument(text, &items); err != nil || len(items) == 0 {
		return nil, err
	}
	return decodeEach("", items, deployStep)
}

func deployStep(step Step) (Step, error) {
	step.Interface, step.Step = strings.ToLower(trim(step.Interface)), trim(step.Step)
	switch {
	case !slices.Contains(stepInterfaces, step.Interface):
		return Step{}, fieldErrorf("interface", "%q is not one of %s", step.Interface, strings.Join(stepInterfaces, ", "))
	case step.Step == "":
		return Step{}, fieldErrorf("step", "the step's name is required")
	case step.Priority == nil || *step.Priority < 0:
		return Step{}, fieldErrorf("priority", "a number of 0 or more is required; the highest runs first, and 0 disables the step")
	case step.Interface == "deploy" && step.Step == "deploy" && *step.Priority > 0:
		return Step{}, fieldErrorf("priority", "Ironic lets its core step deploy.deploy only be disabled, with priority 0")
	}
	if step.Args == nil {
		step.Args = map[string]any{}
	}
	return step, nil
}

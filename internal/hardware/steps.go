package hardware

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Step is a clean, deploy or service step, as Ironic's API takes it.
type Step struct {
	Interface string `json:"interface"`
	Step      string `json:"step"`
	// Args is never nil, as Ironic refuses null.
	Args map[string]any `json:"args"`
	// Priority is set for deploy steps only.
	Priority *int `json:"priority,omitempty"`
}

func (s Step) String() string { return s.Interface + "." + s.Step }

// IsReserved reports whether the conductor runs the step itself, whatever its interface.
func (s Step) IsReserved() bool {
	return slices.Contains([]string{"power_on", "power_off", "reboot", "wait", "hold"}, s.Step)
}

// diskSparing lists the steps that are known to leave disks alone.
var diskSparing = []string{
	"bios.apply_configuration", "bios.factory_reset", "firmware.update", "management.update_firmware",
	"deploy.burnin_cpu", "deploy.burnin_gpu", "deploy.burnin_memory", "deploy.burnin_network", "vendor.log_passthrough",
}

// MayWriteDisk reports whether the step may write to a disk. An unknown step counts as one that does, because a
// vendor's step may do anything.
func (s Step) MayWriteDisk() bool {
	return !s.IsReserved() && !slices.Contains(diskSparing, s.String())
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

// ParseManualSteps reads a JSON list of clean or service steps, which run in their order.
func ParseManualSteps(text string) ([]Step, error) {
	var items []json.RawMessage
	if err := decodeDocument(text, &items); err != nil {
		return nil, err
	}
	return decodeEach("", items, manualStep)
}

// CheckStepsDiffer refuses a step that is listed twice, which Ironic forbids in a runbook or a deploy template.
func CheckStepsDiffer(steps []Step) error {
	for i, step := range steps {
		if slices.ContainsFunc(steps[:i], func(earlier Step) bool { return earlier.String() == step.String() }) {
			return fieldErrorf(fmt.Sprintf("[%d]", i), "%s is listed twice, which Ironic forbids", step)
		}
	}
	return nil
}

func anyStep(step Step) (Step, error) {
	step.Interface, step.Step = strings.ToLower(usertext.Trim(step.Interface)), usertext.Trim(step.Step)
	switch {
	case !slices.Contains(stepInterfaces, step.Interface):
		return Step{}, fieldErrorf("interface", "%q is not one of %s", step.Interface, strings.Join(stepInterfaces, ", "))
	case step.Step == "":
		return Step{}, fieldErrorf("step", "the step's name is required")
	case step.Args == nil:
		step.Args = map[string]any{}
	}
	return step, nil
}

func deployStep(step Step) (Step, error) {
	switch step, err := anyStep(step); {
	case err != nil:
		return Step{}, err
	case step.Priority == nil || *step.Priority < 0:
		return Step{}, fieldErrorf("priority", "a number of 0 or more is required; the highest runs first, and 0 disables the step")
	case step.String() == "deploy.deploy" && *step.Priority > 0:
		return Step{}, fieldErrorf("priority", "Ironic lets its core step deploy.deploy only be disabled, with priority 0")
	default:
		return step, nil
	}
}

// manualStep checks a clean or service step. It also checks the arguments of the steps that we know, because
// Ironic does so only after it has rebooted the host.
func manualStep(step Step) (Step, error) {
	step, err := anyStep(step)
	switch step.Step = strings.ToLower(step.Step); {
	case err != nil:
		return Step{}, err
	case step.Priority != nil:
		return Step{}, fieldErrorf("priority", "only deploy steps have one; these run in the order of the list")
	case strings.ContainsAny(step.Step, ". "):
		return Step{}, fieldErrorf("step", "%q is not a step's name alone, such as erase_devices", step.Step)
	case step.String() == "bios.apply_configuration":
		return withSettings(step, ParseBIOSSettings)
	case step.String() == "firmware.update":
		return withSettings(step, parseFirmwareSettings)
	default:
		return step, nil
	}
}

// withSettings checks and tidies the one argument of a BIOS or firmware step.
func withSettings(step Step, parse func(string) ([]Step, error)) (Step, error) {
	encoded, _ := json.Marshal(step.Args["settings"]) // The value was decoded from JSON, so it encodes.
	parsed, err := parse(string(encoded))
	switch {
	case err != nil:
		return Step{}, within("args.settings", err)
	case len(parsed) == 0 || len(step.Args) > 1:
		return Step{}, fieldErrorf("args", "%s takes one argument, a list called settings", step)
	default:
		return parsed[0], nil
	}
}

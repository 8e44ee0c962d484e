package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// stepsDescription is for a dynamic attribute, since args may nest to any depth and no typed attribute can hold that.
const stepsDescription = "A list of objects with `interface`, `step` and, if the step takes any, `args`."

// decodeSteps gives nothing while any part is unknown. Its errors name the step by its place.
func decodeSteps(diags *diag.Diagnostics, value types.Dynamic, parse func(string) ([]hardware.Step, error)) []hardware.Step {
	if value.IsNull() || hasUnknown(value) {
		return nil
	}
	list, _ := convert.JSON(value).([]any)
	steps, err := parse(ironic.Text(list))
	if err == nil && len(steps) == 0 {
		err = errors.New(`expected a list of one or more objects, such as [{ interface = "deploy", step = "erase_devices" }], with no jsonencode`)
	}
	invalid(diags, path.Root("steps"), err)
	return steps
}

// encodeSteps gives steps from Ironic as a user would write them.
func encodeSteps(ctx context.Context, documents []ironic.Document) types.Dynamic {
	steps := make([]any, len(documents))
	for i, document := range documents {
		step := without(document, "order")
		if len(step.Object("args")) == 0 {
			delete(step, "args")
		}
		steps[i] = map[string]any(step)
	}
	return types.DynamicValue(terraformValue(ctx, steps))
}

package ironic

import (
	"cmp"
	"slices"
	"strconv"
)

// StepList is a runbook or a deploy template: steps under the name of a trait.
type StepList struct {
	Record
	Name string `json:"name"`
}

// Steps returns a runbook's steps in their order, and a template's by name, since Ironic keeps no order of those.
func (l *StepList) Steps() []Document {
	steps := l.Fields.Objects("steps")
	SortSteps(steps)
	return steps
}

// SortSteps puts steps in the order of StepList.Steps.
func SortSteps(steps []Document) {
	order := func(step Document) int {
		number, _ := strconv.Atoi(step.Text("order"))
		return number
	}
	slices.SortStableFunc(steps, func(a, b Document) int {
		return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a.Text("interface"), b.Text("interface")), cmp.Compare(a.Text("step"), b.Text("step")))
	})
}

// Runbooks returns the API calls for runbooks.
func (c *Client) Runbooks() Collection[StepList] {
	return Collection[StepList]{client: c, name: "runbooks", since: versionRunbooks}
}

// DeployTemplates returns the API calls for deploy templates.
func (c *Client) DeployTemplates() Collection[StepList] {
	return Collection[StepList]{client: c, name: "deploy_templates", since: versionDeployTemplates}
}

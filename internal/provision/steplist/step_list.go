// Package steplist makes, changes and deletes runbooks and deploy templates.
package steplist

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Spec is what a configuration says about a runbook or a deploy template.
type Spec struct {
	provision.RecordSpec
	Steps []hardware.Step
}

// Lists are the runbooks or the deploy templates.
type Lists = ironic.Collection[ironic.StepList]

// documents gives each step that has no priority its place in the list, as a runbook needs.
func (s Spec) documents() []ironic.Document {
	documents := plan.StepDocuments(s.Steps)
	for i, step := range s.Steps {
		if step.Priority == nil {
			documents[i]["order"] = i + 1
		}
	}
	ironic.SortSteps(documents)
	return documents
}

// HasStepsOf reports whether Ironic shows the spec's steps. A runbook's may have any numbers that give the same order.
func (s Spec) HasStepsOf(list *ironic.StepList) bool {
	return slices.EqualFunc(list.Steps(), s.documents(), func(shown, wanted ironic.Document) bool {
		delete(wanted, "order")
		for key := range wanted {
			if !ironic.Matches(shown[key], wanted[key]) && (shown[key] != nil || key != "args" || len(wanted.Object(key)) > 0) {
				return false
			}
		}
		return true
	})
}

// Create makes a runbook or a deploy template, or takes over the one with the same name and steps that an earlier run
// left.
func Create(ctx context.Context, run *provision.Run, lists Lists, spec Spec) (*ironic.StepList, error) {
	if err := run.Client.AwaitAPI(ctx); err != nil {
		return nil, err
	}
	name := spec.Fields.Text("name")
	unlock, err := run.Locks.LockRecord(ctx, name)
	if err != nil {
		return nil, err
	}
	defer unlock()
	body := spec.Body()
	body["uuid"], body["steps"] = uuid.NewString(), spec.documents()
	list, err := lists.Create(ctx, body)
	if ironic.KindOf(err) == ironic.Duplicate {
		list, err = lists.Get(ctx, name)
	}
	switch {
	case err != nil:
		return nil, err
	case !spec.HasStepsOf(list):
		return nil, fmt.Errorf("the name %s already belongs to %s, which has other steps. Choose another name, or import it", name, list.UUID)
	case !run.Locks.Take(list.UUID):
		return nil, fmt.Errorf("another resource in this configuration also has the name %s", name)
	}
	return lists.Update(ctx, list, func(list *ironic.StepList) (ironic.Patch, error) {
		return spec.Patch(list.Fields, provision.RecordSpec{})
	})
}

// Update applies the spec, and takes back what only the earlier one set.
func Update(ctx context.Context, lists Lists, id string, spec, earlier Spec) error {
	list, err := lists.Get(ctx, id)
	if err != nil {
		return err
	}
	_, err = lists.Update(ctx, list, func(list *ironic.StepList) (ironic.Patch, error) {
		patch, err := spec.Patch(list.Fields, earlier.RecordSpec)
		// A mask may hide the change.
		if !spec.HasStepsOf(list) || (ironic.IsMasked(list.Steps()) && ironic.Text(spec.documents()) != ironic.Text(earlier.documents())) {
			patch.Add("/steps", spec.documents())
		}
		return patch, err
	})
	return err
}

// Delete removes a runbook or a deploy template, unless the other half of a rename without "moved" has taken it over.
func Delete(ctx context.Context, run *provision.Run, lists Lists, id, name string) error {
	unlock, err := run.Locks.LockRecord(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	if run.Locks.IsTaken(id) {
		return nil
	}
	return lists.Delete(ctx, id)
}

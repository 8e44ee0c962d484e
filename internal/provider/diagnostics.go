package provider

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// report adds err, if there is one, as an error about a host or other object.
func report(diags *diag.Diagnostics, summary, subject string, err error) {
	if err == nil {
		return
	}
	detail := convert.Sentence(err)
	if !strings.Contains(detail, subject) && !strings.HasPrefix(detail, "Node ") {
		detail = subject + ": " + detail
	}
	// The OpenShift installer matches these two summaries word for word.
	if errors.Is(err, ironic.ErrNeverCameUp) {
		summary = "could not contact Ironic API: timeout reached"
		detail += "\n\nCheck that Ironic is running and that this machine can reach it, or raise the provider's timeout."
	} else if failure, ok := provision.FailedStep(err); ok && failure.State == ironic.InspectFailed {
		summary = fmt.Sprintf("could not inspect: could not inspect node, node is currently 'inspect failed', last error was '%s'", failure.Reason)
	}
	diags.AddError(summary, detail)
}

// tell adds a plan's notices.
func tell(diags *diag.Diagnostics, notices plan.Notices) {
	for _, notice := range notices {
		switch {
		case !notice.Error:
			diags.AddWarning(notice.Summary, notice.Detail)
		case notice.Attribute != "":
			diags.AddAttributeError(path.Root(notice.Attribute), notice.Summary, notice.Detail)
		default:
			diags.AddError(notice.Summary, notice.Detail)
		}
	}
}

// reportRefresh is report for a read, which never takes silence for absence.
func reportRefresh(diags *diag.Diagnostics, summary, subject string, err error) {
	if ironic.IsDown(err) {
		err = fmt.Errorf("%w\n\nNothing was changed. If this Ironic is gone for good, as it is once a bootstrap host is removed, "+
			"take its resources out of state with \"removed\" blocks and destroy = false: see \"Hand hosts over\" in the day-two guide", err)
	}
	report(diags, summary, subject, err)
}

// reportDelete is report for a delete, where another's object is only forgotten.
func reportDelete(diags *diag.Diagnostics, summary, subject string, err error) {
	if errors.Is(err, provision.ErrNotOurs) {
		diags.AddWarning("Node left as it is", fmt.Sprintf("Node %s was only removed from state: %s.", subject, provision.ErrNotOurs))
		return
	}
	report(diags, summary, subject, err)
}

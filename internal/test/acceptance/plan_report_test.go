package acceptance_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// planReport is what a user reads before approving a plan.
type planReport struct {
	// actions maps addresses to "create", "update", "replace", "delete" or "import".
	actions map[string]string
	// wipes holds the summaries of the warnings that a disk will be touched, sorted.
	wipes    []string
	warnings string
}

var wipeSummary = regexp.MustCompile(`^Host .* (will|may) be (cleaned|imaged|rebuilt|reimaged|undeployed)$`)

func readPlanReport(output string) planReport {
	report := planReport{actions: map[string]string{}}
	for line := range strings.Lines(output) {
		switch message := testbed.ParseObject(line); {
		case message.Text("type") == "planned_change":
			report.actions[message.Text("change", "resource", "addr")] = message.Text("change", "action")
		case message.Text("diagnostic", "severity") == "warning":
			summary, detail := message.Text("diagnostic", "summary"), message.Text("diagnostic", "detail")
			report.warnings += summary + "\n" + detail + "\n"
			if wipeSummary.MatchString(summary) {
				report.wipes = append(report.wipes, summary)
				slices.Sort(report.wipes)
			}
		}
	}
	return report
}

// reportedApply applies a new main.tf, and returns what its plan said. It takes two commands,
// since -auto-approve mixes the plan's warnings with those that come too late.
func reportedApply(w *testbed.Workspace, config string) planReport {
	report := reportedPlan(w, config)
	w.Run("apply", "saved")
	return report
}

func reportedPlan(w *testbed.Workspace, config string) planReport {
	w.Write("main.tf", config)
	return readPlanReport(w.Run("plan", "-json", "-out=saved"))
}

// refusedPlan returns the errors of a plan of a new main.tf, which must fail.
func refusedPlan(t testing.TB, w *testbed.Workspace, config string) string {
	t.Helper()
	w.Write("main.tf", config)
	var errors strings.Builder
	for _, found := range w.PlanErrors() {
		errors.WriteString(found.Summary + "\n" + found.Detail + "\n")
	}
	if errors.Len() == 0 {
		t.Fatalf("the plan succeeded for:\n%s", config)
	}
	return errors.String()
}

// shows checks the actions, and that exactly these wipes were announced.
func (r planReport) shows(t testing.TB, actions map[string]string, wipes ...string) {
	t.Helper()
	equal(t, "planned actions", r.actions, actions)
	equal(t, "wipe warnings", r.wipes, wipes)
}

func wipeWarning(host, fate string) string { return "Host " + host + " will be " + fate }

func nodePlans(action string) map[string]string {
	return map[string]string{"ironic_node.host": action}
}

func deploymentPlans(action string) map[string]string {
	return map[string]string{"ironic_deployment.host": action}
}

// diskActions returns each change's disk_action in the plan that reportedPlan saved.
func diskActions(w *testbed.Workspace) map[string]string {
	actions := map[string]string{}
	for _, resource := range testbed.ParseObject(w.Run("show", "-json", "saved")).Objects("resource_changes") {
		change := resource.Object("change")
		if change.Text("after_unknown", "disk_action") == "true" {
			actions[resource.Text("address")] = "unknown"
		} else if action := change.Text("after", "disk_action"); action != "" && change.Text("actions") != `["no-op"]` {
			actions[resource.Text("address")] = action
		}
	}
	return actions
}

// fails runs a Terraform command that must fail, and returns all that it printed.
func fails(t testing.TB, w *testbed.Workspace, args ...string) string {
	t.Helper()
	out, err := w.Try(args...)
	if err == nil {
		t.Fatalf("terraform %s succeeded:\n%s", strings.Join(args, " "), out)
	}
	return out
}

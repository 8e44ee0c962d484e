package testbed

import (
	"encoding/json"
	"strings"
)

// Changes plans, and returns the action for each resource that would change, by address:
// "create", "update", "replace" or "delete".
func (w *Workspace) Changes() map[string]string {
	w.t.Helper()
	changes := map[string]string{}
	for line := range strings.Lines(w.Run("plan", "-json")) {
		if message := ParseObject(line); message.Text("type") == "planned_change" {
			changes[message.Text("change", "resource", "addr")] = message.Text("change", "action")
		}
	}
	return changes
}

// Diagnostic is an error that Terraform reports.
type Diagnostic struct {
	Severity, Summary, Detail string
	// Snippet holds the configuration that Terraform points at.
	Snippet struct{ Code string }
}

// PlanErrors plans, and returns the errors.
func (w *Workspace) PlanErrors() []Diagnostic {
	w.t.Helper()
	out, err := w.Try("plan", "-json")
	var found []Diagnostic
	for line := range strings.Lines(out) {
		var message struct{ Diagnostic Diagnostic }
		if json.Unmarshal([]byte(line), &message) == nil && message.Diagnostic.Severity == "error" {
			found = append(found, message.Diagnostic)
		}
	}
	if err != nil && len(found) == 0 {
		w.t.Fatalf("terraform plan: %v\n%s", err, out)
	}
	return found
}

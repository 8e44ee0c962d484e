package acceptance_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// then turns assertions about Ironic into a step's check.
func then(assertions func()) resource.TestCheckFunc {
	return func(*terraform.State) error {
		assertions()
		return nil
	}
}

func plans(address string, action plancheck.ResourceActionType) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(address, action)}}
}

func stateHas(address, attribute, value string) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), knownvalue.StringExact(value))
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// fields maps dotted paths to values as text. "" stands for a missing or null value.
type fields map[string]string

func holds(t testing.TB, object testbed.Object, want fields) {
	t.Helper()
	got := fields{}
	for path := range want {
		got[path] = object.Text(strings.Split(path, ".")...)
	}
	equal(t, "fields in Ironic", got, want)
}

func receivedVerbs(t testing.TB, ironic *testbed.Ironic, node string, want ...string) {
	t.Helper()
	equal(t, "verbs for "+node, ironic.Verbs(node), want)
}

func nodesAreGone(t testing.TB, ironic *testbed.Ironic, nodes ...string) {
	t.Helper()
	for _, node := range nodes {
		if ironic.HasNode(node) {
			t.Errorf("node %s is still in Ironic", node)
		}
	}
}

// unwrapped undoes Terraform's line wrapping.
func unwrapped(output string) string {
	return strings.Join(strings.Fields(output), " ")
}

func mentions(t testing.TB, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(unwrapped(output), phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, output)
		}
	}
}

func omits(t testing.TB, what, output string, phrases ...string) {
	t.Helper()
	output = unwrapped(output)
	for _, phrase := range phrases {
		if at := strings.Index(output, phrase); at >= 0 {
			t.Errorf("%s holds %q: …%s…", what, phrase, output[max(0, at-200):min(len(output), at+200)])
		}
	}
}

func apply(w *testbed.Workspace) string {
	return w.Run("apply", "-auto-approve")
}

// applyFails returns the errors alone, so that a phrase cannot be found in the plan above them.
func applyFails(t testing.TB, w *testbed.Workspace) string {
	t.Helper()
	out, err := w.Try("apply", "-auto-approve", "-json")
	if err == nil {
		t.Fatalf("apply succeeded:\n%s", out)
	}
	var errors strings.Builder
	for line := range strings.Lines(out) {
		if message := testbed.ParseObject(line); message.Text("diagnostic", "severity") == "error" {
			errors.WriteString(message.Text("diagnostic", "summary") + "\n" + message.Text("diagnostic", "detail") + "\n")
		}
	}
	if errors.Len() == 0 {
		t.Fatalf("apply failed with no diagnostic: %v\n%s", err, out)
	}
	return errors.String()
}

func plansNothing(t testing.TB, w *testbed.Workspace) {
	t.Helper()
	equal(t, "planned changes", w.Changes(), nil)
}

// runningApply is an apply that a test watches and unblocks.
type runningApply struct {
	t      testing.TB
	ended  chan struct{}
	output string
	err    error
}

func startApply(t testing.TB, w *testbed.Workspace) *runningApply {
	a := &runningApply{t: t, ended: make(chan struct{})}
	go func() {
		defer close(a.ended)
		a.output, a.err = w.Try("apply", "-auto-approve")
	}()
	t.Cleanup(func() { <-a.ended })
	return a
}

// waitsUntil fails the test if the apply ends before the condition holds.
func (a *runningApply) waitsUntil(what string, condition func() bool) {
	a.t.Helper()
	giveUp := time.After(2 * time.Minute)
	for !condition() {
		select {
		case <-a.ended:
			a.t.Fatalf("apply ended (%v) before %s:\n%s", a.err, what, a.output)
		case <-giveUp:
			a.t.Fatalf("gave up waiting until %s", what)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (a *runningApply) succeeds() {
	a.t.Helper()
	if <-a.ended; a.err != nil {
		a.t.Fatalf("apply: %v\n%s", a.err, a.output)
	}
}

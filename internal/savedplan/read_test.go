package savedplan

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var destroyPlan = planWith(`"resource_changes":[` + changeOf(ours, "ironic_deployment", "delete", `"before":{"node_name":"hôte"}`) + `]`)

var notPlans = map[string]string{
	"":                         "is empty",
	"\ufeff \r\n":              "is empty",
	"PK\x03\x04hunter2":        "the saved plan itself",
	"Terraform will hunter2":   "is not JSON",
	destroyPlan[:100]:          "is cut short",
	destroyPlan + destroyPlan:  "goes on after the plan",
	destroyPlan + "hunter2":    "goes on after the plan",
	`{"format_version":"1.0"}`: "is a state",
	`{"format_version":"1.0","values":{"root_module":{}}}`: "is a state",
	`{"version":4,"lineage":"hunter2"}`:                    "is a state",
	`{"@level":"info"}` + "\n" + `{"@level":"info"}`:       "is the log",
	`{}`:                                   "not that of a plan",
	`null`:                                 "not that of a plan",
	`["hunter2"]`:                          "not that of a plan",
	planWith(`"resource_changes":"none"`):  "not that of a plan",
	planWith(`"errored":true`):             "the plan failed",
	planWith(`"format_version":"2.0"`):     "format_version is not 1.x",
	planWith(`"format_version":"10.1"`):    "format_version is not 1.x",
	planWith(`"format_version":"hunter2"`): "format_version is not 1.x",
}

func TestInputThatIsNoPlanSaysWhatToRun(t *testing.T) {
	for input, want := range notPlans {
		_, err := Read(strings.NewReader(input))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `"terraform `) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %q", input, err, want)
		}
	}
}

func inUTF16(t testing.TB, order unicode.Endianness, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestPlanAsShellsSaveIt(t *testing.T) {
	crlf := strings.ReplaceAll(destroyPlan+"\n", "\n", "\r\n")
	for _, input := range []string{crlf, "\ufeff" + crlf, inUTF16(t, unicode.LittleEndian, crlf), inUTF16(t, unicode.BigEndian, crlf)} {
		expectRisks(t, input, "hôte may be undeployed")
	}
}

func TestSizeLimit(t *testing.T) {
	size := int64(len(destroyPlan))
	if _, err := read(strings.NewReader(destroyPlan), size); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, limit := range []int64{size - 1, size / 2} {
		if _, err := read(strings.NewReader(destroyPlan), limit); err == nil || !strings.Contains(err.Error(), "larger than") {
			t.Errorf("with a limit of %d: %v", limit, err)
		}
	}
}

func TestFailureToReadIsReported(t *testing.T) {
	broken := errors.New("is a directory")
	if _, err := Read(iotest.ErrReader(broken)); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyDeferredChangesMakeAPlanUnusable(t *testing.T) {
	for members, want := range map[string]bool{
		`"errored":false`: false, `"complete":true`: false, `"complete":false`: false,
		`"deferred_changes":[{}]`: true, `"deferred_action_invocations":[{}]`: true,
	} {
		if plan, err := Read(strings.NewReader(planWith(members))); err != nil || plan.Defers() != want {
			t.Errorf("%s: got %v, %v", members, plan.Defers(), err)
		}
	}
}

// Whatever the input, each risk has a host and an effect, and UTF-16 gives the same answer.
func FuzzRead(f *testing.F) {
	f.Add(destroyPlan)
	f.Add(planWith(`"action_invocations":[` + invocationOf(ours, "ironic_power", `"config_values":{"target":"rebooting"},"config_unknown":{"node_uuid":true}`) + `]`))
	f.Add(planWith(`"resource_changes":[` + changeOf(ours, "ironic_node", "update",
		`"before":{"vifs":["a"]},"after":{"disk_action":"none","service_when_deployed":true,"firmware":[{}]},"after_unknown":{"firmware":[{"url":true}]}`) + `]`))
	for input := range notPlans {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		plan, err := Read(strings.NewReader(input))
		risks := plan.Risks()
		for _, risk := range risks {
			if risk.Host == "" || len(risk.Effects) == 0 {
				t.Errorf("an empty risk: %+v", risk)
			}
		}
		if !utf8.ValidString(input) || strings.HasPrefix(input, "\ufeff") {
			return
		}
		again, againErr := Read(strings.NewReader(inUTF16(t, unicode.LittleEndian, input)))
		if (err == nil) != (againErr == nil) || !reflect.DeepEqual(again.Risks(), risks) {
			t.Errorf("UTF-8 gives %v, %v; UTF-16 gives %v, %v", risks, err, again.Risks(), againErr)
		}
	})
}

package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

func TestHostTableIsSortedAndCannotSteerTheTerminal(t *testing.T) {
	failed := &ironic.Node{Status: ironic.Status{Name: "b", State: ironic.CleanFailed, Maintenance: true, LastError: "bad\x1b[2J\n\tdisk"}}
	deploying := &ironic.Node{Status: ironic.Status{Name: "a", State: ironic.Deploying, PowerState: "power on", StateChangedAt: "2026-01-01T00:00:00+00:00"}}
	deploying.Fields = ironic.Document{"deploy_step": map[string]any{"interface": "deploy", "step": "write_image"}}

	want := `HOST  STATE                       STEP                FOR    POWER  LAST ERROR
a     deploying                   deploy.write_image  1m30s  on     -
b     clean failed (maintenance)  -                   -      -      bad [2J disk
`
	if got := hostTable(hostRows([]*ironic.Node{failed, deploying}), time.Date(2026, 1, 1, 0, 1, 30, 0, time.UTC)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestJSONHasOneLineWithWholeValues(t *testing.T) {
	long := strings.Repeat("x", 200)
	failed := &ironic.Node{Status: ironic.Status{
		Name: "b", State: ironic.CleanFailed, Maintenance: true, PowerState: "power off", StateChangedAt: "2026-01-01T00:00:00+00:00", LastError: long + "\n",
	}}
	failed.UUID = "u"
	for want, nodes := range map[string][]*ironic.Node{
		`[]`: nil,
		`[{"host":"b","uuid":"u","state":"clean failed","maintenance":true,"step":"","since":"2026-01-01T00:00:00+00:00","power":"off","last_error":"` + long + `\n"}]`: {failed},
	} {
		var out strings.Builder
		err := watchFlags{json: true}.print(&out, hostRows(nodes))
		if got := out.String(); err != nil || !strings.HasPrefix(got, `{"time":"2`) || !strings.HasSuffix(got, `Z","hosts":`+want+"}\n") {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

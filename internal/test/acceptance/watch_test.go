package acceptance_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestWatchTakesTheProvidersEnvironment(t *testing.T) {
	t.Parallel()
	ironic := testbed.NewBehind(t, testbed.Front{Username: "operator", Password: "api-secret"})
	name := ironic.Name("host")
	ironic.Provision(ironic.Enrol(name), "manage")
	watch := func(password string) (string, error) {
		cmd := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), "watch", "--once")
		cmd.Env = append(os.Environ(), "IRONIC_ENDPOINT="+ironic.URL, "IRONIC_HTTP_BASIC_USERNAME=operator", "IRONIC_HTTP_BASIC_PASSWORD="+password)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	out, err := watch("api-secret")
	equal(t, "error", err, nil)
	mentions(t, out, "HOST STATE STEP FOR POWER LAST ERROR", name+" manageable -")
	out, err = watch("wrong")
	equal(t, "a wrong password fails", err != nil, true)
	mentions(t, out, "401")
	equal(t, "writes", ironic.Writes(), nil)
}

func TestWatchPrintsALineOfJSONForEachChange(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	node := ironic.Enrol(ironic.Name("host"))
	cmd := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), "watch", "--json", "--url", ironic.URL)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := json.NewDecoder(out)
	await := func(state string) {
		t.Helper()
		for {
			var table struct {
				Hosts []struct{ UUID, State string }
			}
			must(t, lines.Decode(&table))
			for _, host := range table.Hosts {
				if host.UUID == node && host.State == state {
					return
				}
			}
		}
	}
	await("enroll")
	ironic.Provision(node, "manage")
	await("manageable")
	must(t, cmd.Process.Signal(os.Interrupt))
	must(t, cmd.Wait())
}

package bootstrap

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const firmwareUtils = `
from types import SimpleNamespace

def download_to_temp(node, url): return "left to Ironic"
image_service = SimpleNamespace(HttpImageService=lambda: SimpleNamespace(download=lambda url, file: file.write(url.encode())))
`

// serveWith runs "ironic.sh serve" on a stand-in for Ironic with the given main, and returns what that printed.
// Only the metal lab shows what the real Ironic does with the functions that the script changes.
func serveWith(t *testing.T, main string) string {
	t.Helper()
	if _, err := os.Stat(python); err != nil {
		t.Skip("needs " + python + ", as a bootstrap host has")
	}
	dir, modules := t.TempDir(), t.TempDir()
	written(t, dir, withDHCP)
	for name, content := range map[string]string{
		"__init__.py":          "",
		"cmd/singleprocess.py": "from types import SimpleNamespace as Node\ndef main():" + main,
		"conductor/utils.py":   "def agent_is_alive(node, timeout=None): return node.heard",

		"drivers/modules/redfish/firmware_utils.py": firmwareUtils,
	} {
		file := filepath.Join(modules, "ironic", name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o750))
		must(t, os.WriteFile(file, []byte(content), 0o600))
	}
	serve := exec.CommandContext(t.Context(), "sh", filepath.Join(dir, "ironic.sh"), "serve")
	serve.Env = []string{"PYTHONPATH=" + modules, "TMPDIR=" + t.TempDir()}
	out, err := serve.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func TestIronicTakesAnAgentThatSendsItsInventoryForAlive(t *testing.T) {
	got := serveWith(t, `
    from ironic.conductor import utils
    for state, power, stays_on, heard in [
        ("inspecting", "power on", False, False),
        ("inspecting", "power off", False, False),
        ("inspecting", "power on", True, False),
        ("available", "power on", False, False),
        ("available", "power on", False, True),
    ]:
        print(utils.agent_is_alive(Node(provision_state=state, power_state=power, disable_power_off=stays_on, heard=heard)))`)
	if want := "True False False False True"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIronicFetchesFirmwareForBMCsOnANetworkOfTheirOwn(t *testing.T) {
	for bmcIP, want := range map[string]bool{"": false, withDHCP.IP: false, "10.0.0.2": true} {
		settings := written(t, t.TempDir(), changed(func(f *Flags) { f.BMCIP = bmcIP }))["ironic.conf"]
		if got := strings.Contains(settings, "\nfirmware_source = local\n"); got != want {
			t.Errorf("with --bmc-ip %q, Ironic fetches firmware: %t", bmcIP, got)
		}
	}
	got := serveWith(t, `
    from ironic.drivers.modules.redfish.firmware_utils import download_to_temp
    file = download_to_temp(Node(uuid="node"), "https://cache.test/images/bios.zip?v=2")
    print(*file.split("/")[-2:], open(file).read(), download_to_temp(Node(uuid="node"), "http://cache.test/bios.zip"))`)
	if want := "node bios.zip https://cache.test/images/bios.zip?v=2 left to Ironic"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

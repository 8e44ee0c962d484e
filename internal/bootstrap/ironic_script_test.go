package bootstrap

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// askAboutAgents stands in for Ironic's main. Only the metal lab shows what the real one does with the answers.
const askAboutAgents = `
from types import SimpleNamespace
from ironic.conductor import utils

def main():
    for state, power, stays_on, heard in [
        ("inspecting", "power on", False, False),
        ("inspecting", "power off", False, False),
        ("inspecting", "power on", True, False),
        ("available", "power on", False, False),
        ("available", "power on", False, True),
    ]:
        print(utils.agent_is_alive(SimpleNamespace(provision_state=state, power_state=power, disable_power_off=stays_on, heard=heard)), end=" ")
`

func TestIronicTakesAnAgentThatSendsItsInventoryForAlive(t *testing.T) {
	if _, err := os.Stat(python); err != nil {
		t.Skip("needs " + python + ", as a bootstrap host has")
	}
	dir, modules := t.TempDir(), t.TempDir()
	written(t, dir, withDHCP)
	for name, content := range map[string]string{
		"__init__.py":          "",
		"cmd/singleprocess.py": askAboutAgents,
		"conductor/utils.py":   "def agent_is_alive(node, timeout=None): return node.heard",
	} {
		file := filepath.Join(modules, "ironic", name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o750))
		must(t, os.WriteFile(file, []byte(content), 0o600))
	}
	serve := exec.CommandContext(t.Context(), "sh", filepath.Join(dir, "ironic.sh"), "serve")
	serve.Env = []string{"PYTHONPATH=" + modules}
	if out, err := serve.CombinedOutput(); err != nil || string(out) != "True False False False True " {
		t.Errorf("got %q, %v", out, err)
	}
}

package hardware

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestParseSteps(t *testing.T) {
	for _, test := range []struct {
		parse      func(string) ([]Step, error)
		text, want string
	}{
		{ParseDeploySteps, "", "null"},
		{ParseDeploySteps, "[]", "null"},
		{
			ParseDeploySteps, `[{"interface": "Deploy", "step": "install_coreos", "priority": 80}]`,
			`[{"interface":"deploy","step":"install_coreos","args":{},"priority":80}]`,
		},
		{
			ParseDeploySteps, `[{"interface": "raid", "step": "s", "priority": 0, "args": {"n": 9007199254740993}}]`,
			`[{"interface":"raid","step":"s","args":{"n":9007199254740993},"priority":0}]`,
		},
		{ParseBIOSSettings, "null", "null"},
		{ParseBIOSSettings, "[]", "null"},
		{
			ParseBIOSSettings, `[{"name": "Sriov", "value": "Enabled"}, {"name": "Cores", "value": 4}]`,
			`[{"interface":"bios","step":"apply_configuration","args":{"settings":[{"name":"Sriov","value":"Enabled"},{"name":"Cores","value":4}]}}]`,
		},
	} {
		steps, err := test.parse(test.text)
		if got := asJSON(t, steps); err != nil || got != test.want {
			t.Errorf("%s: got %s, %v", test.text, got, err)
		}
	}
}

func TestParseStepsNamesThePlace(t *testing.T) {
	for _, test := range []struct {
		parse          func(string) ([]Step, error)
		text, fragment string
	}{
		{ParseDeploySteps, `{}`, "expected a list"},
		{ParseDeploySteps, `[`, "line 1"},
		{ParseDeploySteps, `[{"interface": "boot"}]`, "[0].interface:"},
		{ParseDeploySteps, `[{"interface": "deploy"}]`, "[0].step:"},
		{ParseDeploySteps, `[{"interface": "deploy", "step": "s"}]`, "[0].priority:"},
		{ParseDeploySteps, `[{"args": []}]`, "[0].args: expected an object"},
		{ParseBIOSSettings, `[{"value": "a"}]`, "[0].name:"},
		{ParseBIOSSettings, `[{"name": "a"}]`, "[0].value:"},
		{ParseBIOSSettings, `[{"name": "a", "value": ""}, {"name": "a", "value": ""}]`, `[1].name: "a" is set twice`},
	} {
		_, err := test.parse(test.text)
		wantError(t, test.text, err, test.fragment)
	}
}

func FuzzParseSteps(f *testing.F) {
	f.Add(`[{"interface": "deploy", "step": "s", "priority": 80, "args": {"a": [1]}}]`)
	f.Add(`[{"name": "Sriov", "value": "Enabled"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		deploy, _ := ParseDeploySteps(text)
		bios, _ := ParseBIOSSettings(text)
		for _, step := range append(deploy, bios...) {
			if step.Interface == "" || step.Step == "" || step.Args == nil {
				t.Errorf("Ironic would refuse %+v", step)
			}
		}
	})
}

func TestTheCoreDeployStepCanOnlyBeDisabled(t *testing.T) {
	for priority, valid := range map[string]bool{"0": true, "100": false} {
		_, err := ParseDeploySteps(`[{"interface": "deploy", "step": "deploy", "priority": ` + priority + `}]`)
		if (err == nil) != valid {
			t.Errorf("priority %s: got %v", priority, err)
		}
	}
}

func TestManualStepsAreCheckedBeforeAnyReboot(t *testing.T) {
	const flash = `[{"interface": "firmware", "step": "update", "args": {"settings": [%s]}}]`
	for text, want := range map[string]string{
		`[{"interface": " Deploy", "step": "Erase_Devices "}]`:           "",
		`[{"interface": "deploy", "step": "deploy.erase_devices"}]`:      "[0].step",
		`[{"interface": "deploy", "step": "x", "priority": 1}]`:          "[0].priority",
		`[{"interface": "deploy", "name": "x"}]`:                         `unknown field "name"`,
		`[{"interface": "bios", "step": "apply_configuration"}]`:         "a list called settings",
		fmt.Sprintf(flash, `{"component": "BIOS", "url": "http://a/b"}`): "",
		fmt.Sprintf(flash, `{"component": "uefi", "url": "http://a/b"}`): "[0].args.settings[0].component",
		fmt.Sprintf(flash, `{"component": "bmc", "url": "a/b.bin"}`):     "[0].args.settings[0].url",
		fmt.Sprintf(flash, `{"component": "bmc", "url": "http://a/b/"}`): "names no file",
	} {
		if _, err := ParseManualSteps(text); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzManualSteps(f *testing.F) {
	f.Add(`[{"interface": "firmware", "step": "update", "args": {"settings": [{"component": "nic: A", "url": "http://a/b", "wait": 5}]}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		steps, err := ParseManualSteps(text)
		if err != nil {
			return
		}
		encoded, _ := json.Marshal(steps)
		if _, err := ParseManualSteps(string(encoded)); err != nil && len(encoded) <= MaxJSONBytes {
			t.Errorf("%s, from %q, is refused: %v", encoded, text, err)
		}
	})
}

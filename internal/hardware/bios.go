package hardware

import (
	"encoding/json"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

type biosSetting struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

// ParseBIOSSettings reads a JSON list of {name, value} and returns the clean
// step that applies it. An empty or null document, or an empty list, needs none.
func ParseBIOSSettings(text string) ([]Step, error) {
	var items []json.RawMessage
	if err := decodeDocument(text, &items); err != nil || len(items) == 0 {
		return nil, err
	}

	seen := map[string]bool{}
	settings, err := decodeEach("", items, func(setting biosSetting) (map[string]any, error) {
		name := usertext.Trim(setting.Name)
		if name == "" {
			return nil, fieldErrorf("name", "the setting's name is required")
		}
		if seen[name] {
			return nil, fieldErrorf("name", "%q is set twice", name)
		}
		seen[name] = true
		if _, ok := scalarText(setting.Value); !ok {
			return nil, fieldErrorf("value", "a string, number or boolean is required")
		}
		// The value keeps its type, which Redfish checks against the BIOS registry.
		return map[string]any{"name": name, "value": setting.Value}, nil
	})
	if err != nil {
		return nil, err
	}
	return []Step{{Interface: "bios", Step: "apply_configuration", Args: map[string]any{"settings": settings}}}, nil
}

// BIOSValues returns what the steps from ParseBIOSSettings or ParseManualSteps set, by name. Each value is a string, a json.Number or a bool.
func BIOSValues(steps []Step) map[string]any {
	values := map[string]any{}
	for _, step := range steps {
		settings, _ := step.Args["settings"].([]map[string]any)
		for _, setting := range settings {
			values[fmt.Sprint(setting["name"])] = setting["value"]
		}
	}
	return values
}

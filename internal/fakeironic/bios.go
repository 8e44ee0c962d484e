package fakeironic

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

func (n *node) readBIOS(listed []object) {
	n.biosRegistry = map[string]object{}
	for _, entry := range listed {
		name := stringAt(entry, "name")
		n.biosRegistry[name], n.biosSettings[name] = entry, stringAt(entry, "value")
	}
}

func applyBIOSSettings(n *node, args object) error {
	settings, ok := args["settings"].([]any)
	if !ok {
		return errors.New("the argument settings is required")
	}
	for _, item := range settings {
		setting, _ := item.(object)
		if !hasValue(setting, "name") {
			return errors.New("each setting needs a name")
		}
		name := stringAt(setting, "name")
		if entry, listed := n.biosRegistry[name]; len(n.biosRegistry) == 0 || (listed && entry["read_only"] != true) {
			n.biosSettings[name] = fmt.Sprint(setting["value"])
		}
	}
	return nil
}

func getBIOSSettings(_ *request, n *node) (any, error) {
	settings := []object{}
	for _, name := range slices.Sorted(maps.Keys(n.biosSettings)) {
		setting := object{}
		maps.Copy(setting, n.biosRegistry[name])
		setting["name"], setting["value"] = name, n.biosSettings[name]
		settings = append(settings, setting)
	}
	return object{"bios": settings}, nil
}

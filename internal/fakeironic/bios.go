package fakeironic

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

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
		n.biosSettings[stringAt(setting, "name")] = fmt.Sprint(setting["value"])
	}
	return nil
}

func getBIOSSettings(_ *request, n *node) (any, error) {
	settings := []object{}
	for _, name := range slices.Sorted(maps.Keys(n.biosSettings)) {
		settings = append(settings, object{"name": name, "value": n.biosSettings[name]})
	}
	return object{"bios": settings}, nil
}

package fakeironic

import (
	"errors"
	"path"
)

type firmwareComponent struct {
	Component          string `json:"component"`
	InitialVersion     text   `json:"initial_version"`
	CurrentVersion     text   `json:"current_version"`
	LastVersionFlashed text   `json:"last_version_flashed"`
}

// updateFirmware takes a file's name for the version that it holds. Fake hardware has no firmware to list.
func updateFirmware(n *node, args object) error {
	settings, _ := args["settings"].([]any)
	if len(settings) == 0 {
		return errors.New("the argument settings is required")
	}
	for _, item := range settings {
		setting, _ := item.(object)
		name, version := stringAt(setting, "component"), text(path.Base(stringAt(setting, "url")))
		if n.FirmwareInterface == fakeInterface {
			continue
		}
		if (name != "bios" && name != "bmc") || !hasValue(setting, "url") {
			return errors.New("each setting needs a url, and a component that is one of ['bios', 'bmc']")
		}
		part := find(n.firmware, func(part *firmwareComponent) bool { return part.Component == name })
		if part == nil {
			part = &firmwareComponent{Component: name, InitialVersion: "factory"}
			n.firmware = append(n.firmware, part)
		}
		part.CurrentVersion, part.LastVersionFlashed = version, version
	}
	return nil
}

func getFirmware(_ *request, n *node) (any, error) {
	return object{"firmware": append([]*firmwareComponent{}, n.firmware...)}, nil
}

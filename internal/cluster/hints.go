package cluster

import (
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
)

// profileHints choose the root disk of a host that has no hints of its own.
var profileHints = map[string]hardware.RootDeviceHints{
	"default":   {DeviceName: "/dev/sda"},
	"unknown":   {DeviceName: "/dev/sda"},
	"libvirt":   {DeviceName: "/dev/vda"},
	"openstack": {DeviceName: "/dev/vdb"},
	"dell":      {HCTL: "0:0:0:0"},
	"dell-raid": {HCTL: "0:2:0:0"},
	"empty":     {},
}

// hintKeys has the install-config's names of the hints that can be wrong, where they differ from ours.
var hintKeys = strings.NewReplacer("device_name", "deviceName", "min_size_gigabytes", "minSizeGigabytes")

// textHints has the hints that are text, by their names in an install-config and a BareMetalHost.
func textHints(h *hardware.RootDeviceHints) map[string]*string {
	return map[string]*string{
		"deviceName": &h.DeviceName, "hctl": &h.HCTL, "model": &h.Model, "vendor": &h.Vendor, "serialNumber": &h.SerialNumber,
		"wwn": &h.WWN, "wwnWithExtension": &h.WWNWithExtension, "wwnVendorExtension": &h.WWNVendorExtension,
	}
}

// TextHints returns those of a host's hints that are text and set.
func (h Host) TextHints() map[string]string {
	hints := map[string]string{}
	for key, value := range textHints(&h.RootDeviceHints) {
		if *value != "" {
			hints[key] = *value
		}
	}
	return hints
}

func readHints(field, profileField yamlField) hardware.RootDeviceHints {
	p, anyKnown := field.problems, false
	get := func(key string) yamlField {
		hint := field.get(key)
		anyKnown = anyKnown || hint.node != nil
		return hint
	}
	hints := hardware.RootDeviceHints{MinSizeGigabytes: int64(get("minSizeGigabytes").count(0))}
	texts := textHints(&hints)
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		*texts[key] = optional(p, get(key).text(), parseLine)
	}
	if rotational := get("rotational"); rotational.text().isSet() {
		spins := rotational.flag()
		hints.Rotational = &spins
	}
	profile := required(p, profileField.text().or("default"), oneOf(slices.Sorted(maps.Keys(profileHints))...))
	if hints != (hardware.RootDeviceHints{}) {
		return hints
	}
	// Falling back to the profile's disk would turn a misspelt hint into a wipe of the wrong one.
	if field.isSet() && len(field.node.Content) > 0 && !anyKnown {
		p.addf(field.path, "it has none of the known hints, such as deviceName, serialNumber and wwn")
	}
	return profileHints[profile]
}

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

// hintNames has every hint that an install-config may give.
func hintNames() []string {
	return append(slices.Sorted(maps.Keys(textHints(new(hardware.RootDeviceHints)))), "minSizeGigabytes", "rotational")
}

func readHints(host yamlField) hardware.RootDeviceHints {
	p, field := host.problems, host.get("rootDeviceHints")
	refuseStrayHints(host, field)
	profile := required(p, host.get("hardwareProfile").text().or("default"), oneOf(slices.Sorted(maps.Keys(profileHints))...))
	if !field.isSet() {
		return profileHints[profile]
	}
	hints := hardware.RootDeviceHints{MinSizeGigabytes: int64(field.get("minSizeGigabytes").count(0))}
	texts := textHints(&hints)
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		*texts[key] = optional(p, field.get(key).text(), parseLine)
	}
	if rotational := field.get("rotational"); rotational.text().isSet() {
		spins := rotational.flag()
		hints.Rotational = &spins
	}
	return hints
}

// refuseStrayHints reports the hints that the installer would drop, as that could wipe the wrong disk.
func refuseStrayHints(host, hints yamlField) {
	parseHint := oneOf(hintNames()...)
	for _, key := range hints.keys() {
		required(host.problems, key, parseHint)
	}
	for _, key := range host.keys() {
		letters := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(key.Value))
		if _, err := parseHint(key.Value); err == nil {
			host.problems.addf(key.Path, "it is a hint: indent it under rootDeviceHints")
		} else if strings.HasPrefix(letters, "rootd") && !strings.EqualFold(key.Value, "rootDeviceHints") {
			host.problems.addf(key.Path, "it is not a host's field: write rootDeviceHints")
		}
	}
}

package userdata

import "regexp"

// talosVersion and talosMachine recognise a machine configuration that does not parse.
var (
	talosVersion = regexp.MustCompile(`(?m)^version:[\s\pZ]*["']?v1alpha1\b`)
	talosMachine = regexp.MustCompile(`(?m)^machine:`)
)

func readTalos(text string) (reading Reading, recognised bool) {
	documents, err := yamlDocuments(text)
	if err != nil && talosVersion.MatchString(text) && talosMachine.MatchString(text) {
		return Reading{Program: Talos, Broken: yamlFault("a Talos configuration", err)}, true
	}
	reading.Program = Talos
	for _, top := range documents {
		recognised = recognised || (child(top, "version") != nil && child(top, "machine") != nil)
		kind := child(top, "kind")
		isHostnameConfig := kind != nil && kind.Value == "HostnameConfig" && child(top, "hostname") != nil
		reading.NamesHost = reading.NamesHost || isHostnameConfig || child(top, "machine", "network", "hostname") != nil
	}
	return reading, recognised
}

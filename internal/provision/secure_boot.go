package provision

import (
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Ironic turns secure boot on by instance_info alone, while users set it on the node.

const secureBoot = "secure_boot"

// WithSecureBoot returns a copy of instance_info that asks for secure boot if the node's configuration does, unless the
// deployment sets that capability itself. Inspection writes the same capability on the node to say that a host could do
// it, so it counts only if the configuration set it.
func WithSecureBoot(node *ironic.Node, configured ironic.Document) ironic.Document {
	info := ironic.Document{}
	maps.Copy(info, configured)
	mark, _ := marker.OfNode(node) // The node's own resource reports a damaged one.
	if mark == nil || !slices.Contains(mark.Owned.Capabilities, secureBoot) || !strings.EqualFold(CapabilitiesOf(node)[secureBoot], "true") {
		return info
	}
	capabilities := map[string]any{secureBoot: "true"}
	if given, isObject := JSONForm(configured["capabilities"]).(map[string]any); isObject {
		maps.Copy(capabilities, given)
	}
	info["capabilities"] = capabilities
	return info
}

// JSONForm returns a value as it would come back from Ironic.
func JSONForm(value any) any {
	decoded, _ := ironic.ParseValue(ironic.Text(value)) // Text gives JSON.
	return decoded
}

// OnlySecureBoot reports whether a node's instance capabilities are just what WithSecureBoot adds.
func OnlySecureBoot(node *ironic.Node) bool {
	return ironic.Equivalent(node.InstanceInfo()["capabilities"], map[string]string{secureBoot: "true"})
}

// CapabilitiesOf reads a node's capabilities, passing over entries that
// Ironic could not read either.
func CapabilitiesOf(node *ironic.Node) map[string]string {
	capabilities := map[string]string{}
	for entry := range strings.SplitSeq(node.Properties().Text("capabilities"), ",") {
		if parsed, err := hardware.ParseCapabilities(entry); err == nil {
			maps.Copy(capabilities, parsed)
		}
	}
	return capabilities
}

// turnedSecureBootOn reports whether the host's deploy asked for secure boot. Where secure boot
// was on without that, the agent has already booted under it once.
func turnedSecureBootOn(node *ironic.Node) bool {
	return strings.EqualFold(node.InstanceInfo().Object("capabilities").Text(secureBoot), "true")
}

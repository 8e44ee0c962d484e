package provision

import (
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Ironic turns secure boot on by instance_info alone, while users set it on the node.

const secureBoot = "secure_boot"

// withSecureBoot returns a copy of instance_info that asks for secure boot if the node's
// configuration does, and the deployment's has no view. Inspection writes the
// same capability to say that a host could do it, so only our own counts.
func withSecureBoot(node *ironic.Node, configured ironic.Document) ironic.Document {
	info := ironic.Document{}
	maps.Copy(info, configured)
	mark, _ := marker.OfNode(node) // The node's own resource reports a damaged one.
	if mark == nil || !slices.Contains(mark.Owned.Capabilities, secureBoot) || !strings.EqualFold(CapabilitiesOf(node)[secureBoot], "true") {
		return info
	}
	capabilities := map[string]any{secureBoot: "true"}
	if given, isObject := jsonForm(configured["capabilities"]).(map[string]any); isObject {
		maps.Copy(capabilities, given)
	}
	info["capabilities"] = capabilities
	return info
}

// jsonForm returns a value as it would come back from Ironic.
func jsonForm(value any) any {
	decoded, _ := ironic.ParseValue(ironic.Text(value)) // Text gives JSON.
	return decoded
}

// onlySecureBoot reports whether a node's instance capabilities are just what withSecureBoot adds.
func onlySecureBoot(node *ironic.Node) bool {
	return ironic.Equivalent(node.InstanceInfo()["capabilities"], map[string]string{secureBoot: "true"})
}

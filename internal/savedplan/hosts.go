package savedplan

import (
	"cmp"
	"path"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// These stand in for a host's name, in Terraform's own words.
const (
	unknownHost   = "(known after apply)"
	sensitiveHost = "(sensitive value)"
)

// isOurs goes by the last part of the provider's address, since the plugin works under any source.
func (b block) isOurs() bool { return strings.Contains(path.Base(b.Provider), "ironic") }

func (b block) isNode() bool {
	return b.isOurs() && (b.Type == "ironic_node" || b.Type == "ironic_node_v1")
}

func (b block) isDeployment() bool { return b.isOurs() && b.Type == "ironic_deployment" }

// hostNames maps the UUIDs of nodes to their names.
type hostNames map[string]string

func (names hostNames) learn(module stateModule) {
	for _, resource := range module.Resources {
		attributes := object{values: resource.Values, sensitive: resource.Sensitive}
		switch id := attributes.keyword("id"); {
		case id == "":
		case resource.isNode():
			names[id] = cmp.Or(shown(attributes, "name"), names[id])
		case resource.isDeployment():
			names[id] = cmp.Or(names[id], shown(attributes, "node_name"))
		}
	}
	for _, child := range module.Children {
		names.learn(child)
	}
}

// of names the host of a node, a deployment or an action.
func (names hostNames) of(b block, attributes object) string {
	switch {
	case b.isNode():
		return cmp.Or(shown(attributes, "name"), shown(attributes, "id"), unknownHost)
	case attributes.isSensitive("node_uuid"):
		return sensitiveHost
	default:
		return cmp.Or(names[attributes.keyword("node_uuid")], shown(attributes, "node_name"), shown(attributes, "node_uuid"), unknownHost)
	}
}

// shown returns an attribute's text, unless that is a secret.
func shown(attributes object, name string) string {
	if attributes.isSensitive(name) {
		return sensitiveHost
	}
	return usertext.Trim(attributes.text(name))
}

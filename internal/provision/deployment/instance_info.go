package deployment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// ParseInstanceValue reads one configured value of instance_info.
func ParseInstanceValue(key, text string) (any, error) {
	value, err := ironic.ParseValue(text)
	if _, isText := value.(string); err != nil || !isText {
		return value, err
	}
	switch text = usertext.Trim(text); {
	case key == marker.Key || key == "configdrive":
		return nil, fmt.Errorf("the provider writes %s itself", key)
	case key == "capabilities":
		return hardware.ParseCapabilities(text)
	case (key == "image_checksum" || key == "image_os_hash_value") && !strings.Contains(text, "://"):
		return strings.ToLower(text), nil // The agent compares digests as text.
	default:
		return text, nil
	}
}

// ConfigurableInfo returns a node's instance_info without what Ironic and the
// provider add to it.
func ConfigurableInfo(node *ironic.Node) ironic.Document {
	info := maps.Clone(node.InstanceInfo())
	mark, _ := marker.OfDeployment(node) // Without a readable marker, guess.
	maps.DeleteFunc(info, func(key string, value any) bool {
		added := slices.Contains([]string{marker.Key, "configdrive", "image_type", "image_url", "traits"}, key)
		if mark != nil {
			added = !slices.Contains(mark.Keys, key)
		}
		return added || value == nil || ironic.IsMasked(value)
	})
	if object := info.Object("capabilities"); object != nil {
		capabilities := map[string]string{}
		for name := range object {
			capabilities[name] = object.Text(name)
		}
		info["capabilities"] = hardware.FormatCapabilities(capabilities)
	}
	return info
}

// RemoteChanges lists the configured keys for which Ironic holds another value.
// Checksums and formats are left out: Ironic rewrites them when it converts an image.
func RemoteChanges(node *ironic.Node, configured ironic.Document) []string {
	var changed []string
	for _, key := range slices.Sorted(maps.Keys(configured)) {
		shown := node.InstanceInfo()[key]
		if key == "capabilities" && ironic.Matches(shown, provision.WithSecureBoot(node, configured)[key]) {
			continue
		}
		converted := slices.Contains(plan.DerivedKeys, key) && node.InstanceInfo()["image_checksum"] == nil
		if shown != nil && !converted && !ironic.Matches(shown, configured[key]) && !plan.SameButForCacheScheme(shown, configured[key]) {
			changed = append(changed, key)
		}
	}
	return changed
}

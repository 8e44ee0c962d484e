package provision

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// Content is what a deployment writes to a host.
type Content struct {
	InstanceInfo ironic.Document
	Steps        []hardware.Step
	UserData     string
	// UserDataURL, if set, is where UserData came from. It stands for the data,
	// which a server may generate anew for each request.
	UserDataURL string
	// UserDataVersion tells a wanted rebuild from a repeated one.
	UserDataVersion       string
	Metadata, NetworkData any
}

// ParseInstanceValue reads one configured value of instance_info.
func ParseInstanceValue(key, text string) (any, error) {
	value, err := ironic.ParseValue(text)
	if _, isText := value.(string); err != nil || !isText {
		return value, err
	}
	switch text = strings.TrimSpace(text); {
	case key == MarkerKey || key == "configdrive":
		return nil, fmt.Errorf("the provider writes %s itself", key)
	case key == "capabilities":
		return hardware.ParseCapabilities(text)
	case (key == "image_checksum" || key == "image_os_hash_value") && !strings.Contains(text, "://"):
		return strings.ToLower(text), nil // The agent compares digests as text.
	default:
		return text, nil
	}
}

// imageIdentity reduces instance_info to what ends up on the disk, leaving out
// which server the image and its checksum come from.
func imageIdentity(info ironic.Document) map[string]string {
	identity := make(map[string]string, len(info))
	for key := range info {
		identity[key] = info.Text(key)
		address, err := url.Parse(identity[key])
		if err != nil || (address.Scheme != "http" && address.Scheme != "https") {
			continue
		}
		switch key {
		case "image_source", "kernel", "ramdisk", "boot_iso":
			identity[key] = "url:" + address.RequestURI()
		case "image_checksum", "image_os_hash_value":
			identity[key] = "url"
		}
	}
	return identity
}

// ImageChanges lists the keys of instance_info whose change needs a reimage.
func ImageChanges(before, after ironic.Document) []string {
	old, now := imageIdentity(before), imageIdentity(after)
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return old[key] == now[key] })
}

func (c Content) digest(nodeUUID string) string {
	userData := userdata.Identity(c.UserData)
	if c.UserDataURL != "" {
		userData = c.UserDataURL
	}
	return Fingerprint(nodeUUID, []any{imageIdentity(c.InstanceInfo), stepDocuments(c.Steps), userData, c.UserDataVersion, c.Metadata, c.NetworkData})
}

// CheckSupport fails if the server, or the pinned microversion, is too old for the content.
func (c Content) CheckSupport(ctx context.Context, client *ironic.Client) error {
	return client.Supports(ctx, c.transition(ironic.VerbDeploy))
}

func (c Content) transition(verb ironic.Verb) ironic.Transition {
	drive := ironic.Document{}
	if c.UserData != "" {
		drive["user_data"] = userdata.WithoutBOM(c.UserData)
	}
	if c.Metadata != nil {
		drive["meta_data"] = c.Metadata
	}
	if c.NetworkData != nil {
		drive["network_data"] = c.NetworkData
	}
	return ironic.Transition{Verb: verb, ConfigDrive: drive, Steps: stepDocuments(c.Steps)}
}

// derivedKeys are the keys of instance_info that Ironic works out from an
// image. Left over from another image, they would win over the new settings.
var derivedKeys = []string{"image_type", "image_url", "image_checksum", "image_disk_format", "image_os_hash_algo", "image_os_hash_value"}

// ConfigurableInfo returns a node's instance_info without what Ironic and the
// provider add to it.
func ConfigurableInfo(node *ironic.Node) ironic.Document {
	info := maps.Clone(node.InstanceInfo())
	marker, _ := deploymentMarkerOf(node) // Without a readable marker, guess.
	maps.DeleteFunc(info, func(key string, value any) bool {
		added := slices.Contains([]string{MarkerKey, "configdrive", "image_type", "image_url", "traits"}, key)
		if marker != nil {
			added = !slices.Contains(marker.Keys, key)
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
		converted := slices.Contains(derivedKeys, key) && node.InstanceInfo()["image_checksum"] == nil
		if shown != nil && !converted && !ironic.Matches(shown, configured[key]) {
			changed = append(changed, key)
		}
	}
	return changed
}

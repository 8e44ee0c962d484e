package plan

import (
	"cmp"
	"maps"
	"regexp"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// vendorUserDataKey is the member of vendor data that cloud-init reads as it does user data.
const vendorUserDataKey = "cloud-init"

// configDrive is the content in the form that first-boot programs read. Digests are made from the content as it is
// configured, so nothing that is corrected or added here can plan a rebuild.
func (c Content) configDrive(nodeName string) ironic.Document {
	drive := ironic.Document{}
	if text := userdata.ForHost(c.UserData); text != "" {
		drive["user_data"] = text
	}
	if c.NetworkData != nil {
		if drive["network_data"] = c.NetworkData; c.program() == userdata.Talos {
			drive["network_data"] = hardware.ForTalos(c.NetworkData)
		}
	}
	if c.VendorData != nil {
		drive["vendor_data"] = withVendorUserData(c.VendorData, userdata.ForHost)
	}
	// A drive is never made for the host name alone: it takes a partition, and hides a metadata service from cloud-init.
	if len(drive) > 0 || c.Metadata != nil {
		if metadata := c.metadataWithHostName(nodeName); len(metadata) > 0 {
			drive["meta_data"] = metadata
		}
	}
	return drive
}

// talosImage matches the names of Talos's images, whose first word says where that build looks for its configuration.
var talosImage = regexp.MustCompile(`/(?:cached-|talos-)?(openstack|metal|nocloud)-(?:amd64|arm64)(?:-secureboot)?\.(?:raw|qcow2)`)

// talosPlatform is empty if the image is not named as Talos's are.
func (c Content) talosPlatform() string {
	if found := talosImage.FindStringSubmatch(c.InstanceInfo.Text("image_source")); found != nil {
		return found[1]
	}
	return ""
}

// program is what will read the config drive, as far as the image's name and the user data tell.
func (c Content) program() userdata.Program {
	if c.talosPlatform() != "" {
		return userdata.Talos
	}
	return userdata.Read(c.UserData).Program
}

// metadataWithHostName fills in "hostname", the one key from which cloud-init, Talos and Afterburn all take the host's name.
func (c Content) metadataWithHostName(nodeName string) map[string]any {
	given, _ := c.Metadata.(map[string]any)
	if _, isSet := given["hostname"]; isSet || userdata.Read(c.UserData).NamesHost || userdata.Read(c.vendorUserData()).NamesHost {
		return given
	}
	metadata := ironic.Document{}
	maps.Copy(metadata, given)
	name := cmp.Or(metadata.Text("local-hostname"), metadata.Text("local_hostname"), userdata.HostName(cmp.Or(metadata.Text("name"), nodeName)))
	if name != "" {
		metadata["hostname"] = name
	}
	return metadata
}

func (c Content) vendorUserData() string {
	members, _ := c.VendorData.(map[string]any)
	data, _ := members[vendorUserDataKey].(string)
	return data
}

// withVendorUserData returns a copy of vendor data, with the user data in it converted.
func withVendorUserData(vendorData any, convert func(string) string) any {
	members, _ := vendorData.(map[string]any)
	data, isText := members[vendorUserDataKey].(string)
	if !isText {
		return vendorData
	}
	members = maps.Clone(members)
	members[vendorUserDataKey] = convert(data)
	return members
}

// wasSentPacked reports whether the host got this content from a release that did not unpack user data. Such a release
// made the marker's digest from the base64 itself.
func (d Deployed) wasSentPacked(content Content) bool {
	return d.MarkerDigest != "" && content.UserDataURL == "" && userdata.IsPacked(content.UserData) &&
		content.hasDigestAmong(d.UUID, d.MarkerDigest, []string{userdata.Identity(content.UserData)})
}

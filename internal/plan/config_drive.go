package plan

import (
	"cmp"
	"maps"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// vendorUserDataKey is the member of vendor data that cloud-init reads as it does user data.
const vendorUserDataKey = "cloud-init"

// configDrive is the content in the form that first-boot programs read. Digests are made from the content as it is
// configured, so nothing that is corrected or added here can plan a rebuild.
func (c Content) configDrive(nodeName string) ironic.Document {
	drive := ironic.Document{}
	if text := unpacked(c.UserData); text != "" {
		drive["user_data"] = text
	}
	if c.NetworkData != nil {
		drive["network_data"] = c.NetworkData
	}
	if c.VendorData != nil {
		drive["vendor_data"] = withVendorUserData(c.VendorData, unpacked)
	}
	// A drive is never made for the host name alone: it takes a partition, and hides a metadata service from cloud-init.
	if len(drive) > 0 || c.Metadata != nil {
		if metadata := c.metadataWithHostName(nodeName); len(metadata) > 0 {
			drive["meta_data"] = metadata
		}
	}
	return drive
}

func unpacked(data string) string {
	text, _ := userdata.Unpack(data) // CheckDrive has failed the plan for data that cannot be unpacked.
	return text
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

// drivePart is user data, with the argument that it came from.
type drivePart struct {
	attribute string
	userdata.Reading
}

func (s Settings) userDataPart() drivePart {
	part := drivePart{"user_data", userdata.Read(s.UserData)}
	if s.UserDataURL != "" {
		part.attribute = "user_data_url"
	} else if s.WriteOnly {
		part.attribute = "user_data_wo"
	}
	return part
}

func (s Settings) vendorDataPart() drivePart {
	return drivePart{"vendor_data", userdata.Read(s.vendorUserData())}
}

// CheckDrive fails a plan that would give a host a config drive that cannot work. It only warns if the plan writes
// no disk, so that a host which has such a drive already can still be planned.
//
// No notice is tied to its attribute, because Terraform would print those lines of the configuration.
func (s Settings) CheckDrive(action DiskAction) (notices Notices) {
	parts := []drivePart{s.vendorDataPart()}
	if s.UserDataURL == "" && !s.isUnknown("user_data_url") { // A URL wins over user_data, and its data is checked when it is fetched.
		parts = append(parts, s.userDataPart())
	}
	for _, part := range parts {
		switch {
		case part.Broken == nil:
		case action == None || action == Undecided:
			notices.Warn("Invalid "+part.attribute, "No host will be written with this %s, because %v.", part.attribute, part.Broken)
		default:
			notices.Fail("", "Invalid "+part.attribute, "The host could not use this %s, because %v.", part.attribute, part.Broken)
		}
	}
	return notices
}

// DriveWarnings are about the parts of a config drive that the host would pass over in silence.
func (s Settings) DriveWarnings() (notices Notices) {
	for _, part := range []drivePart{s.userDataPart(), s.vendorDataPart()} {
		if part.Unread != "" {
			notices.Warn("The host will not read all of its "+part.attribute, "It is sent, but %s.", part.Unread)
		}
	}
	return notices
}

// wasSentPacked reports whether the host got this content from a release that did not unpack user data. Such a release
// made the marker's digest from the base64 itself.
func (d Deployed) wasSentPacked(content Content) bool {
	return d.MarkerDigest != "" && content.UserDataURL == "" && userdata.IsPacked(content.UserData) &&
		content.hasDigestAmong(d.UUID, d.MarkerDigest, []string{userdata.Identity(content.UserData)})
}

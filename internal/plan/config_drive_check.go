package plan

import (
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// drivePart is what a host will make of one argument.
type drivePart struct {
	attribute string
	userdata.Reading
}

// driveParts leaves out an argument that is only partly known, since that may look broken.
func (s Settings) driveParts() []drivePart {
	userData := drivePart{"user_data", userdata.Read(s.UserData)}
	if s.UserDataURL != "" {
		userData.attribute = "user_data_url"
	} else if s.WriteOnly {
		userData.attribute = "user_data_wo"
	}
	return slices.DeleteFunc([]drivePart{
		{"vendor_data", userdata.Read(s.vendorUserData())},
		userData,
		{"network_data", userdata.Reading{Broken: hardware.LayoutOf(s.NetworkData).Check()}},
	}, func(part drivePart) bool { return s.isUnknown(part.attribute) })
}

// CheckDrive fails a plan that would give a host a config drive that cannot work. It only warns if the plan writes
// no disk, so that a host which has such a drive already can still be planned.
//
// No notice is tied to its attribute, because Terraform would print those lines of the configuration.
func (s Settings) CheckDrive(action DiskAction) (notices Notices) {
	for _, part := range s.driveParts() {
		switch {
		case part.Broken == nil:
		case action == None || action == Undecided:
			notices.Warn("Invalid "+part.attribute, "A plan that writes a host with this %s will fail, because %v.", part.attribute, part.Broken)
		default:
			notices.Fail("", "Invalid "+part.attribute, "The host could not use this %s, because %v.", part.attribute, part.Broken)
		}
	}
	if action != None {
		s.warnOfVLANs(&notices)
	}
	return notices
}

// warnOfVLANs is about what works on some hosts and not on others. So it is said only before a host is written.
func (s Settings) warnOfVLANs(notices *Notices) {
	layout := hardware.LayoutOf(s.NetworkData)
	switch program := s.program(); {
	case !layout.HasVLAN() || program == userdata.Ignition || s.isUnknown("network_data"):
	case program == userdata.Talos:
		notices.Warn("Talos may ignore the VLANs in network_data",
			"It reads them only from version 1.12.2 on. For an older one, put the VLANs and their addresses into its machine configuration.")
	case layout.UnnamedVLANParent() != "":
		notices.Warn("A VLAN in network_data may get too long a name",
			"cloud-init names it after the NIC %q, and Linux allows 15 characters. With a NIC such as enp130s0f0np0, the host would have no VLAN. "+
				"Give that interface a short name, such as name = \"lan0\".", layout.UnnamedVLANParent())
	}
}

// DriveWarnings are about the parts of a config drive that the host would pass over in silence.
func (s Settings) DriveWarnings() (notices Notices) {
	for _, part := range s.driveParts() {
		if part.Unread != "" {
			notices.Warn("The host will not read all of its "+part.attribute, "It is sent, but %s.", part.Unread)
		}
	}
	hasNoUserData := s.UserData == "" && s.UserDataURL == "" && !slices.ContainsFunc([]string{"user_data", "user_data_wo", "user_data_url"}, s.isUnknown)
	switch platform := s.talosPlatform(); {
	case platform != "" && platform != "openstack" && (s.UserData != "" || s.NetworkData != nil):
		notices.Warn("The host will not read its config drive",
			"Its image is named as Talos's %q build is, which ignores user_data and network_data there. Use the build \"openstack\".", platform)
	case s.NetworkData == nil:
	case platform != "" && hasNoUserData:
		notices.Warn("Talos will not read network_data without user data",
			"The image is named as Talos's is, and Talos ignores a config drive without user data. Give the machine configuration as user_data. "+
				"To start Talos in maintenance mode, set user_data = \"#cloud-config\".")
	case s.program() == userdata.Ignition:
		notices.Warn("Ignition will not read network_data",
			"The user data is for Ignition, and systems that use Ignition ignore network_data. Let the Ignition config write the network's "+
				"settings, as NetworkManager keyfiles or systemd-networkd units.")
	}
	return notices
}

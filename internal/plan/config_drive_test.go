package plan

import (
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

const (
	plainData = "#cloud-config\nruncmd: [a]\n"
	// packedData is base64gzip of plainData, and repackedData is base64encode of it.
	packedData   = "H4sIAAAAAAAAA1NOzskvTdFNzs9Ly0znKirNS85NsVKITozlAgA/qSriGgAAAA=="
	repackedData = "I2Nsb3VkLWNvbmZpZwpydW5jbWQ6IFthXQo="
)

func TestWhatTheConfigDriveHolds(t *testing.T) {
	type object = map[string]any
	const text, named = `"#cloud-config\nruncmd: [a]\n"`, `{"meta_data":{"hostname":"rack-1"},`
	for name, row := range map[string]struct {
		content Content
		want    string
	}{
		"nothing":            {Content{}, `{}`},
		"packed user data":   {Content{UserData: packedData}, named + `"user_data":` + text + `}`},
		"packed vendor data": {Content{VendorData: object{"cloud-init": packedData}}, named + `"vendor_data":{"cloud-init":` + text + `}}`},
		"other metadata":     {Content{Metadata: object{"a": "b"}}, `{"meta_data":{"a":"b","hostname":"rack-1"}}`},
		"a name in metadata": {Content{Metadata: object{"hostname": "a"}}, `{"meta_data":{"hostname":"a"}}`},
		"no name on purpose": {Content{Metadata: object{"hostname": ""}}, `{"meta_data":{"hostname":""}}`},
		"Metal3's key":       {Content{Metadata: object{"local-hostname": "a"}}, `{"meta_data":{"hostname":"a","local-hostname":"a"}}`},
		"a name in the data": {Content{UserData: "#cloud-config\nfqdn: a"}, `{"user_data":"#cloud-config\nfqdn: a"}`},
	} {
		digest := row.content.Digest("uuid")
		if got := ironic.Text(row.content.Transition(ironic.VerbDeploy, "rack_1").ConfigDrive); got != row.want {
			t.Errorf("%s: got %s, want %s", name, got, row.want)
		}
		if row.content.Digest("uuid") != digest {
			t.Errorf("%s: making the drive has changed the content", name)
		}
	}
}

func TestHostThatGotItsUserDataPacked(t *testing.T) {
	const unread = "Host h has not read its user data"
	// Earlier releases made the digest from the base64 itself.
	released := marker.Fingerprint("uuid", settings().digestInput(firstForm, packedData))
	today := Content{InstanceInfo: settings().InstanceInfo, UserData: packedData}.Digest("uuid")
	for name, row := range map[string]struct {
		digest, data string
		action       DiskAction
		says         string
	}{
		"unchanged":                {released, packedData, None, unread},
		"packed another way":       {released, repackedData, None, ""},
		"given as plain text":      {released, plainData, Rebuild, "Host h will be rebuilt"},
		"got it unpacked":          {today, packedData, None, ""},
		"got it unpacked, as text": {today, plainData, None, ""},
	} {
		t.Run(name, func(t *testing.T) {
			u := Update{Have: running(), Want: settings(), Refreshed: true}
			u.Have.UserData, u.Have.MarkerDigest, u.Want.UserData = packedData, row.digest, row.data
			decision := wipesAllowed.Update(u)
			if says(t, decision.Notices, row.says); decision.Action != row.action {
				t.Errorf("got %q, want %q", decision.Action, row.action)
			}
		})
	}
	if !(Content{InstanceInfo: settings().InstanceInfo, UserData: packedData}).HasDigest("uuid", released) {
		t.Error("a resumed run or an import would not recognise the marker")
	}
	if !isUserDataFingerprint(marker.Fingerprint("uuid", packedData), "uuid", packedData) {
		t.Error("the fingerprint of write-only data is not recognised")
	}
}

func TestBrokenUserDataFailsOnlyAPlanThatWritesIt(t *testing.T) {
	const broken = "#cloud-config\na: ["
	want := Settings{Content: Content{UserData: broken}}
	for action, summary := range map[DiskAction]string{None: "", Undecided: "", Deploy: "!", Rebuild: "!", Reimage: "!"} {
		says(t, want.CheckDrive(action), summary+"Invalid user_data")
	}
	want.WriteOnly, want.VendorData = true, map[string]any{"cloud-init": broken}
	says(t, want.CheckDrive(Deploy), "!Invalid vendor_data; !Invalid user_data_wo")
}

func TestNetworkDataAndItsReader(t *testing.T) {
	const (
		ignition, talos = `{"ignition": {"version": "3.2.0"}}`, "version: v1alpha1\nmachine: {}"
		bond            = `{"links": [{"id": "b", "type": "bond", "bond_miimon": 100}]}`
		vlan            = `{"links": [{"id": "a", "type": "phy"}, {"id": "v", "type": "vlan", "vlan_link": "a", "vlan_id": 7}]}`
	)
	for name, row := range map[string]struct{ image, userData, network, always, written, miimon string }{
		"cloud-init":            {"os.qcow2", plainData, bond, "", "", `100`},
		"no user data":          {"os.qcow2", "", bond, "", "", `100`},
		"Ignition":              {"os.qcow2", ignition, vlan, "Ignition will not read network_data", "", ""},
		"Talos":                 {"os.raw", talos, bond, "", "", `"100"`},
		"Talos, unconfigured":   {"openstack-amd64.raw", "#cloud-config", bond, "", "", `"100"`},
		"Talos, no user data":   {"openstack-amd64.raw", "", bond, "Talos will not read network_data without user data", "", `"100"`},
		"Talos, for metal":      {"metal-arm64.raw", talos, bond, "The host will not read its config drive", "", `"100"`},
		"Talos, with a VLAN":    {"os.raw", talos, vlan, "", "Talos may ignore the VLANs in network_data", ""},
		"a VLAN on a bare NIC":  {"os.qcow2", plainData, vlan, "", "A VLAN in network_data may get too long a name", ""},
		"a VLAN on a named NIC": {"os.qcow2", plainData, strings.Replace(vlan, `"phy"`, `"phy", "name": "lan0"`, 1), "", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			want := Settings{Content: Content{InstanceInfo: image("http://mirror.invalid/" + row.image), UserData: row.userData}}
			want.NetworkData, _ = ironic.ParseValue(row.network)
			says(t, want.DriveWarnings(), row.always)
			says(t, want.CheckDrive(Deploy), row.written)
			says(t, want.CheckDrive(None), "")
			digest := want.Digest("uuid")
			if sent := ironic.Text(want.Transition(ironic.VerbDeploy, "h").ConfigDrive); row.miimon != "" && !strings.Contains(sent, `"bond_miimon":`+row.miimon) {
				t.Errorf("it sends %s", sent)
			}
			if want.Digest("uuid") != digest {
				t.Error("making the drive has changed the content")
			}
		})
	}
}

func TestLayoutThatCannotWorkFailsOnlyAPlanThatWritesIt(t *testing.T) {
	var want Settings
	want.NetworkData, _ = ironic.ParseValue(`{"links": [{"id": "b", "type": "bond"}, {"id": "v", "type": "vlan", "vlan_link": "b", "mtu": 9000}]}`)
	says(t, want.CheckDrive(None), "Invalid network_data")
	says(t, want.CheckDrive(Rebuild), "!Invalid network_data")
	want.Unknown = []string{"network_data"} // The bond's mtu may be what is unknown.
	says(t, want.CheckDrive(Deploy), "")
}

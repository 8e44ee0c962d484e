package plan

import (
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
	want.UserDataURL, want.VendorData = "https://example.com/wins", nil
	says(t, want.CheckDrive(Deploy), "")
}

package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// cause is one reason why what is on a host may not be what is configured.
type cause struct {
	// attribute names an attribute whose planned value differs from state. Terraform needs one to force a replacement.
	attribute string
	text      string
	unsure    bool
}

func changed(attribute string) cause {
	return cause{attribute: attribute, text: attribute + " changes"}
}

func notKnown(attribute string) cause {
	return cause{attribute: attribute, text: attribute + " is not known until apply", unsure: true}
}

// hidden returns a cause that no argument shows. Its attribute is deployed_at, which changes in every plan that writes a
// disk.
func hidden(text string) cause { return cause{attribute: "deployed_at", text: text} }

type causes []cause

// String lists the causes for a message.
func (c causes) String() string {
	texts := make([]string, len(c))
	for i, cause := range c {
		texts[i] = cause.text
	}
	return strings.Join(texts, " and ")
}

func (c causes) anyCertain() bool {
	return slices.ContainsFunc(c, func(cause cause) bool { return !cause.unsure })
}

func (c causes) anyUnsure() bool {
	return slices.ContainsFunc(c, func(cause cause) bool { return cause.unsure })
}

// contentChanges is the one definition of "the content changed". held has keys
// of instance_info that state lacks, but that the host already has.
func contentChanges(have Deployed, want Settings, held ironic.Document) (found causes) {
	before := ironic.Document{}
	maps.Copy(before, have.InstanceInfo)
	maps.Copy(before, held)
	if want.isUnknown("instance_info") {
		found = append(found, notKnown("instance_info"))
	} else {
		for _, key := range ImageChanges(before, want.InstanceInfo) {
			found = append(found, cause{attribute: "instance_info", text: "instance_info." + key + " changes"})
		}
	}

	for _, part := range []struct {
		attribute     string
		before, after any
	}{
		{"deploy_steps", StepDocuments(have.Steps), StepDocuments(want.Steps)},
		{"metadata", have.Metadata, want.Metadata},
		{"network_data", have.NetworkData, want.NetworkData},
		{"vendor_data", withVendorUserData(have.VendorData, userDataMeaning), withVendorUserData(want.VendorData, userDataMeaning)},
	} {
		switch {
		case want.isUnknown(part.attribute):
			found = append(found, notKnown(part.attribute))
		case !ironic.Equivalent(part.before, part.after) && !SameButForCacheScheme(part.before, part.after):
			found = append(found, changed(part.attribute))
		}
	}
	return append(found, userDataChange(have, want)...)
}

func userDataChange(have Deployed, want Settings) causes {
	sameData := have.userDataIdentity(currentForm) == want.userDataIdentity(currentForm)
	wasWriteOnly := have.WriteOnlyUserData != "" || (have.UserData == "" && have.Version != "")
	hasFingerprint := func() bool { return isUserDataFingerprint(have.WriteOnlyUserData, have.UUID, want.UserData) }
	differs := causes{hidden("the user data changes")}

	switch {
	case want.isUnknown("user_data_url"):
		return causes{notKnown("user_data_url")}
	case have.UserDataURL != "" || want.UserDataURL != "":
		if !sameData {
			return causes{changed("user_data_url")}
		}
	case want.isUnknown("user_data"):
		return causes{notKnown("user_data")}
	case !wasWriteOnly && !want.WriteOnly:
		// A host that got its data in base64 could not read it, so for that host the plain text is new.
		if !sameData || (!userdata.IsPacked(want.UserData) && have.wasSentPacked(have.Content)) {
			return causes{changed("user_data")}
		}
	case !wasWriteOnly:
		// An ephemeral value is unknown in every plan, so moving to one is taken on trust.
		if have.UserData == "" || (!want.isUnknown("user_data_wo") && !sameData) {
			return differs
		}
	case !want.WriteOnly:
		if have.WriteOnlyUserData != "" && !hasFingerprint() {
			return differs
		}
	case want.isUnknown("user_data_wo_version"):
		return causes{notKnown("user_data_wo_version")}
	case have.Version == want.Version:
	case have.Version != "" && want.Version != "":
		return causes{changed("user_data_wo_version")}
	// Starting or ceasing to count versions is no change in itself.
	case want.isUnknown("user_data_wo"):
		return causes{notKnown("user_data_wo")}
	case !hasFingerprint():
		return causes{changed("user_data_wo_version")}
	}
	return nil
}

// readChanges lists the differences from what an import read off the node.
// A key that only one side has, or that Ironic works out itself, proves nothing.
func readChanges(have Deployed, want Settings) (found causes) {
	for _, key := range ImageChanges(have.InstanceInfo, want.InstanceInfo) {
		both := have.InstanceInfo[key] != nil && want.InstanceInfo[key] != nil
		if both && slices.Contains(ImageKeys, key) {
			found = append(found, cause{attribute: "instance_info", text: "instance_info." + key + " changes"})
		}
	}
	return found
}

// UserDataFingerprint stands for write-only user data in private state; "" stands for none.
func UserDataFingerprint(nodeUUID, data string) string {
	if data == "" {
		return ""
	}
	return marker.Fingerprint(nodeUUID, userdata.Meaning(data))
}

// isUserDataFingerprint also accepts the fingerprints of earlier releases, which were made from the text.
func isUserDataFingerprint(stored, nodeUUID, data string) bool {
	if data == "" {
		return stored == ""
	}
	return slices.ContainsFunc(userdata.Spellings(data), func(spelling string) bool { return marker.Fingerprint(nodeUUID, spelling) == stored })
}

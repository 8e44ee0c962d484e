package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// reimageCause is one reason why what is on a host is no longer what is configured.
type reimageCause struct {
	// attribute is one whose planned value differs, as forcing a replacement needs.
	attribute string
	text      string
}

func changed(attribute string) reimageCause { return reimageCause{attribute, attribute + " changes"} }

func notKnown(attribute string) reimageCause {
	return reimageCause{attribute, attribute + " is not known until apply"}
}

// deploymentChange is a deployment before and after a plan.
type deploymentChange struct {
	prior, plan *deploymentModel
	writeOnly   types.String
	notes       deploymentNotes
}

// hostChange reports whether the plan points at another node.
func (c deploymentChange) hostChange() []reimageCause {
	lenient := new(diag.Diagnostics)
	same := []string{c.prior.nodeID(lenient), text(c.prior.ID), text(c.prior.NodeName)}
	switch {
	case c.plan.NodeUUID.IsUnknown():
		return []reimageCause{notKnown("node_uuid")}
	case slices.Contains(same, c.plan.nodeID(lenient)):
		return nil
	default:
		return []reimageCause{changed("node_uuid")}
	}
}

// contentChanges lists the differences in what is written to the disk. held
// has keys of instance_info that state lacks, but that the host already has.
func (c deploymentChange) contentChanges(ctx context.Context, held ironic.Document) []reimageCause {
	lenient := new(diag.Diagnostics)
	before, after := c.prior.deployment(lenient, types.StringNull()), c.plan.deployment(lenient, c.writeOnly)
	var causes []reimageCause

	maps.Copy(before.InstanceInfo, held)
	if !fullyKnown(ctx, c.plan.InstanceInfo) {
		causes = append(causes, notKnown("instance_info"))
	} else {
		for _, key := range provision.ImageChanges(before.InstanceInfo, after.InstanceInfo) {
			causes = append(causes, reimageCause{"instance_info", "instance_info." + key + " changes"})
		}
	}

	for _, part := range []struct {
		attribute     string
		planned       attr.Value
		before, after any
	}{
		{"deploy_steps", c.plan.DeploySteps, append([]hardware.Step{}, before.Steps...), append([]hardware.Step{}, after.Steps...)},
		{"metadata", c.plan.Metadata, before.Metadata, after.Metadata},
		{"network_data", c.plan.NetworkData, before.NetworkData, after.NetworkData},
	} {
		switch {
		case !fullyKnown(ctx, part.planned):
			causes = append(causes, notKnown(part.attribute))
		case !ironic.Equivalent(part.before, part.after):
			causes = append(causes, changed(part.attribute))
		}
	}
	return append(causes, c.userDataChange(before.UserDataURL, after.UserDataURL)...)
}

func (c deploymentChange) userDataChange(urlBefore, urlAfter string) []reimageCause {
	prior, plan := c.prior, c.plan
	wasWriteOnly := c.notes.WriteOnlyUserData != "" || (prior.UserData.ValueString() == "" && text(prior.UserDataWOVersion) != "")
	isWriteOnly := c.writeOnly.IsUnknown() || c.writeOnly.ValueString() != ""
	identity := func(data types.String) string { return userdata.Identity(data.ValueString()) }
	// A write-only value has no place in a plan that could force the replacement.
	hidden := []reimageCause{{"deployed_at", "the user data changes"}}

	switch {
	case plan.UserDataURL.IsUnknown():
		return []reimageCause{notKnown("user_data_url")}
	case urlBefore != urlAfter:
		return []reimageCause{changed("user_data_url")}
	case urlAfter != "":
		return nil
	case plan.UserData.IsUnknown():
		return []reimageCause{notKnown("user_data")}
	case !wasWriteOnly && !isWriteOnly:
		if identity(prior.UserData) != identity(plan.UserData) {
			return []reimageCause{changed("user_data")}
		}
	case !wasWriteOnly:
		if prior.UserData.ValueString() == "" || (!c.writeOnly.IsUnknown() && identity(prior.UserData) != identity(c.writeOnly)) {
			return hidden
		}
	case !isWriteOnly:
		if c.notes.WriteOnlyUserData != "" && c.notes.WriteOnlyUserData != prior.fingerprint(plan.UserData) {
			return hidden
		}
	case plan.UserDataWOVersion.IsUnknown():
		return []reimageCause{notKnown("user_data_wo_version")}
	case text(prior.UserDataWOVersion) != text(plan.UserDataWOVersion):
		// Starting or ceasing to count versions is no change in itself.
		counted := text(prior.UserDataWOVersion) != "" && text(plan.UserDataWOVersion) != ""
		if counted || c.writeOnly.IsUnknown() || c.notes.WriteOnlyUserData != prior.fingerprint(c.writeOnly) {
			return []reimageCause{changed("user_data_wo_version")}
		}
	}
	return nil
}

// keepsWriteOnlyUserData reports whether the host goes on with the write-only
// data that it has, whatever the configuration holds by now.
func (c deploymentChange) keepsWriteOnlyUserData() bool {
	return c.notes.WriteOnlyUserData != "" && c.writeOnly.ValueString() != "" && !c.plan.DeployedAt.IsUnknown() &&
		text(c.prior.UserDataWOVersion) == text(c.plan.UserDataWOVersion)
}

// addedKeys returns the keys of instance_info that only the plan has.
func (c deploymentChange) addedKeys() ironic.Document {
	lenient := new(diag.Diagnostics)
	added := c.plan.instanceInfo(lenient)
	for key := range c.prior.instanceInfo(lenient) {
		delete(added, key)
	}
	return added
}

// movedKeys returns the keys that give a new address for the same image.
func (c deploymentChange) movedKeys() ironic.Document {
	lenient := new(diag.Diagnostics)
	before, moved := c.prior.instanceInfo(lenient), c.plan.instanceInfo(lenient)
	if c.notes.Imported || len(provision.ImageChanges(before, moved)) > 0 {
		return nil
	}
	for key := range before {
		if before.Text(key) == moved.Text(key) {
			delete(moved, key)
		}
	}
	return moved
}

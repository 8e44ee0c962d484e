package plan

import (
	"maps"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Deploys reports whether the step sends the content to a host.
func (s Method) Deploys() bool { return s == ByRebuild || s == ByReimage || s == ByMove }

// Protection returns what an update sets, or nil. Removing the argument lifts only a protection that it set.
func (d Deployed) Protection(configured *bool) *bool {
	if configured == nil && d.Protected && !d.Imported {
		return new(bool)
	}
	return configured
}

// MovedKeys returns the keys of instance_info that give a new address for the same image.
func (d Deployed) MovedKeys(wanted ironic.Document) ironic.Document {
	if len(ImageChanges(d.InstanceInfo, wanted)) > 0 {
		return nil
	}
	moved := maps.Clone(wanted)
	maps.DeleteFunc(moved, func(key string, _ any) bool { return d.InstanceInfo.Text(key) == wanted.Text(key) })
	return moved
}

// WriteOnlyAfter returns Notes.WriteOnlyUserData after an update. Without a new
// version the host keeps the data that it has, whatever is configured by now.
func (d Deployed) WriteOnlyAfter(method Method, want Settings, nodeUUID string) string {
	switch {
	case !want.WriteOnly:
		return ""
	case d.WriteOnlyUserData != "" && d.Version == want.Version && (method == ByRecording || method == ByJoining || method == ByRecovering):
		return d.WriteOnlyUserData
	default:
		return UserDataFingerprint(nodeUUID, want.UserData)
	}
}

// DroppedVIFs returns those that were configured before, and no longer are.
func DroppedVIFs(before, after []string) []string {
	return slices.DeleteFunc(slices.Clone(before), func(id string) bool { return slices.Contains(after, id) })
}

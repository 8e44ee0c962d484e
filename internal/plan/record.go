package plan

import (
	"maps"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// KeepsSystem reports whether the method leaves the host's system, and the marker that describes it, as they are.
func (m Method) KeepsSystem() bool { return m == ByRecording || m == ByCatchingUp }

// Deploys reports whether the method sends the content to a host.
func (m Method) Deploys() bool { return m == ByRebuild || m == ByReimage || m == ByMove }

// Protection returns the value of "protected" that an update sends, or nil to leave it alone. Removing the argument
// lifts the protection only if the configuration had set it.
func (d Deployed) Protection(configured *bool) *bool {
	if configured == nil && d.Protected && !d.Imported {
		return new(bool)
	}
	return configured
}

// MovedKeys returns the keys of instance_info that give a new address for the same image.
func (d Deployed) MovedKeys(wanted ironic.Document) ironic.Document {
	// While changes are ignored, state may name an image that the host does not have.
	if len(ImageChanges(d.InstanceInfo, wanted)) > 0 || d.OnChange == ChangeIgnore {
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
	case d.WriteOnlyUserData != "" && d.Version == want.Version && (method == ByRecording || method == ByRecovering):
		return d.WriteOnlyUserData
	default:
		return UserDataFingerprint(nodeUUID, want.UserData)
	}
}

// DigestBeforeIgnoreAfter returns Notes.DigestBeforeIgnore after an update.
func (d Deployed) DigestBeforeIgnoreAfter(want Settings) string {
	changes := contentChanges(d, want, nil)
	if d.Imported {
		changes = readChanges(d, want)
	}
	if want.OnChange != ChangeIgnore || (d.DigestBeforeIgnore == "" && len(changes) == 0) {
		return ""
	}
	return d.HostDigest()
}

// DroppedVIFs returns the VIFs that were configured before, and no longer are.
func DroppedVIFs(before, after []string) []string {
	return slices.DeleteFunc(slices.Clone(before), func(id string) bool { return slices.Contains(after, id) })
}

package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// A node's driver_info can turn fast track on or off, and the provider uses that for the time of one verb's work.
//
// It is on for a servicing. Ironic 29 lets an agent look up a node in "service wait" only then, so the host would
// otherwise wait in the agent until the servicing times out. It is off where Ironic would count on an agent that
// cannot do the work: see judgeAgent.
const (
	fastTrackKey = "fast_track"
	// formerFastTrackKey says that the provider changed it, and holds what to put back. Nodes have it stored under this name.
	formerFastTrackKey = "fast_track_before_servicing"
	unsetFastTrack     = "unset"
)

type fastTrack int

const (
	fastTrackAsSet fastTrack = iota
	fastTrackOn
	fastTrackOff
)

// fastTrackKeys returns the change to driver_info before a verb.
func fastTrackKeys(info ironic.Document, want fastTrack) ironic.Keys {
	former, overrides, on := info[formerFastTrackKey], want != fastTrackAsSet, want == fastTrackOn
	switch {
	case overrides && former != nil:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: on}}
	case overrides && info[fastTrackKey] != nil:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: on, formerFastTrackKey: info[fastTrackKey]}}
	case overrides:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: on, formerFastTrackKey: unsetFastTrack}}
	case former == nil:
		return ironic.Keys{}
	case former == unsetFastTrack:
		return ironic.Keys{Dropped: []string{fastTrackKey, formerFastTrackKey}}
	default:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: former}, Dropped: []string{formerFastTrackKey}}
	}
}

func (h *Host) fitFastTrack(ctx context.Context, node *ironic.Node, want fastTrack) {
	if keys := fastTrackKeys(node.DriverInfo(), want); len(keys.Wanted)+len(keys.Dropped) > 0 && !node.HidesDriverInfo() {
		h.tryDriverInfo(ctx, node, fastTrackKey, keys)
		h.changedFastTrack = want != fastTrackAsSet
	}
}

// endFastTrack follows work that succeeded. After a failure, the next verb puts the setting back.
func (h *Host) endFastTrack(ctx context.Context) {
	if !h.changedFastTrack && h.Node.DriverInfo()[formerFastTrackKey] == nil {
		return
	}
	if node, err := h.Client.Nodes().Get(ctx, h.Node.UUID); err == nil {
		h.fitFastTrack(ctx, node, fastTrackAsSet)
	}
}

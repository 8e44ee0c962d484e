package provision

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Ironic 29 lets an agent look up a node in "service wait" only if the node has fast track on.
// Without that, the host waits in the agent until the servicing times out. Fast track changes
// nothing else about a servicing, but it does change other work, so it is on only for that time.
const (
	fastTrackKey = "fast_track"
	// formerFastTrackKey says that the provider turned it on, and holds what to put back.
	formerFastTrackKey = "fast_track_before_servicing"
	unsetFastTrack     = "unset"
)

// fastTrackKeys returns the change to driver_info before a servicing, or before anything else.
func fastTrackKeys(info ironic.Document, servicing bool) ironic.Keys {
	former := info[formerFastTrackKey]
	switch {
	case servicing && former != nil:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: true}}
	case servicing && info[fastTrackKey] != nil:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: true, formerFastTrackKey: info[fastTrackKey]}}
	case servicing:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: true, formerFastTrackKey: unsetFastTrack}}
	case former == nil:
		return ironic.Keys{}
	case former == unsetFastTrack:
		return ironic.Keys{Dropped: []string{fastTrackKey, formerFastTrackKey}}
	default:
		return ironic.Keys{Wanted: ironic.Document{fastTrackKey: former}, Dropped: []string{formerFastTrackKey}}
	}
}

func (h *Host) fitFastTrack(ctx context.Context, node *ironic.Node, servicing bool) {
	if keys := fastTrackKeys(node.DriverInfo(), servicing); len(keys.Wanted)+len(keys.Dropped) > 0 && !node.HidesDriverInfo() {
		h.tryDriverInfo(ctx, node, fastTrackKey, keys)
	}
}

// endFastTrack follows a servicing that succeeded. If it fails, the next verb ends fast track.
func (h *Host) endFastTrack(ctx context.Context) {
	if node, err := h.Client.Nodes().Get(ctx, h.Node.UUID); err == nil {
		h.fitFastTrack(ctx, node, false)
	}
}

package provision

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// stage writes instance_info and the marker, once nothing stands in the way of
// the verb that follows.
func (r *rollout) stage(ctx context.Context, goal Goal, earlier *deploymentMarker) error {
	if step := Next(r.status, goal, ""); step.Action == Refuse {
		return r.stepError(goal, step)
	}
	if err := r.awaitBootFiles(ctx, r.InstanceInfo.Text("image_source"), r.InstanceInfo.Text("image_checksum")); err != nil {
		return r.stopped(ctx, goal, err)
	}

	r.marker.Keys, r.marker.Since = slices.Sorted(maps.Keys(r.InstanceInfo)), r.node.StateChangedAt
	if earlier != nil {
		r.marker.Instance = earlier.Instance
	}
	if goal == Deploy && r.node.InstanceUUID == "" {
		// Ironic lets only one writer set this, which settles a race between two runs.
		r.marker.Instance = uuid.NewString()
	}
	keys := ironic.Keys{Wanted: ironic.Document{MarkerKey: r.marker}, Dropped: r.staleKeys(earlier), Resend: r.marker.Keys}
	maps.Copy(keys.Wanted, r.InstanceInfo)

	seen := r.node
	contended := goal == Deploy && r.marker.Instance == ""
	if contended {
		if err := r.reread(ctx); err != nil {
			return err
		}
	}
	err := r.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := deploymentMarkerOf(node)
		if err != nil {
			return nil, err
		}
		if node.State != seen.State || (current.claim() != earlier.claim() && current.claim() != r.marker.Claim) {
			return nil, r.outrun()
		}
		if r.marker.Instance != "" {
			patch.Field(node.Fields, "instance_uuid", r.marker.Instance)
		}
		err = patch.Keys(node.Fields, "instance_info", keys)
		return patch, err
	})
	if kind := ironic.KindOf(err); kind == ironic.Conflict || (err == nil && r.node.State != seen.State) {
		return r.outrun()
	}
	r.staged = r.staged || err == nil || ironic.IsDown(err) || ctx.Err() != nil
	if err == nil && contended {
		err = r.outlastRivals(ctx, seen)
	}
	if err != nil && ctx.Err() != nil {
		return r.stopped(ctx, goal, err)
	}
	return err
}

// staleKeys are what an earlier image leaves in instance_info.
func (r *rollout) staleKeys(earlier *deploymentMarker) []string {
	stale := []string{"configdrive"} // Ironic would use the old one if we send none.
	if earlier != nil {
		stale = append(stale, earlier.Keys...)
	}
	if r.InstanceInfo["image_source"] != nil {
		stale = append(stale, derivedKeys...)
	}
	return stale
}

// unstage takes back what stage wrote to a node that was never deployed.
func (j *journey) unstage(ctx context.Context, claim string) error {
	if err := j.reread(ctx); err != nil {
		return err
	}
	return j.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		marker, err := deploymentMarkerOf(node)
		if marker == nil || marker.Claim != claim || node.State.Deployed() {
			return nil, err
		}
		if marker.Instance == node.InstanceUUID {
			patch.Field(node.Fields, "instance_uuid", nil)
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: append(marker.Keys, MarkerKey)})
		return patch, err
	})
}

// complete marks the deployment as finished and ours, provided that the marker
// still holds the claim under which it was watched.
func (r *rollout) complete(ctx context.Context, watchedClaim string) error {
	if err := r.reread(ctx); err != nil {
		return err
	}
	r.marker.Phase, r.marker.Since, r.marker.Keys = phaseDone, "", slices.Sorted(maps.Keys(r.InstanceInfo))
	return r.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := deploymentMarkerOf(node)
		if err != nil {
			return nil, err
		}
		if current == nil || node.State != ironic.Active || current.Digest != r.marker.Digest ||
			(current.Claim != watchedClaim && current.Claim != r.marker.Claim) {
			return nil, notOurs(node)
		}
		if r.Protected != nil {
			patch.Field(node.Fields, "protected", *r.Protected)
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: ironic.Document{MarkerKey: r.marker}})
		return patch, err
	})
}

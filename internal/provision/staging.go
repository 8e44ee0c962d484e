package provision

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// stage writes instance_info and the marker, once nothing stands in the way of
// the verb that follows.
func (d *deployAttempt) stage(ctx context.Context, goal Goal, earlier *marker.Deployment) error {
	if step := Next(d.status, goal, ""); step.Action == Refuse {
		return d.stepError(goal, step)
	}
	if err := d.pass(goal, goalVerbs[goal]); err != nil {
		return err
	}
	if err := d.awaitBootFiles(ctx, plan.ImageURLs(d.InstanceInfo)...); err != nil {
		return d.stopped(ctx, goal, err)
	}

	d.mark.Keys, d.mark.Since = slices.Sorted(maps.Keys(d.InstanceInfo)), d.node.StateChangedAt
	d.mark.Drive = len(d.Transition(ironic.VerbDeploy).ConfigDrive) > 0
	if earlier != nil && !d.mayNotReserve {
		d.mark.Instance = earlier.Instance
	}
	reserves := goal == Deploy && d.node.InstanceUUID == "" && !d.mayNotReserve
	if reserves {
		// Ironic lets only one writer set this, which settles a race between two runs.
		d.mark.Instance = uuid.NewString()
	}
	keys := ironic.Keys{Wanted: withSecureBoot(d.node, d.InstanceInfo), Dropped: d.staleKeys(earlier), Resend: d.mark.Keys}
	keys.Wanted[marker.Key] = d.mark

	seen := d.node
	contended := goal == Deploy && d.mark.Instance == ""
	if contended {
		if err := d.reread(ctx); err != nil {
			return err
		}
	}
	err := d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := marker.OfDeployment(node)
		if err != nil {
			return nil, err
		}
		if node.State != seen.State || (current.Owner() != earlier.Owner() && current.Owner() != d.mark.Claim) {
			return nil, d.lostRaceError()
		}
		if d.mark.Instance != "" {
			patch.Field(node.Fields, "instance_uuid", d.mark.Instance)
		}
		err = errors.Join(patch.Keys(node.Fields, "instance_info", keys), d.patchMembership(&patch, node, d.Rollout.Membership()))
		return patch, err
	})
	if reserves && ironic.IsForbidden(err) {
		d.mayNotReserve, d.mark.Instance = true, ""
		return d.stage(ctx, goal, earlier)
	}
	if kind := ironic.KindOf(err); kind == ironic.Conflict || (err == nil && d.node.State != seen.State) {
		return d.lostRaceError()
	}
	d.staged = d.staged || err == nil || ironic.IsDown(err) || ctx.Err() != nil
	if err == nil && contended {
		err = d.awaitRivalWrites(ctx, seen)
	}
	if err != nil && ctx.Err() != nil {
		return d.stopped(ctx, goal, err)
	}
	return err
}

// staleKeys are what an earlier image leaves in instance_info.
func (d *deployAttempt) staleKeys(earlier *marker.Deployment) []string {
	stale := []string{"configdrive"} // Ironic would use the old one if we send none.
	if earlier != nil {
		stale = append(stale, earlier.Keys...)
	}
	if d.InstanceInfo["image_source"] != nil {
		// Ironic would send a registry's token to the next image's server.
		stale = slices.Concat(stale, plan.DerivedKeys, []string{"image_request_authorization_secret", "oci_image_manifest_url"})
	}
	if onlySecureBoot(d.node) && earlier != nil {
		stale = append(stale, "capabilities")
	}
	return stale
}

// unstage takes back what stage wrote to a node that was never deployed.
func (n *nodeRun) unstage(ctx context.Context, claim string) error {
	if err := n.reread(ctx); err != nil {
		return err
	}
	return n.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		mark, err := marker.OfDeployment(node)
		if mark == nil || mark.Claim != claim || node.State.Deployed() {
			return nil, err
		}
		if mark.Instance == node.InstanceUUID {
			patch.Field(node.Fields, "instance_uuid", nil)
		}
		if onlySecureBoot(node) {
			mark.Keys = append(mark.Keys, "capabilities")
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Dropped: append(mark.Keys, marker.Key)})
		if mark.Phase == marker.Deploying {
			err = errors.Join(err, n.patchMembership(&patch, node, marker.Membership{}))
		}
		return patch, err
	})
}

// complete marks the deployment as finished and ours, provided that the marker
// still holds the claim under which it was watched.
func (d *deployAttempt) complete(ctx context.Context, watchedClaim string) error {
	if err := d.awaitReady(ctx); err != nil {
		return err
	}
	if err := d.reread(ctx); err != nil {
		return err
	}
	d.mark.Phase, d.mark.Since, d.mark.Keys = marker.Finished, "", slices.Sorted(maps.Keys(d.InstanceInfo))
	d.mark.Drive, d.mark.FinishedAt = false, d.node.StateChangedAt
	return d.update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := marker.OfDeployment(node)
		if err != nil {
			return nil, err
		}
		if !d.hasContentOf(current) || node.State != ironic.Active ||
			(current.Claim != watchedClaim && current.Claim != d.mark.Claim) {
			return nil, notOurs(node)
		}
		if d.Protected != nil {
			patch.Field(node.Fields, "protected", *d.Protected)
		}
		err = errors.Join(patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: ironic.Document{marker.Key: d.mark}}),
			d.patchMembership(&patch, node, d.Rollout.Membership()))
		return patch, err
	})
}

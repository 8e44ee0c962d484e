package deployment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// stage writes instance_info and the marker, once nothing stands in the way of
// the verb that follows.
func (d *attempt) stage(ctx context.Context, goal provision.Goal, earlier *marker.Deployment) error {
	if step := provision.Next(d.Status, goal, ""); step.Kind == provision.Refuse {
		return d.StepError(goal, step)
	}
	if err := d.Pass(goal, provision.GoalVerbs[goal]); err != nil {
		return err
	}
	if err := d.AwaitBootFiles(ctx, plan.ImageURLs(d.InstanceInfo)...); err != nil {
		return d.Stopped(ctx, goal, err)
	}
	info, err := d.instanceInfoToSend(ctx)
	if err != nil {
		return err
	}
	pin, err := provision.FitOf(d.Node).PinRootDisk(ctx, d.Client, *d.write(provision.GoalVerbs[goal]))
	if err != nil {
		return fmt.Errorf("host %s was left as it is, because %w", d.Node.Label(), err)
	}
	if d.founding, err = d.Elect(ctx, d.Party); err != nil {
		return err
	}

	d.mark.Keys, d.mark.Since = slices.Sorted(maps.Keys(info)), d.Node.StateChangedAt
	d.mark.Drive = len(d.Transition(ironic.VerbDeploy, d.Node.Name).ConfigDrive) > 0
	if earlier != nil && !d.mayNotReserve {
		d.mark.Instance = earlier.Instance
	}
	reserves := goal == provision.Deploy && d.Node.InstanceUUID == "" && !d.mayNotReserve
	if reserves {
		// Ironic lets only one writer set this, which settles a race between two runs.
		d.mark.Instance = uuid.NewString()
	}
	keys := ironic.Keys{Wanted: provision.WithSecureBoot(d.Node, info), Dropped: d.staleKeys(earlier), Resend: d.mark.Keys}
	keys.Wanted[marker.Key] = d.mark
	if pin != nil {
		keys.Wanted[provision.RootDeviceKey] = pin
	}

	seen := d.Node
	contended := goal == provision.Deploy && d.mark.Instance == ""
	if contended {
		if err := d.Reread(ctx); err != nil {
			return err
		}
	}
	err = d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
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
		err = errors.Join(patch.Keys(node.Fields, "instance_info", keys), d.PatchMembership(&patch, node, d.Rollout.Membership(), d.founding))
		return patch, err
	})
	if reserves && ironic.IsForbidden(err) {
		d.mayNotReserve, d.mark.Instance = true, ""
		return d.stage(ctx, goal, earlier)
	}
	if kind := ironic.KindOf(err); kind == ironic.Conflict || (err == nil && d.Node.State != seen.State) {
		return d.lostRaceError()
	}
	d.staged = d.staged || err == nil || ironic.IsDown(err) || ctx.Err() != nil
	if err == nil && contended {
		err = d.awaitRivalWrites(ctx, seen)
	}
	if err != nil && ctx.Err() != nil {
		return d.Stopped(ctx, goal, err)
	}
	return err
}

// instanceInfoToSend adds what Ironic needs to write this image to this host.
func (d *attempt) instanceInfoToSend(ctx context.Context) (ironic.Document, error) {
	if !plan.WritesImage(d.Node, d.InstanceInfo) {
		return d.InstanceInfo, nil
	}
	image, err := d.Run.Images.Describe(ctx, d.InstanceInfo)
	if err != nil {
		return nil, fmt.Errorf("host %s was not deployed: %w", d.Node.Label(), err)
	}
	return image.WithTransfer(d.InstanceInfo, d.Node), nil
}

// staleKeys are what an earlier image leaves in instance_info.
func (d *attempt) staleKeys(earlier *marker.Deployment) []string {
	stale := []string{"configdrive"} // Ironic would use the old one if we send none.
	if earlier != nil {
		stale = slices.Concat(stale, earlier.Keys, plan.TransferKeys, []string{provision.RootDeviceKey})
	}
	if d.InstanceInfo["image_source"] != nil {
		// Ironic would send a registry's token to the next image's server.
		stale = slices.Concat(stale, plan.DerivedKeys, []string{"image_request_authorization_secret", "oci_image_manifest_url"})
	}
	if provision.OnlySecureBoot(d.Node) && earlier != nil {
		stale = append(stale, "capabilities")
	}
	return stale
}

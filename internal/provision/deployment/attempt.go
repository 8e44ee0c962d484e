// Package deployment puts a system on a host, changes it and takes it off again.
package deployment

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Spec is what a configuration says about the system on a host.
type Spec struct {
	plan.Content
	provision.Party
	// Retries is how often a failed deploy or rebuild is tried again.
	Retries int
	// Protected is left alone if nil.
	Protected *bool
	// VIFs are the IDs of Neutron ports.
	VIFs []string
	// Timeout bounds the work. The wait for a turn has its own.
	Timeout time.Duration
}

// attempt is one run's work at putting a deployment on a host.
type attempt struct {
	*provision.Host
	Spec
	// mark is the marker that the attempt writes.
	mark marker.Deployment
	// watchedClaim is the claim of the earlier run's work that this one resumes, if it does.
	watchedClaim string
	// founding is the host's part in the founding of its group. Staging sets it.
	founding marker.Founding
	// staged is set once the node holds our marker.
	staged bool
	// mayNotReserve is set once Ironic has refused this user instance_uuid, as it does a lessee.
	mayNotReserve bool
	unlock        func()
}

// newAttempt makes a marker with a new claim. The caller must call end.
func newAttempt(h *provision.Host, spec Spec, phase marker.Phase) *attempt {
	d := &attempt{Host: h, Spec: spec, mark: marker.Deployment{Header: marker.NewHeader(spec.Digest(h.Node.UUID)), Phase: phase}}
	d.watchedClaim = d.mark.Claim
	return d
}

// keepClaim is for work under a claim that state holds already, so that the two match wherever the run is cut.
func (d *attempt) keepClaim(claim string) { d.mark.Claim, d.watchedClaim = claim, claim }

// watch makes this attempt resume the work that an earlier run began.
func (d *attempt) watch(earlier *marker.Deployment) {
	d.mark.Instance, d.watchedClaim = earlier.Instance, earlier.Claim
}

// lock keeps the run's other deployments off the host until end.
func (d *attempt) lock() (err error) {
	if d.unlock == nil {
		d.unlock, err = d.Run.Locks.ForDeploy(d.Node)
	}
	return err
}

func (d *attempt) end() {
	if d.unlock != nil {
		d.unlock()
	}
}

func (d *attempt) hasContentOf(mark *marker.Deployment) bool {
	return mark != nil && (mark.Digest == d.mark.Digest || d.HasDigest(d.Node.UUID, mark.Digest))
}

func (d *attempt) verdict(earlier *marker.Deployment) marker.Verdict {
	return earlier.Stage(d.Node).Verdict(d.hasContentOf(earlier))
}

func (d *attempt) write(verb ironic.Verb) *provision.Write {
	return &provision.Write{Content: d.Content, Verb: verb, VIFs: d.VIFs}
}

// request returns the verb with its config drive, once the host has been staged.
func (d *attempt) request(verb ironic.Verb) ironic.Transition {
	transition := d.Transition(verb, d.Node.Name)
	if d.founding == marker.Founder {
		plan.TellToFound(transition.ConfigDrive)
	}
	return transition
}

// rewriting is the turn that writes the content over a system.
func (d *attempt) rewriting(reason marker.Reason, verbs func(context.Context) error) provision.Turn {
	turn := provision.Turn{
		Reason: reason, Party: d.Party, Timeout: d.Timeout, Goal: provision.Undeploy, Write: d.write(ironic.VerbDeploy), Verbs: verbs, Finish: d.complete,
	}
	if reason == marker.ToRebuild {
		turn.Goal, turn.Write = provision.Rebuild, d.write(ironic.VerbRebuild)
	}
	return turn
}

// resuming is the turn of a host that has nothing to lose: it runs nothing, or is getting the content already.
// An earlier run's turn keeps its reason.
func (d *attempt) resuming(reason marker.Reason, verbs func(context.Context) error) provision.Turn {
	if begun := marker.OfRollout(d.Node).Turn; begun != "" && !begun.LeavesDown() {
		reason = begun
	}
	return provision.Turn{Reason: reason, Party: d.Party, Timeout: d.Timeout, Begun: true, Verbs: verbs, Finish: d.complete}
}

// take runs a turn, together with any work that the host's node has deferred to it.
func (d *attempt) take(ctx context.Context, turn provision.Turn) error {
	return d.TakeTurn(ctx, d.With(turn, d.Run.Deferred(d.Node.UUID)))
}

// complete marks the deployment as finished and ours, provided that the marker
// still holds the claim under which it was watched.
func (d *attempt) complete(ctx context.Context) error {
	if err := d.Reread(ctx); err != nil {
		return err
	}
	d.mark.Phase, d.mark.Since, d.mark.Keys = marker.Finished, "", slices.Sorted(maps.Keys(d.InstanceInfo))
	d.mark.Drive, d.mark.FinishedAt = false, d.Node.StateChangedAt
	return d.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		current, err := marker.OfDeployment(node)
		if err != nil {
			return nil, err
		}
		if !d.hasContentOf(current) || node.State != ironic.Active || (current.Claim != d.watchedClaim && current.Claim != d.mark.Claim) {
			return nil, provision.NotOurs(node)
		}
		if d.Protected != nil {
			patch.Field(node.Fields, "protected", *d.Protected)
		}
		err = patch.Keys(node.Fields, "instance_info", ironic.Keys{Wanted: ironic.Document{marker.Key: d.mark}})
		return patch, err
	})
}

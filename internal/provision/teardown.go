package provision

import (
	"cmp"
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// TearDown undeploys the host, and waits for the cleaning that follows.
func (h *Host) TearDown(ctx context.Context) error {
	if h.Node.Protected {
		return h.protectedError()
	}
	if err := h.abortSilentCleaning(ctx); err != nil {
		return err
	}
	withdraw, err := h.announceUndeploy(ctx)
	if err == nil {
		err = h.Reach(ctx, Undeploy)
	}
	if err != nil && h.Status.State == ironic.Active {
		withdraw()
	}
	return err
}

func (h *Host) protectedError() error {
	return h.StepError(Undeploy, Refusal("it is protected; set protected = false and apply, then try again"))
}

// A deployment that is renamed onto another alias of the provider is destroyed
// and created by two processes at once. Each writes a notice and then reads the
// other's, so at least one of them stops. The notices are in different fields:
// of two patches to one field at the same moment, Ironic may keep only one.

// announceUndeploy writes the destroy's notice. withdraw takes the notice back.
func (h *Host) announceUndeploy(ctx context.Context) (withdraw func(), err error) {
	ours, _ := marker.OfDeployment(h.Node) // The caller has read it already.
	if ours == nil || ours.Phase != marker.Finished || Next(h.Status, Undeploy, "").Verb != ironic.VerbUndeploy || h.Status.State != ironic.Active {
		return func() {}, nil
	}
	if err := h.Pass(Undeploy, ironic.VerbUndeploy); err != nil {
		return func() {}, err
	}
	set := func(ctx context.Context, undeploying bool) error {
		return h.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
			current, err := marker.OfDeployment(node)
			if current != nil && current.Undeploying != undeploying && node.State == ironic.Active {
				patch.Add(marker.DeploymentPath+"/undeploying", undeploying)
			}
			return patch, err
		})
	}
	withdraw = func() {
		ctx, cancel := WithGraceAfterCancel(ctx)
		defer cancel()
		if h.Reread(ctx) == nil {
			_ = set(ctx, false) // Left set, it only makes a takeover ask for an import.
		}
	}
	if err := set(ctx, true); err != nil {
		return withdraw, err
	}
	current, err := marker.OfDeployment(h.Node)
	if err != nil || !current.HeldBy(ours.Claim, h.Node) || h.Node.Extra()[marker.TakeoverKey] == ours.Claim {
		return withdraw, cmp.Or(err, NotOurs(h.Node))
	}
	return withdraw, nil
}

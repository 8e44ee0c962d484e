package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// applySettings sets what the spec names and removes what was owned before.
// Removals come before the marker forgets them, and additions after it has
// learnt of them, so a run that is cut anywhere loses track of nothing.
func (c *work) applySettings(ctx context.Context, owned marker.Ownership, resend []string) error {
	if c.spec.Lifecycle.Retired && c.Status.State == ironic.Available {
		// Ironic retires no available node.
		if err := cmp.Or(c.Reach(ctx, provision.Withdraw), c.RereadIfMoved(ctx)); err != nil {
			return err
		}
	}
	if err := c.dropPorts(ctx, owned.Ports); err != nil {
		return err
	}
	if err := c.applyTraits(ctx, owned.Traits); err != nil {
		return err
	}
	if err := c.patchSettings(ctx, owned, resend); err != nil {
		return err
	}
	return c.ensurePorts(ctx)
}

func (c *work) patchSettings(ctx context.Context, owned marker.Ownership, resend []string) error {
	var patch ironic.Patch
	apply := func() error {
		return c.Update(ctx, func(node *ironic.Node) (_ ironic.Patch, err error) {
			patch, err = c.settingsPatch(node, owned, resend)
			return patch, err
		})
	}
	err := apply()
	if ironic.KindOf(err) == ironic.Conflict && patch.Touches(isInterfaceField) {
		err = c.RetryInMaintenance(ctx, apply)
	}
	if ironic.KindOf(err) == ironic.Duplicate && patch.Touches(func(field string) bool { return field == "name" }) {
		return fmt.Errorf("%w. If the other node gives that name up in this apply, apply again. If two nodes swap names, give one of them a temporary name in an apply of its own first", err)
	}
	if err != nil {
		return err
	}
	return c.checkClaim(c.Node)
}

func isInterfaceField(field string) bool {
	return field == "driver" || strings.HasSuffix(field, "_interface")
}

func (c *work) settingsPatch(node *ironic.Node, owned marker.Ownership, resend []string) (ironic.Patch, error) {
	if err := c.checkClaim(node); err != nil {
		return nil, err
	}
	var patch ironic.Patch
	newDriver := node.Driver != c.spec.Fields.Text("driver")
	for _, field := range slices.Sorted(maps.Keys(c.spec.Fields)) {
		switch kind, isInterface := strings.CutSuffix(field, "_interface"); {
		case newDriver && isInterfaceField(field):
			patch.Add("/"+field, c.spec.Fields[field]) // Any that the patch omits is reset.
		case isInterface && node.Interface(kind) == c.spec.Fields[field]:
			// Forcing "autodetect" back onto a deployed host would make its teardown erase nothing.
		default:
			patch.Field(node.Fields, field, c.spec.Fields[field])
		}
	}
	for _, field := range owned.Fields {
		kind := strings.TrimSuffix(field, "_interface")
		// Ironic puts "autodetect" back itself at the teardown.
		if c.spec.Fields[field] == nil && node.Interface(kind) == node.Fields.Text(kind+"_interface") {
			patch.Field(node.Fields, field, nil)
		}
	}
	if c.mark.Recovery == marker.RecoveryAdopt && !node.State.Deployed() && node.InstanceInfo()[marker.Key] != nil {
		// A backup brought this deployment's marker back. It is older than state, and would end the recovery before it began.
		patch.Remove("/instance_info/" + marker.Key)
	}
	err := errors.Join(
		patch.Keys(node.Fields, "driver_info", ironic.Keys{Wanted: c.spec.DriverInfo, Dropped: owned.DriverInfo, Resend: resend}),
		patch.Keys(node.Fields, "properties", c.properties(node, owned)),
	)
	c.mark.OutdatedAgent = c.outdatedAgent(node, patch)
	err = errors.Join(err, patch.Keys(node.Fields, "extra", ironic.Keys{Wanted: c.extra(), Dropped: owned.Extra}))
	return patch, err
}

// outdatedAgent names the boot of a waiting agent, if this patch or an earlier one changes how the host boots.
func (c *work) outdatedAgent(node *ironic.Node, patch ironic.Patch) string {
	agent := node.Agent()
	if agent.URL == "" {
		return ""
	}
	stored, _ := marker.OfNode(node) // checkClaim has reported a damaged one.
	mode := c.spec.Capabilities["boot_mode"]
	changes := (mode != "" && mode != provision.CapabilitiesOf(node)["boot_mode"]) || patch.Touches(func(field string) bool {
		return slices.Contains([]string{"driver", "driver_info", "boot_interface", "network_data"}, field)
	})
	if changes || (stored != nil && stored.OutdatedAgent == agent.Boot()) {
		return agent.Boot()
	}
	return ""
}

func (c *work) extra() ironic.Document {
	extra := ironic.Document{marker.Key: c.mark}
	maps.Copy(extra, c.spec.Extra)
	return extra
}

// properties merges the owned capabilities into those that the node has.
func (c *work) properties(node *ironic.Node, owned marker.Ownership) ironic.Keys {
	keys := ironic.Keys{Wanted: ironic.Document{}, Dropped: owned.Properties}
	maps.Copy(keys.Wanted, c.spec.Properties)

	current := provision.CapabilitiesOf(node)
	merged := maps.Clone(current)
	for _, name := range owned.Capabilities {
		delete(merged, name)
	}
	maps.Copy(merged, c.spec.Capabilities)
	switch {
	case maps.Equal(merged, current):
	case len(merged) == 0:
		keys.Dropped = append(slices.Clone(keys.Dropped), "capabilities")
	default:
		keys.Wanted["capabilities"] = hardware.FormatCapabilities(merged)
	}
	return keys
}

// checkClaim fails once another run has taken the node over.
func (c *work) checkClaim(node *ironic.Node) error {
	mark, err := marker.OfNode(node)
	if mark != nil && mark.Claim != c.mark.Claim && mark.Claim != c.expectedClaim {
		return provision.NotOurs(node)
	}
	return err
}

func (c *work) saveMarker(ctx context.Context) error {
	return c.Update(ctx, func(node *ironic.Node) (patch ironic.Patch, err error) {
		if err := c.checkClaim(node); err != nil {
			return nil, err
		}
		// The reading may be older than another run's claim, which only a
		// write that leaves the claim alone keeps visible.
		stored := node.Extra().Object(marker.Key)
		members, _ := provision.JSONForm(c.mark).(map[string]any)
		if stored == nil {
			patch.Add("/extra/"+marker.Key, c.mark)
			return patch, nil
		}
		keys := ironic.Keys{Wanted: members, Dropped: slices.Sorted(maps.Keys(stored))}
		err = patch.Keys(ironic.Document{"extra/" + marker.Key: stored}, "extra/"+marker.Key, keys)
		return patch, err
	})
}

func (c *work) applyTraits(ctx context.Context, owned []string) error {
	wanted := slices.DeleteFunc(slices.Clone(c.Node.Traits), func(trait string) bool { return slices.Contains(owned, trait) })
	wanted = slices.Compact(slices.Sorted(slices.Values(append(wanted, c.spec.Traits...))))
	if slices.Equal(wanted, slices.Sorted(slices.Values(c.Node.Traits))) {
		return nil
	}
	if err := c.Client.SetTraits(ctx, c.Node.UUID, wanted); err != nil {
		return err
	}
	return c.Reread(ctx)
}

package provision

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// This file finds the hosts whose agent would never boot, or never find its node. Ironic would wait for that agent
// until its own timeout, and then give no reason.

// bootstrapConductor is the name that "bootstrap init" gives to Ironic's conductor.
const bootstrapConductor = "localhost"

// onBootstrapHost reports whether the node's Ironic was set up by "bootstrap init", so that its settings are known.
func (h *Host) onBootstrapHost(node *ironic.Node) bool {
	return h.Run.HasCacheToken && node.Fields.Text("conductor") == bootstrapConductor
}

// checkRunningHostsAgent is the part of a preflight that concerns the agent. ensureAgentBoots would refuse the same,
// but only after the host has been drained.
func (h *Host) checkRunningHostsAgent(ctx context.Context, goal Goal, transition ironic.Transition) error {
	if !h.Status.State.Deployed() || h.Status.Running() != "" || !h.Node.State.Deployed() || !usesAgent(h.Node, transition) {
		return nil
	}
	_, err := h.ensureAgentBoots(ctx, goal, transition.Verb, h.Node)
	return err
}

// ensureAgentBoots is for a verb that uses the agent. It returns the node as it has left it.
func (h *Host) ensureAgentBoots(ctx context.Context, goal Goal, verb ironic.Verb, node *ironic.Node) (*ironic.Node, error) {
	if err := h.checkPorts(ctx, goal, verb, node); err != nil {
		return nil, err
	}
	if err := h.checkSecureBoot(goal, node); err != nil || node.State.Deployed() || !h.secureBootStopsAgent(node) {
		return node, err
	}
	return h.turnSecureBootOff(ctx, goal)
}

// portGrace lets an ironic_port arrive, which Terraform creates side by side with the deployment.
const portGrace = 10 * time.Second

// checkPorts refuses a node with no port, since the agent finds its node by a MAC address. An inspection makes the ports.
func (h *Host) checkPorts(ctx context.Context, goal Goal, verb ironic.Verb, node *ironic.Node) error {
	// Another Ironic may have automated cleaning off, or its own way to make the ports.
	if verb == ironic.VerbInspect || !h.onBootstrapHost(node) {
		return nil
	}
	for end := time.Now().Add(portGrace); time.Now().Before(end); {
		ports, err := h.Client.PortsOf(ctx, node.UUID)
		if len(ports) > 0 || ironic.IsForbidden(err) {
			return nil
		}
		if err == nil {
			err = web.Sleep(ctx, time.Second)
		}
		if err != nil {
			return err
		}
	}
	cure := "Set inspect = true on the node, which finds its ports, or give its MAC address in ports"
	if node.InspectedAt != "" || node.State.Deployed() {
		cure = "Give its MAC address in ports on the node"
	}
	return h.StepError(goal, Refusal("it has no port, so its agent could not tell Ironic which node it is. %s", cure))
}

// secureBootStopsAgent reports whether the host would refuse the bootstrap host's boot loaders, which are not signed.
// A node that names a CD or a boot loader of its own may have a signed one.
func (h *Host) secureBootStopsAgent(node *ironic.Node) bool {
	info := node.DriverInfo()
	ownLoader := !node.BootsByPXE() && (info["deploy_iso"] != nil || info["bootloader"] != nil)
	return node.SecureBoot && h.onBootstrapHost(node) && !ownLoader
}

// checkSecureBoot refuses work if secure boot would stop the agent, and neither Ironic nor the provider may turn it off.
func (h *Host) checkSecureBoot(goal Goal, node *ironic.Node) error {
	const cause = "its secure boot is on, and the bootstrap host's boot loaders are not signed, so its agent could not boot. "
	switch {
	case !h.secureBootStopsAgent(node) || (node.State.Deployed() && turnedSecureBootOn(node)):
		return nil
	case node.State.Deployed():
		return h.StepError(goal, Refusal(cause+`Turn it off first with "baremetal node secure boot off %s", which may reboot the host`, node.Label()))
	case !configuresBootMode(node):
		return h.StepError(goal, Refusal(cause+`Set boot_mode = "UEFISecureBoot" on the node to have it off only until the deploy, or boot_mode = "UEFI" to have it off for good`))
	default:
		return nil
	}
}

// configuresBootMode reports whether the configuration says how the deployed system boots. Without that, turning secure
// boot off would take a protection away unasked.
func configuresBootMode(node *ironic.Node) bool {
	mark, _ := marker.OfNode(node) // The node's own resource reports a damaged one.
	return mark != nil && (slices.Contains(mark.Owned.Capabilities, "boot_mode") || slices.Contains(mark.Owned.Capabilities, secureBoot))
}

// turnSecureBootOff waits for Ironic's lock, which is the only sign that the change is under way.
func (h *Host) turnSecureBootOff(ctx context.Context, goal Goal) (*ironic.Node, error) {
	if err := h.startSecureBootOff(ctx, goal); err != nil {
		return nil, err
	}
	for {
		node, err := h.Client.Nodes().Get(ctx, h.Node.UUID)
		switch {
		case err != nil:
			return nil, err
		case node.LastError != "":
			return nil, h.StepError(goal, Refusal("its agent cannot boot with secure boot on, and Ironic could not turn that off: %s. Turn it off in the host's firmware",
				strings.TrimSuffix(node.LastError, ".")))
		case node.Fields.Text("reservation") == "":
			return node, nil
		}
		if err := web.Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}

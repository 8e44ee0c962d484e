package provision

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Fit is what decides whether a node can take a deploy. A plan fills it with what the node will have by then.
type Fit struct {
	node             *ironic.Node
	Retired          bool
	RootDevice       ironic.Document
	NetworkInterface string
	AgentURLs        []string
	// OtherDeployInterface says that the node's deploy_interface changes before the deploy, or is not known yet.
	OtherDeployInterface bool
}

// FitOf describes a node as it is.
func FitOf(node *ironic.Node) Fit {
	return Fit{
		node: node, Retired: node.Retired, RootDevice: node.Properties().Object("root_device"),
		NetworkInterface: node.Interface("network"), AgentURLs: plan.AgentURLs(node),
	}
}

// AsPlanned describes the node as an update from one configuration to another will leave it.
func (f Fit) AsPlanned(before, after plan.NodeSettings) Fit {
	f.Retired = after.Lifecycle.Retired || (f.Retired && !before.Lifecycle.Retired)
	f.RootDevice, f.NetworkInterface, f.AgentURLs = after.RootDevice, after.NetworkInterface, after.AgentURLs
	f.OtherDeployInterface = after.DeployInterface != f.node.Interface("deploy")
	return f
}

// Check fails for what Ironic would find only after it has erased or rebooted the host.
func (f Fit) Check(ctx context.Context, client *ironic.Client, write Write) error {
	if f.Retired && write.Verb == ironic.VerbDeploy {
		return errors.New("its node is retired, and Ironic deploys no retired node. Remove retired first")
	}
	if err := f.CheckVIFs(ctx, client, write.VIFs, write.Verb); err != nil {
		return err
	}
	_, err := f.PinRootDisk(ctx, client, write)
	return err
}

// CheckVIFs fails if the host would lack the VIFs that are wanted, or those that it has now. verb may be empty.
func (f Fit) CheckVIFs(ctx context.Context, client *ironic.Client, wanted []string, verb ironic.Verb) error {
	switch {
	case f.NetworkInterface == "noop" && len(wanted) > 0:
		return errors.New(`its node's network_interface is "noop", which keeps no VIF. Set that to "flat" or "neutron", or remove vifs`)
	case f.node.Interface("network") == "noop" || len(wanted) > 0 || verb != ironic.VerbDeploy || !f.node.State.Deployed():
		return nil
	}
	attached, err := client.VIFsOf(ctx, f.node.UUID)
	if len(attached) > 0 {
		return fmt.Errorf("an undeploy detaches its VIFs (%s), and it would have no network. List them in the deployment's vifs", strings.Join(attached, ", "))
	}
	return err
}

package provision

import (
	"context"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// RootDeviceKey is the key of instance_info whose hints the agent prefers to the node's. It holds the root disk's pin,
// unless the configuration sets it.
const RootDeviceKey = "root_device"

// PinRootDisk returns the pin that a write needs, if any: see hardware.RootDisk. It fails if the agent would find no
// disk, or could take a data disk for the root disk.
func (f Fit) PinRootDisk(ctx context.Context, client *ironic.Client, write Write) (pin map[string]string, err error) {
	if !f.choosesByNodeHints(write) {
		return nil, nil
	}
	root := hardware.RootDisk{Hints: hintsOf(f.RootDevice)}
	if !f.mayHaveRAID(write) {
		if root.Disks, err = inspectedDisks(ctx, client, f.node); err != nil {
			return nil, err
		}
	}
	if err := hardware.CheckRootDisk(root.Hints, root.Disks); err != nil {
		return nil, err
	}
	root.Disks = slices.DeleteFunc(root.Disks, f.agentSkips)
	if write.Verb == ironic.VerbDeploy {
		return root.PinForDeploy(), nil
	}
	return root.PinForRebuild(pinOf(f.node))
}

// wantsPin reports whether a deploy would pin its root disk, given an inspection that finds several disks.
func (f Fit) wantsPin(write Write) bool {
	return f.choosesByNodeHints(write) && !f.mayHaveRAID(write) && !hardware.RootDisk{Hints: hintsOf(f.RootDevice)}.NamesDisk()
}

// choosesByNodeHints reports whether the agent picks a root disk, with no hints but the node's.
func (f Fit) choosesByNodeHints(write Write) bool {
	return write.InstanceInfo[RootDeviceKey] == nil && f.node.Interface("deploy") != "ramdisk"
}

// mayHaveRAID reports whether the host may have disks that its inspection has not seen. A trait can select a deploy
// template with a RAID step.
func (f Fit) mayHaveRAID(write Write) bool {
	return len(f.node.Fields.Object("raid_config"))+len(f.node.Fields.Object("target_raid_config")) > 0 || write.InstanceInfo["traits"] != nil ||
		slices.ContainsFunc(write.Steps, func(step hardware.Step) bool { return step.Interface == "raid" })
}

func (f Fit) agentSkips(disk hardware.Disk) bool {
	skipped, _ := f.node.Properties()["skip_block_devices"].([]any)
	return slices.ContainsFunc(skipped, func(entry any) bool {
		hints, _ := entry.(map[string]any)
		// An entry with volume_name is about RAID, and no hint.
		return len(hints) > 0 && hints["volume_name"] == nil && disk.Matches(hintsOf(hints))
	})
}

// pinOf returns the hints in a node's instance_info, unless they came from the configuration.
func pinOf(node *ironic.Node) map[string]string {
	if mark, _ := marker.OfDeployment(node); mark != nil && slices.Contains(mark.Keys, RootDeviceKey) { // The caller reports a damaged one.
		return nil
	}
	return hintsOf(node.InstanceInfo().Object(RootDeviceKey))
}

func hintsOf(document ironic.Document) map[string]string {
	hints := map[string]string{}
	for name := range document {
		if value := document.Text(name); value != "" {
			hints[name] = value
		}
	}
	return hints
}

package provision

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// EquipmentOf reads as much as is needed to check the hardware. node is nil if it does not exist yet.
func EquipmentOf(ctx context.Context, client *ironic.Client, node *ironic.Node, lacking plan.Hardware) (equipment plan.Equipment, err error) {
	if equipment.Newest, err = client.NewestOnServer(ctx); err != nil || node == nil {
		return equipment, err
	}
	if equipment.BIOS, err = BIOSListOf(ctx, client, node.UUID, lacking.BIOS); err != nil {
		return equipment, err
	}
	if slices.ContainsFunc(lacking.Firmware, func(file hardware.Firmware) bool { return strings.HasPrefix(file.Component, "nic:") }) {
		if equipment.Firmware, err = client.FirmwareOf(ctx, node.UUID); ironic.IsDown(err) {
			return equipment, err
		}
	}
	// Hardware volumes may be newer than the inspection.
	isOfController := func(volume ironic.Document) bool { return volume.Text("controller") != "software" }
	if lacking.RAID.NeedsDisks() && !slices.ContainsFunc(node.Fields.Object("raid_config").Objects("logical_disks"), isOfController) {
		equipment.Disks, err = inspectedDisks(ctx, client, node)
		return equipment, err
	}
	return equipment, nil
}

// BIOSListOf asks nothing if no setting is wanted. The list is empty if this user may not read it.
func BIOSListOf(ctx context.Context, client *ironic.Client, nodeUUID string, wanted []hardware.Step) (plan.BIOSList, error) {
	if len(hardware.BIOSValues(wanted)) == 0 {
		return nil, nil
	}
	list, err := client.BIOSSettingsOf(ctx, nodeUUID)
	if ironic.IsForbidden(err) {
		return nil, nil
	}
	return list, err
}

// inspectedDisks returns nothing if the BMC listed them. Such a list tells too little, and has drives where the agent sees RAID volumes.
func inspectedDisks(ctx context.Context, client *ironic.Client, node *ironic.Node) (disks []hardware.Disk, _ error) {
	found, err := client.DisksOf(ctx, node)
	for _, disk := range found {
		if disk.IsFromBMC() {
			return nil, nil
		}
		disks = append(disks, hardware.Disk{
			"name": disk.Name, "by_path": disk.ByPath, "hctl": disk.HCTL, "model": disk.Model, "vendor": disk.Vendor, "serial": disk.Serial,
			"wwn": disk.WWN, "wwn_with_extension": disk.WWNWithExtension, "wwn_vendor_extension": disk.WWNVendorExtension,
			"size": strconv.FormatInt(disk.Size, 10), "rotational": strconv.FormatBool(disk.Rotational),
		})
	}
	return disks, err
}

// CheckHardware refuses a node's RAID, BIOS settings or firmware that would fail only after a reboot.
func (h *Host) CheckHardware(ctx context.Context, goal Goal, lacking plan.Hardware) error {
	equipment, err := EquipmentOf(ctx, h.Client, h.Node, lacking)
	if err != nil {
		return err
	}
	var refusals []error
	mistakes := equipment.Mistakes(lacking, "")
	for _, argument := range slices.Sorted(maps.Keys(mistakes)) {
		refusals = append(refusals, h.StepError(goal, Refusal("it was left as it is. In %s, %v", argument, mistakes[argument])))
	}
	return errors.Join(refusals...)
}

// CheckOwnSteps is CheckHardware for the steps of an action.
func (h *Host) CheckOwnSteps(ctx context.Context, goal Goal, steps []hardware.Step) error {
	equipment, err := EquipmentOf(ctx, h.Client, h.Node, plan.HardwareOf(steps))
	if err != nil {
		return err
	}
	if err := equipment.CheckSteps(steps); err != nil {
		return h.StepError(goal, Refusal("it was left as it is, because %v", err))
	}
	return nil
}

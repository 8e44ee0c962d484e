package hardware

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

const (
	noRAIDInterface       = "no-raid"
	softwareRAIDInterface = "agent"
	rootVolumeKey         = "is_root_volume"
)

// RAIDPlan is what Ironic needs to build a RAID configuration.
type RAIDPlan struct {
	// Target is the body for PUT states/raid, or nil if no volume is built.
	// Its root volume is the first, unless the configuration says otherwise; see WithoutRootVolume.
	Target map[string]any
	// RootDevice is nil: Ironic itself derives properties.root_device from the root volume.
	RootDevice map[string]any
	// Steps are the clean steps to run, in order.
	Steps []Step
}

// Plan returns the work for a node with the given RAID interface. With no
// interface, the kind of volume decides. A nil RAID needs no work.
func (r *RAID) Plan(raidInterface string) (RAIDPlan, error) {
	if r == nil {
		return RAIDPlan{}, nil
	}
	softwareOnly := len(r.hardware) == 0 && len(r.software) > 0

	switch {
	case raidInterface == noRAIDInterface:
		if len(r.hardware)+len(r.software) > 0 {
			return RAIDPlan{}, errors.New(`RAID interface "no-raid" builds no volumes: set raid_interface to the hardware's own, or to "agent" for software RAID`)
		}
		return RAIDPlan{}, nil
	case raidInterface == softwareRAIDInterface, raidInterface == "" && (softwareOnly || r.OnlyClearsSoftware()):
		if len(r.hardware) > 0 {
			return RAIDPlan{}, errors.New(`RAID interface "agent" builds software RAID only: use softwareRAIDVolumes, or set raid_interface to the hardware's own`)
		}
		// The agent refuses to build on disks that still hold partitions.
		return rebuild(r.software, cleanStep("deploy", "erase_devices_metadata")), nil
	case softwareOnly:
		return RAIDPlan{}, fmt.Errorf(`RAID interface %q builds no software RAID: set raid_interface to "agent"`, raidInterface)
	default:
		return rebuild(r.hardware), nil
	}
}

// OnlyClearsSoftware reports whether the configuration is an empty list of software volumes, and no more.
func (r *RAID) OnlyClearsSoftware() bool {
	return r != nil && r.hardware == nil && r.software != nil && len(r.software) == 0
}

// Interface returns the RAID interface for a node that names none, or "" if any will do. A node gets
// the agent's when software volumes are about to be built, and keeps it for as long as they are listed.
func (r *RAID) Interface(current string, builds bool) string {
	if r != nil && len(r.hardware) == 0 && r.software != nil && (current == softwareRAIDInterface || (builds && len(r.software) > 0)) {
		return softwareRAIDInterface
	}
	return ""
}

// WithoutRootVolume returns the plan for a node that has root device hints of
// its own, which Ironic would overwrite with those of a root volume.
func (p RAIDPlan) WithoutRootVolume() RAIDPlan {
	if disks, ok := p.Target["logical_disks"].([]logicalDisk); ok {
		disks = copies(disks)
		for _, disk := range disks {
			delete(disk, rootVolumeKey)
		}
		p.Target = map[string]any{"logical_disks": disks}
	}
	return p
}

func rebuild(disks []logicalDisk, afterDelete ...Step) RAIDPlan {
	if disks == nil {
		return RAIDPlan{}
	}
	steps := append([]Step{cleanStep("raid", "delete_configuration")}, afterDelete...)
	if len(disks) == 0 {
		return RAIDPlan{Steps: steps}
	}
	disks = copies(disks)
	if disks[0][rootVolumeKey] == nil && !slices.ContainsFunc(disks, func(disk logicalDisk) bool { return disk[rootVolumeKey] == true }) {
		disks[0][rootVolumeKey] = true
	}
	return RAIDPlan{
		Target: map[string]any{"logical_disks": disks},
		Steps:  append(steps, cleanStep("raid", "create_configuration")),
	}
}

func copies(disks []logicalDisk) []logicalDisk {
	disks = slices.Clone(disks)
	for i, disk := range disks {
		disks[i] = maps.Clone(disk)
	}
	return disks
}

func cleanStep(iface, name string) Step {
	return Step{Interface: iface, Step: name, Args: map[string]any{}}
}

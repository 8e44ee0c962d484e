package hardware

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file finds the layouts that Ironic fails only after it has deleted the old volumes. ParseRAID accepts them, because
// a node that an earlier release gave one must still be planned and destroyed.

// fewestDisks is by RAID level.
var fewestDisks = map[string]int{"1": 2, "2": 3, "5": 3, "6": 4, "1+0": 4, "5+0": 6, "6+0": 8}

// IsMixed reports whether there are both hardware and software volumes. One cleaning builds only the first kind.
func (r *RAID) IsMixed() bool { return r != nil && len(r.hardware) > 0 && len(r.software) > 0 }

// Check fails if the volumes cannot be built as they are written. raidInterface is empty if it is not known.
func (r *RAID) Check(raidInterface string) error {
	switch {
	case r == nil:
		return nil
	case r.IsMixed():
		return errors.New("there are both hardwareRAIDVolumes and softwareRAIDVolumes, and a node builds only one kind. " +
			"Keep one list. For software RAID on top of hardware volumes, apply the hardware list first, and then put the software list in its place")
	case len(r.software) > 1 && takesAllSpace(r.software[0]) && takesAllSpace(r.software[1]):
		return fieldErrorf("softwareRAIDVolumes[0].sizeGibibytes", "is required, because only one of two volumes can take the rest of the disks")
	}
	for i, volume := range r.hardware {
		if err := checkHardwareVolume(volume, r.hardware[:i], strings.HasSuffix(raidInterface, "redfish")); err != nil {
			return within(fmt.Sprintf("hardwareRAIDVolumes[%d]", i), err)
		}
	}
	for i, volume := range r.software {
		if err := checkMembersDiffer(membersOf(volume)); err != nil {
			return within(fmt.Sprintf("softwareRAIDVolumes[%d]", i), err)
		}
	}
	if len(r.hardware) == 0 {
		return nil // Software volumes choose their own interface.
	}
	_, err := r.Plan(raidInterface)
	return err
}

func takesAllSpace(volume logicalDisk) bool { return volume["size_gb"] == "MAX" }

func checkHardwareVolume(volume logicalDisk, earlier []logicalDisk, byRedfish bool) error {
	level, _ := volume["raid_level"].(string)
	named, _ := volume["physical_disks"].([]string)
	asked, _ := volume["number_of_physical_disks"].(int)
	count, field := cmp.Or(len(named), asked), "numberOfPhysicalDisks"
	if len(named) > 0 {
		field = "physicalDisks"
	}
	switch {
	case len(slices.Compact(slices.Sorted(slices.Values(named)))) < len(named):
		return fieldErrorf(field, "a disk is listed twice")
	case count > 0 && count < fewestDisks[level]:
		return fieldErrorf(field, "level %s needs at least %d disks, not %d", level, fewestDisks[level], count)
	case !byRedfish:
	case level == "2":
		return fieldErrorf("level", "Ironic builds no level 2 through Redfish")
	case level == "1" && asked > 2 && len(named) == 0:
		return fieldErrorf(field, "level 1 takes two disks; for more, use level 1+0")
	case strings.HasSuffix(level, "+0") && count%2 == 1:
		return fieldErrorf(field, "level %s needs an even number of disks, not %d", level, count)
	case takesAllSpace(volume) && len(named) == 0:
		return errors.New("through Redfish, Ironic chooses disks only for a volume with a size. Set sizeGibibytes, or name the disks with controller and physicalDisks")
	}
	for _, other := range earlier {
		theirs, _ := other["physical_disks"].([]string)
		shares := other["controller"] == volume["controller"] && slices.ContainsFunc(named, func(disk string) bool { return slices.Contains(theirs, disk) })
		if shares && takesAllSpace(volume) && takesAllSpace(other) {
			return fieldErrorf("sizeGibibytes", "is required, because an earlier volume takes all the space of the same disks")
		}
	}
	return nil
}

// membersOf returns the hints of each disk of a software volume, as the agent spells them.
func membersOf(volume logicalDisk) []map[string]any {
	written, _ := volume["physical_disks"].([]map[string]any)
	members := make([]map[string]any, len(written))
	for i, hints := range written {
		members[i] = AsAgentSpells(hints)
	}
	return members
}

func checkMembersDiffer(members []map[string]any) error {
	for i, hints := range members {
		for _, name := range []string{"name", "by_path", "hctl", "serial", "wwn", "wwn_with_extension"} {
			if hints[name] != nil && slices.ContainsFunc(members[:i], func(earlier map[string]any) bool { return earlier[name] == hints[name] }) {
				return fieldErrorf(fmt.Sprintf("physicalDisks[%d]", i), "an earlier entry names the same disk")
			}
		}
	}
	return nil
}

// NeedsDisks reports whether CheckDisks has anything to check.
func (r *RAID) NeedsDisks() bool { return r != nil && len(r.software) > 0 }

// CheckDisks fails if the agent would not find the members of a software volume. Like the agent, it gives each entry the
// first disk that matches and is still free.
func (r *RAID) CheckDisks(disks []Disk) error {
	// The agent takes its arrays apart first.
	disks = slices.DeleteFunc(slices.Clone(disks), func(disk Disk) bool { return strings.HasPrefix(disk["name"], "/dev/md") })
	if !r.NeedsDisks() || len(disks) == 0 {
		return nil
	}
	advice := describeDisks(disks) + "\n\nCorrect the volume. If the disks have changed since, inspect the host again"
	for i, volume := range r.software {
		if len(disks) == 1 {
			return fmt.Errorf("software RAID needs two disks, and the host has one. %s", advice)
		}
		free := slices.Clone(disks)
		for j, member := range membersOf(volume) {
			hints := map[string]string{}
			for name, expression := range member {
				hints[name] = fmt.Sprint(expression)
			}
			at := slices.IndexFunc(free, func(disk Disk) bool { return disk.Matches(hints) })
			if at < 0 {
				return fieldErrorf(fmt.Sprintf("softwareRAIDVolumes[%d].physicalDisks[%d]", i, j), "no disk is left that matches (%s). %s", describeHints(hints), advice)
			}
			free = slices.Delete(free, at, at+1)
		}
	}
	return nil
}

// Build is Plan for work that is about to be done. It checks the volumes, and spells their disks as the agent does.
func (r *RAID) Build(raidInterface string) (RAIDPlan, error) {
	if err := r.Check(raidInterface); err != nil {
		return RAIDPlan{}, err
	}
	plan, err := r.Plan(raidInterface)
	volumes, _ := plan.Target["logical_disks"].([]logicalDisk)
	for _, volume := range volumes {
		if members := membersOf(volume); len(members) > 0 {
			volume["physical_disks"] = members
		}
	}
	return plan, err
}

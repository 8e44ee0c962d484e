package hardware

import (
	"fmt"
	"slices"
	"strings"
)

// smallestRootGiB is the size below which the agent passes over a disk when it has no hints.
const smallestRootGiB = 4

// RootDisk holds what decides which disk a host's system goes to.
//
// The agent chooses anew at every deploy and rebuild. Its choice follows the order in which the kernel found the disks,
// and which of them still work, so a rebuild could go to a data disk. A pin prevents that: it is a set of hints that
// only the disk of the deploy can match.
type RootDisk struct {
	// Hints are the node's root device hints.
	Hints map[string]string
	// Disks are those of the last inspection. They are empty if they are not known.
	Disks []Disk
}

// PinForDeploy returns the pin of the disk that the agent would have chosen at the inspection. It returns nil if no
// other disk could be taken for that one, or if the disk has no identity of its own.
func (r RootDisk) PinForDeploy() map[string]string {
	choices := r.choices()
	if len(r.Disks) < 2 || len(choices) == 0 {
		return nil
	}
	for _, identity := range []string{"wwn", "serial"} {
		value := choices[0][identity]
		// The paths to a multipath disk share both, and some cheap disks share a WWN.
		if value != "" && len(r.matching(map[string]string{identity: "s== " + value})) == 1 {
			return map[string]string{identity: "s== " + value}
		}
	}
	return nil
}

// PinForRebuild returns the host's earlier pin, unless the hints have been changed to mean another disk. It fails if the
// agent would have to choose among disks of which any could be the root disk.
func (r RootDisk) PinForRebuild(earlier map[string]string) (map[string]string, error) {
	pinned := r.matching(earlier)
	fitsHints := func(disk Disk) bool { return disk.Matches(r.Hints) }
	if len(earlier) > 0 && (len(r.Hints) == 0 || slices.ContainsFunc(pinned, fitsHints) || (len(pinned) == 0 && !r.NamesDisk())) {
		return earlier, nil
	}
	if choices := r.choices(); len(choices) > 1 {
		return nil, fmt.Errorf("the agent could take any of %d disks for the root disk, and so could write a data disk. %s\n\n"+
			`Run "lsblk -o NAME,WWN,SERIAL,MOUNTPOINT" on the host, and give the root disk's wwn or serial_number in its node's root_device_hints`,
			len(choices), describeDisks(choices))
	}
	return nil, nil
}

// NamesDisk reports whether the hints mean the same disk, or the same slot, at every boot.
func (r RootDisk) NamesDisk() bool {
	return r.Hints["serial"]+r.Hints["wwn"]+r.Hints["wwn_with_extension"]+r.Hints["by_path"] != ""
}

// choices returns the disks among which only their order decides. It returns none if the hints name a disk for good.
func (r RootDisk) choices() []Disk {
	if r.NamesDisk() {
		return nil
	}
	if len(r.Hints) > 0 {
		return r.matching(r.Hints)
	}
	var smallest []Disk
	for _, disk := range r.Disks {
		switch size := disk.gibibytes(); {
		case size < smallestRootGiB:
		case len(smallest) == 0 || size < smallest[0].gibibytes():
			smallest = []Disk{disk}
		case size == smallest[0].gibibytes():
			smallest = append(smallest, disk)
		}
	}
	slices.SortFunc(smallest, func(a, b Disk) int { return strings.Compare(a["name"], b["name"]) })
	return smallest
}

func (r RootDisk) matching(hints map[string]string) []Disk {
	return slices.DeleteFunc(slices.Clone(r.Disks), func(disk Disk) bool { return !disk.Matches(hints) })
}

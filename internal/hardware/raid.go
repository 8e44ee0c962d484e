package hardware

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// RAID is a checked RAID configuration. A nil list of volumes leaves that kind
// of RAID alone, and an empty one clears it.
type RAID struct {
	hardware, software []logicalDisk
}

// logicalDisk is one entry of Ironic's target_raid_config.
type logicalDisk = map[string]any

type raidDocument struct {
	Hardware []json.RawMessage `json:"hardwareRAIDVolumes"`
	Software []json.RawMessage `json:"softwareRAIDVolumes"`
}

type hardwareVolume struct {
	Level                 any      `json:"level"`
	SizeGibibytes         *int     `json:"sizeGibibytes"`
	Name                  string   `json:"name"`
	Rotational            *bool    `json:"rotational"`
	NumberOfPhysicalDisks *int     `json:"numberOfPhysicalDisks"`
	Controller            string   `json:"controller"`
	PhysicalDisks         []string `json:"physicalDisks"`
	RootVolume            *bool    `json:"rootVolume"`
}

type softwareVolume struct {
	Level         any               `json:"level"`
	SizeGibibytes *int              `json:"sizeGibibytes"`
	PhysicalDisks []json.RawMessage `json:"physicalDisks"`
	RootVolume    *bool             `json:"rootVolume"`
}

const maxSoftwareVolumes = 2

var (
	hardwareLevels = []string{"0", "1", "2", "5", "6", "1+0", "5+0", "6+0"}
	softwareLevels = []string{"0", "1", "1+0"}
)

// ParseRAID reads the JSON of a BareMetalHost's spec.raid. It returns nil for an empty or null document.
func ParseRAID(text string) (*RAID, error) {
	var document *raidDocument
	if err := decodeDocument(text, &document); err != nil || document == nil {
		return nil, err
	}
	hardware, err := hardwareDisks(document.Hardware)
	if err != nil {
		return nil, err
	}
	software, err := softwareDisks(document.Software)
	if err != nil {
		return nil, err
	}
	return &RAID{hardware: hardware, software: software}, nil
}

func hardwareDisks(volumes []json.RawMessage) ([]logicalDisk, error) {
	named, hasRoot := map[string]bool{}, false
	return decodeEach("hardwareRAIDVolumes", volumes, func(volume hardwareVolume) (logicalDisk, error) {
		if volume.Name != "" && named[volume.Name] {
			return nil, fieldErrorf("name", "an earlier volume is also named %q", volume.Name)
		}
		isRoot := volume.RootVolume != nil && *volume.RootVolume
		if isRoot && hasRoot {
			return nil, fieldErrorf("rootVolume", "an earlier volume is the root volume already")
		}
		named[volume.Name], hasRoot = true, hasRoot || isRoot
		return volume.logicalDisk()
	})
}

func softwareDisks(volumes []json.RawMessage) ([]logicalDisk, error) {
	if len(volumes) > maxSoftwareVolumes {
		return nil, fieldErrorf("softwareRAIDVolumes", "Ironic builds at most %d volumes, not %d", maxSoftwareVolumes, len(volumes))
	}
	disks, err := decodeEach("softwareRAIDVolumes", volumes, softwareVolume.logicalDisk)
	if len(disks) > 0 && disks[0]["raid_level"] != "1" {
		return nil, fieldErrorf("softwareRAIDVolumes[0].level", "must be 1, as the host boots from the first volume")
	}
	if len(disks) > 1 && disks[0][rootVolumeKey] == true && disks[1][rootVolumeKey] == true {
		return nil, fieldErrorf("softwareRAIDVolumes[1].rootVolume", "an earlier volume is the root volume already")
	}
	return disks, err
}

func (v hardwareVolume) logicalDisk() (logicalDisk, error) {
	disk, err := newLogicalDisk(v.Level, hardwareLevels, v.SizeGibibytes)
	if err != nil {
		return nil, err
	}
	if v.Name != "" {
		disk["volume_name"] = v.Name
	}
	if v.RootVolume != nil {
		disk[rootVolumeKey] = *v.RootVolume
	}
	if v.Controller != "" {
		disk["controller"] = v.Controller
	}
	if v.Rotational != nil {
		disk["disk_type"] = "ssd"
		if *v.Rotational {
			disk["disk_type"] = "hdd"
		}
	}
	if count := v.NumberOfPhysicalDisks; count != nil {
		if *count < 1 {
			return nil, fieldErrorf("numberOfPhysicalDisks", "must be 1 or more")
		}
		if listed := len(v.PhysicalDisks); listed > 0 && listed != *count {
			return nil, fieldErrorf("numberOfPhysicalDisks", "is %d, but physicalDisks lists %d", *count, listed)
		}
		disk["number_of_physical_disks"] = *count
	}
	if len(v.PhysicalDisks) > 0 {
		if v.Controller == "" {
			return nil, fieldErrorf("controller", "is required with physicalDisks")
		}
		disk["physical_disks"] = v.PhysicalDisks
	}
	return disk, nil
}

func (v softwareVolume) logicalDisk() (logicalDisk, error) {
	disk, err := newLogicalDisk(v.Level, softwareLevels, v.SizeGibibytes)
	if err != nil {
		return nil, err
	}
	disk["controller"] = "software"
	if v.RootVolume != nil {
		disk[rootVolumeKey] = *v.RootVolume
	}

	members, err := decodeEach("physicalDisks", v.PhysicalDisks, RootDeviceHints.Ironic)
	switch {
	case err != nil:
		return nil, err
	case len(members) == 1:
		return nil, fieldErrorf("physicalDisks", "list at least two disks, or none to use them all")
	case len(members) > 1:
		disk["physical_disks"] = members
	}
	return disk, nil
}

func newLogicalDisk(level any, levels []string, gibibytes *int) (logicalDisk, error) {
	name, _ := scalarText(level)
	if name = usertext.Trim(name); !slices.Contains(levels, name) {
		return nil, fieldErrorf("level", "%q is not one of %s", name, strings.Join(levels, ", "))
	}
	disk := logicalDisk{"raid_level": name, "size_gb": "MAX"}
	switch {
	case gibibytes == nil || *gibibytes == 0:
	case *gibibytes < 0:
		return nil, fieldErrorf("sizeGibibytes", "must not be negative")
	default:
		disk["size_gb"] = *gibibytes
	}
	return disk, nil
}

// Count returns the number of volumes.
func (r *RAID) Count() int {
	if r == nil {
		return 0
	}
	return len(r.hardware) + len(r.software)
}

// Volumes returns the hardware and the software volumes, so that a digest can be made of them.
func (r *RAID) Volumes() []any { return []any{r.hardware, r.software} }

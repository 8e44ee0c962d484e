package marker

import (
	"cmp"
	"maps"
)

// Applied holds digests of the RAID, BIOS settings and firmware that a host has been given. It is stored in the node's
// marker.
type Applied struct {
	RAID string `json:"raid,omitempty"`
	BIOS string `json:"bios,omitempty"`
	// Firmware is keyed by component.
	Firmware map[string]string `json:"firmware,omitempty"`
	// Watched names the BIOS settings that Ironic read back as they were set. A BMC
	// may spell others differently, and those would be applied again for ever.
	Watched []string `json:"watched,omitempty"`
}

// Stored returns a pointer to a copy, as Node and plan.Progress hold it. There, nil means that the first release wrote
// the marker.
func (a Applied) Stored() *Applied { return &a }

// Or fills in the parts that a lacks from another.
func (a Applied) Or(other Applied) Applied {
	if a.BIOS == "" {
		a.BIOS, a.Watched = other.BIOS, other.Watched
	}
	firmware := map[string]string{}
	maps.Copy(firmware, other.Firmware)
	maps.Copy(firmware, a.Firmware)
	a.RAID, a.Firmware = cmp.Or(a.RAID, other.RAID), firmware
	return a
}

// Without drops the parts that another has. It is for work that failed, after which the state of those parts is not
// known.
func (a Applied) Without(other Applied) Applied {
	if other.RAID != "" {
		a.RAID = ""
	}
	if other.BIOS != "" {
		a.BIOS, a.Watched = "", nil
	}
	a.Firmware = maps.Clone(a.Firmware)
	maps.DeleteFunc(a.Firmware, func(component, _ string) bool { return other.Firmware[component] != "" })
	return a
}

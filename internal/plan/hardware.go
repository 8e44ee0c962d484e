package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Hardware is what cleaning or servicing sets on a host.
type Hardware struct {
	RAID     *hardware.RAID
	BIOS     []hardware.Step
	Firmware []hardware.Firmware
}

// IsEmpty reports whether there is nothing to set.
func (h Hardware) IsEmpty() bool { return h.String() == "" }

// String names the arguments.
func (h Hardware) String() string {
	var names []string
	for name, set := range map[string]bool{"raid_config": h.RAID != nil, "bios_settings": len(h.BIOS) > 0, "firmware": len(h.Firmware) > 0} {
		if set {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return listed(names, "and")
}

// WithoutRAID is the part that leaves disks alone, and so may reach a deployed host.
func (h Hardware) WithoutRAID() Hardware {
	h.RAID = nil
	return h
}

func shortDigest(value any) string {
	sum := sha256.Sum256([]byte(ironic.Text(value)))
	return hex.EncodeToString(sum[:8])
}

// seal makes a digest fit for a marker, which any reader of the node can see.
// BIOS settings may hold a password, so it is salted and slow to guess.
func seal(nodeUUID, digest string) string {
	return nodeUUID + "$" + marker.Fingerprint(nodeUUID, digest)
}

// isSealOf also accepts a digest as it is, as the first release stored it.
func isSealOf(stored, digest string) bool {
	if salt, _, sealed := strings.Cut(stored, "$"); sealed {
		digest = seal(salt, digest)
	}
	return stored == digest
}

// fileDigestMark tells a fileDigest from those of earlier releases, in which two files could be one.
const fileDigestMark = "2:"

// fileDigest counts a URL as an image's is counted, so that another mirror or signature flashes nothing.
func fileDigest(file hardware.Firmware) string { return fileDigestMark + urlDigest(file, currentForm) }

func urlDigest(file hardware.Firmware, form contentForm) string {
	return shortDigest(imageIdentity(ironic.Document{"image_source": file.URL}, form))
}

// convertFirmware turns each digest of an earlier release into that of the first guess that it may stand for.
func convertFirmware(applied marker.Applied, guesses []Hardware) marker.Applied {
	applied.Firmware = maps.Clone(applied.Firmware)
	for _, guess := range guesses {
		for _, file := range guess.Firmware {
			if applied.Firmware[file.Component] == urlDigest(file, secondForm) {
				applied.Firmware[file.Component] = fileDigest(file)
			}
		}
	}
	return applied
}

// WithFirmwareOf replaces each firmware digest of an earlier release by the plan's,
// because only the plan could see which URL state held for it.
func (p Progress) WithFirmwareOf(planned Progress) Progress {
	if p.Applied == nil || planned.Applied == nil {
		return p
	}
	applied := *p.Applied
	applied.Firmware = maps.Clone(applied.Firmware)
	for component, digest := range applied.Firmware {
		if !strings.HasPrefix(digest, fileDigestMark) {
			applied.Firmware[component] = cmp.Or(planned.Applied.Firmware[component], digest)
		}
	}
	p.Applied = &applied
	return p
}

// Applied returns what a marker holds once the hardware is set.
func (h Hardware) Applied(nodeUUID string) (applied marker.Applied) {
	if h.RAID != nil {
		applied.RAID = shortDigest(h.RAID.Volumes())
	}
	if len(h.BIOS) > 0 {
		applied.BIOS = seal(nodeUUID, shortDigest(h.BIOS))
	}
	applied.Firmware = map[string]string{}
	for _, file := range h.Firmware {
		applied.Firmware[file.Component] = fileDigest(file)
	}
	return applied
}

// Lacking returns the part that a host does not have.
func (h Hardware) Lacking(progress Progress) Hardware {
	applied := progress.AppliedParts("", h)
	if h.RAID != nil && applied.RAID == shortDigest(h.RAID.Volumes()) {
		h.RAID = nil
	}
	if len(h.BIOS) > 0 && len(progress.Drifted) == 0 && isSealOf(applied.BIOS, shortDigest(h.BIOS)) {
		h.BIOS = nil
	}
	h.Firmware = slices.DeleteFunc(slices.Clone(h.Firmware), func(file hardware.Firmware) bool {
		return applied.Firmware[file.Component] == fileDigest(file)
	})
	return h
}

// AppliedParts returns what a host has been given. The first release kept one digest of RAID and BIOS together, which
// can be split only by guessing the settings that it was made from.
func (p Progress) AppliedParts(nodeUUID string, guesses ...Hardware) marker.Applied {
	if p.Applied != nil {
		return convertFirmware(*p.Applied, guesses)
	}
	if p.CleanedWith == "" {
		return marker.Applied{}
	}
	for _, guess := range guesses {
		for _, parts := range []Hardware{{RAID: guess.RAID, BIOS: guess.BIOS}, {RAID: guess.RAID}} {
			if isSealOf(p.CleanedWith, parts.firstDigest()) {
				return parts.Applied(nodeUUID)
			}
		}
	}
	return marker.Applied{}
}

// firstDigest computes the hardware's digest as the first release did. To that release, an empty list of software
// volumes needed no work.
func (h Hardware) firstDigest() string {
	raid, _ := h.RAID.Plan("") // Only a named interface can be the wrong one.
	if h.RAID.OnlyClearsSoftware() {
		raid = hardware.RAIDPlan{}
	}
	if len(raid.Steps)+len(h.BIOS) == 0 {
		return ""
	}
	var settings []map[string]any
	for _, step := range h.BIOS {
		settings = append(settings, step.Args)
	}
	return shortDigest([]any{len(raid.Steps) > 0, raid.Target, settings})
}

// WithBIOSDrift notes the watched settings among those that differ.
func (p Progress) WithBIOSDrift(other map[string]string) Progress {
	p.Drifted = nil
	for _, name := range p.AppliedParts("").Watched {
		if value, differs := other[name]; differs {
			p.Drifted = append(p.Drifted, fmt.Sprintf("%s is now %q", name, value))
		}
	}
	return p
}

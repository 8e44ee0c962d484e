package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Equipment is what Ironic knows of a host, by which hardware settings are checked before anything reboots. A part that
// is not known is empty.
type Equipment struct {
	// Newest is the newest API version of the server, which tells its release.
	Newest   ironic.Version
	BIOS     BIOSList
	Firmware []ironic.FirmwareComponent
	Disks    []hardware.Disk
}

// Ironic 31 brought firmware for network cards. It has the same API version as Ironic 30, and Ironic 32 has a newer one.
const (
	mayFlashNICs ironic.Version = 99
	flashesNICs  ironic.Version = 101
)

// Mistakes says, by argument, why the host cannot be given the hardware. raidInterface is empty if it is not known.
func (e Equipment) Mistakes(lacking Hardware, raidInterface string) map[string]error {
	mistakes := map[string]error{}
	if err := lacking.RAID.Check(raidInterface); err != nil {
		mistakes["raid_config"] = err
	} else if err := lacking.RAID.CheckDisks(e.Disks); err != nil {
		mistakes["raid_config"] = err
	}
	if err := e.checkFirmware(lacking.Firmware); err != nil {
		mistakes["firmware"] = err
	}
	// New firmware may bring new settings.
	flashesBIOS := slices.ContainsFunc(lacking.Firmware, func(file hardware.Firmware) bool { return file.Component == "bios" })
	if found := e.BIOS.Mistakes(lacking.BIOS, flashesBIOS); len(found) > 0 {
		mistakes["bios_settings"] = fmt.Errorf("the BMC would not take these:\n\n%s\n\nThe data source ironic_bios_settings lists its names and values. "+
			"If that list is out of date, apply the setting once with an ironic_clean or ironic_service action, after which Ironic reads it again", Bullets(found))
	}
	return mistakes
}

// HardwareOf returns the BIOS settings and the firmware among an action's steps.
func HardwareOf(steps []hardware.Step) Hardware {
	return Hardware{
		BIOS:     slices.DeleteFunc(slices.Clone(steps), func(step hardware.Step) bool { return step.String() != "bios.apply_configuration" }),
		Firmware: hardware.FirmwareOf(steps),
	}
}

// CheckSteps is for an action, which must be able to set what an outdated list lacks.
func (e Equipment) CheckSteps(steps []hardware.Step) error {
	if found := e.BIOS.Mistakes(steps, true); len(found) > 0 {
		return fmt.Errorf("the BMC would not take these:\n\n%s\n\nThe data source ironic_bios_settings lists its names and values", Bullets(found))
	}
	return e.checkFirmware(hardware.FirmwareOf(steps))
}

func (e Equipment) checkFirmware(files []hardware.Firmware) error {
	isNIC := func(component string) bool { return strings.HasPrefix(component, "nic:") }
	listsNICs := slices.ContainsFunc(e.Firmware, func(part ironic.FirmwareComponent) bool { return isNIC(part.Component) })
	if e.Newest == 0 || e.Newest >= flashesNICs || (e.Newest >= mayFlashNICs && (listsNICs || len(e.Firmware) == 0)) {
		return nil
	}
	for _, file := range files {
		if isNIC(file.Component) {
			return fmt.Errorf("this Ironic flashes only bios and bmc, and %s needs Ironic 31 or later. Remove that entry, or upgrade Ironic", file.Component)
		}
	}
	return nil
}

// CheckHardware refuses the lacking hardware of a node that cannot be given it. An argument that state already holds only
// gets a warning, because an error would also stop a destroy. Apply refuses it before it touches the host.
func (e Equipment) CheckHardware(before, want NodeSettings, lacking Hardware) (notices Notices) {
	raidInterface := want.Lifecycle.RAIDInterface
	if want.Simulated {
		raidInterface = "" // The BMC's address may imply one that fake-hardware lacks.
	}
	stored, wanted := before.Lifecycle.Wanted(), want.Lifecycle.Wanted()
	mistakes := e.Mistakes(lacking, raidInterface)
	for _, argument := range []struct {
		name      string
		unchanged bool
	}{
		{"raid_config", reflect.DeepEqual(stored.RAID, wanted.RAID)},
		{"bios_settings", reflect.DeepEqual(stored.BIOS, wanted.BIOS)},
		{"firmware", reflect.DeepEqual(stored.Firmware, wanted.Firmware)},
	} {
		// The notice has no attribute, because Terraform would quote that line, which may hold a password.
		if err := mistakes[argument.name]; err != nil {
			notices = append(notices, Notice{
				Error: !argument.unchanged, Summary: "Host " + want.Label + " cannot be given its " + argument.name, Detail: "In " + argument.name + ", " + err.Error() + ".",
			})
		}
	}
	if names := e.BIOS.ReadOnly(lacking.BIOS); len(names) > 0 {
		notices.Warn("BIOS settings of host "+want.Label+" may be read-only", "Its BMC listed %s as read-only. Unless another setting unlocks that, the step fails.", listed(names, "and"))
	}
	if lacking.RAID == nil && wanted.RAID.IsMixed() {
		notices.Warn("Host "+want.Label+" lacks its software RAID",
			"Its raid_config has both kinds of volumes, and only the hardware ones were built. Any change of raid_config builds RAID again, once the host is not deployed.")
	}
	return notices
}

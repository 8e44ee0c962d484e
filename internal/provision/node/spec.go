package node

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// Spec is what a configuration says about a node. It holds only what is
// set: everything else on the node is left alone.
type Spec struct {
	// Fields are top-level fields by Ironic's names, such as "name" and "driver".
	Fields ironic.Document
	// BMCInterfaces, by kind, apply where Fields names none.
	BMCInterfaces map[string]string
	// BMCRemoval is set if the BMC's scheme chooses the driver, and newer Ironics lack that.
	BMCRemoval *hardware.Removal

	DriverInfo, Properties, Extra ironic.Document
	// Capabilities are owned one by one, since inspection adds its own.
	Capabilities map[string]string
	Ports        []PortSpec
	Traits       []string

	Maintenance       *bool
	MaintenanceReason string
	Lifecycle         plan.Lifecycle

	// PowerTarget is asked for once, after all else.
	PowerTarget  ironic.Verb
	PowerTimeout time.Duration
	// SkipHooks lets the node take its host down although the deployment's hooks cannot be had.
	SkipHooks bool
}

// PortSpec is a port that is configured as part of its node.
type PortSpec struct {
	MAC        string // As from hardware.ParseMAC.
	PXEEnabled *bool
}

func (s Spec) wantsMaintenance() bool { return s.Maintenance != nil && *s.Maintenance }

func (s Spec) macs() []string {
	macs := make([]string, len(s.Ports))
	for i, port := range s.Ports {
		macs[i] = port.MAC
	}
	slices.Sort(macs)
	return macs
}

// withInterfaces moves the implied interfaces into Fields. One that the server
// lacks is left to Ironic's default, except boot: a host that was meant to boot
// from virtual media must not silently try the network. current is empty for a new node.
func (s Spec) withInterfaces(driver ironic.Driver, current ironic.Document, buildsRAID bool) Spec {
	s.Fields = maps.Clone(s.Fields)
	implied := ImpliedInterfaces(s.BMCInterfaces, s.Lifecycle, current.Text("raid_interface"), buildsRAID)
	wanted := s.Lifecycle.Wanted()
	// Where drivers are not listed, an interface is asked for only if the node cannot do without it.
	needed := map[string]bool{"power": true, "management": true, "raid": wanted.RAID != nil, "bios": len(wanted.BIOS) > 0, "firmware": len(wanted.Firmware) > 0}
	for kind, implementation := range implied {
		field := kind + "_interface"
		usable := driver.Offers(kind, implementation) || (!driver.IsListed() && (needed[kind] || current.Text(field) == implementation))
		if s.Fields[field] == nil && (kind == "boot" || usable) {
			s.Fields[field] = implementation
		}
	}
	return s
}

// ImpliedInterfaces returns, by kind, the interfaces that the BMC's address and software RAID call for.
func ImpliedInterfaces(ofBMC map[string]string, lifecycle plan.Lifecycle, currentRAID string, buildsRAID bool) map[string]string {
	implied := map[string]string{}
	maps.Copy(implied, ofBMC)
	if raid := lifecycle.RAID.Interface(currentRAID, buildsRAID); raid != "" {
		implied["raid"] = raid
	}
	return implied
}

// digest tells a second try at this node from another node of the same name.
// It leaves out secrets, so that correcting a password changes nothing.
func (s Spec) digest() string {
	return marker.Fingerprint("node", bootimage.WithPlainCacheURLs(s.digestInput()))
}

// hasDigest also knows the digests of earlier releases, in which the scheme of the agent's URLs counted.
func (s Spec) hasDigest(digest string) bool {
	return slices.ContainsFunc(bootimage.CacheSpellings(s.digestInput()), func(input string) bool { return marker.Fingerprint("node", input) == digest })
}

func (s Spec) digestInput() string {
	visible := maps.Clone(s.DriverInfo)
	maps.DeleteFunc(visible, func(key string, _ any) bool { return ironic.IsSecretKey(key) })
	return ironic.Text([]any{s.Fields, visible, s.Properties, s.Capabilities, s.Extra, s.macs()})
}

// Machine identifies the host that the spec describes.
func (s Spec) Machine() hardware.Machine {
	return hardware.Machine{BMC: hardware.LocateBMC(s.DriverInfo.Text), MACs: s.macs()}
}

// Resumes reports whether a node is an earlier try at this spec: made from the
// same settings, or unfinished and since corrected.
func (s Spec) Resumes(node *ironic.Node) (bool, error) {
	mark, err := marker.OfNode(node)
	if mark == nil {
		return false, err
	}
	earlier := hardware.Machine{BMC: hardware.LocateBMC(node.DriverInfo().Text), MACs: mark.Owned.Ports}
	sameHost := s.Machine().Shared(earlier) != "" || node.State == ironic.Enroll || len(earlier.MACs)+len(s.Ports) == 0
	return s.hasDigest(mark.Digest) || (!mark.Done && sameHost), nil
}

// raidPlan fits the RAID configuration to the node's RAID interface.
func (s Spec) raidPlan(driver ironic.Driver, current ironic.Document) (hardware.RAIDPlan, error) {
	raid, err := s.Lifecycle.RAID.Build(cmp.Or(s.Fields.Text("raid_interface"), current.Text("raid_interface"), driver.Default("raid")))
	if s.Properties["root_device"] != nil {
		raid = raid.WithoutRootVolume()
	}
	if err != nil {
		err = fmt.Errorf("raid_config cannot be built: %w", err)
	}
	return raid, err
}

// ChangedSecrets lists the keys of driver_info whose value differs from an
// earlier spec. Ironic masks secrets, so only this tells that one must be sent.
func (s Spec) ChangedSecrets(earlier Spec) []string {
	var changed []string
	for key := range s.DriverInfo {
		if s.DriverInfo.Text(key) != earlier.DriverInfo.Text(key) {
			changed = append(changed, key)
		}
	}
	return changed
}

// RestorePortDefaults asks for Ironic's default on each port where an earlier
// spec set pxe_enabled and this one does not.
func (s Spec) RestorePortDefaults(earlier Spec) {
	enabled := true
	for i, port := range s.Ports {
		wasSet := func(before PortSpec) bool { return before.MAC == port.MAC && before.PXEEnabled != nil }
		if port.PXEEnabled == nil && slices.ContainsFunc(earlier.Ports, wasSet) {
			s.Ports[i].PXEEnabled = &enabled
		}
	}
}

func (s Spec) ownership() marker.Ownership {
	return marker.Ownership{
		Fields:       slices.Sorted(maps.Keys(s.Fields)),
		DriverInfo:   slices.Sorted(maps.Keys(s.DriverInfo)),
		Properties:   slices.Sorted(maps.Keys(s.Properties)),
		Capabilities: slices.Sorted(maps.Keys(s.Capabilities)),
		Extra:        slices.Sorted(maps.Keys(s.Extra)),
		Ports:        s.macs(),
		Traits:       slices.Sorted(slices.Values(s.Traits)),
		Maintenance:  s.wantsMaintenance(),
	}
}

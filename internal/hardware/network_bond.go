package hardware

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

type bondInput struct {
	linkInput
	Interfaces []string    `json:"interfaces"`
	Mode       string      `json:"mode"`
	MIIMon     json.Number `json:"miimon"`
	HashPolicy string      `json:"xmit_hash_policy"`
	LACPRate   string      `json:"lacp_rate"`
	Primary    string      `json:"primary"`
}

// defaultMIIMon turns link monitoring on. Without it, Linux never notices that a member of the bond has failed.
const defaultMIIMon = "100"

var (
	bondModes    = []string{"active-backup", "802.3ad", "balance-rr", "balance-xor", "broadcast", "balance-tlb", "balance-alb"}
	hashPolicies = []string{"layer2", "layer2+3", "layer3+4", "encap2+3", "encap3+4"}
)

func (d *networkData) addBonds(input networkInput) error {
	bonded := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(input.Bonds)) {
		bond := input.Bonds[name]
		link := networkLink{ID: name, Type: "bond", BondMode: cmp.Or(strings.ToLower(usertext.Trim(bond.Mode)), bondModes[0])}
		if !slices.Contains(bondModes, link.BondMode) || len(bond.Interfaces) == 0 {
			return fmt.Errorf("bonds.%s: it needs interfaces, and a mode that is one of: %s", name, strings.Join(bondModes, ", "))
		}
		for _, id := range bond.Interfaces {
			member := d.link(id)
			if member.Type != "phy" || bonded[member.ID] || slices.ContainsFunc(d.Networks, func(n network) bool { return n.Link == member.ID }) {
				return fmt.Errorf("bonds.%s: %q must be a key of interfaces that has no address and is in no other bond", name, id)
			}
			bonded[member.ID], link.BondLinks, link.MAC = true, append(link.BondLinks, member.ID), cmp.Or(link.MAC, member.MAC)
		}
		err := d.setBondOptions(&link, bond)
		if err = cmp.Or(err, d.add(link, bond.linkInput)); err != nil {
			return fmt.Errorf("bonds.%s: %w", name, err)
		}
	}
	return nil
}

func (d *networkData) setBondOptions(link *networkLink, bond bondInput) (err error) {
	if link.BondMIIMon, err = numberBetween("miimon", cmp.Or(bond.MIIMon, defaultMIIMon), 1, 60000); err != nil {
		return err
	}
	link.BondHashPolicy, link.BondLACPRate = strings.ToLower(usertext.Trim(bond.HashPolicy)), strings.ToLower(usertext.Trim(bond.LACPRate))
	primary := d.link(bond.Primary)
	link.BondPrimary = primary.Name
	switch {
	case link.BondHashPolicy != "" && !slices.Contains(hashPolicies, link.BondHashPolicy):
		return errors.New("its xmit_hash_policy must be one of: " + strings.Join(hashPolicies, ", "))
	case link.BondLACPRate != "" && link.BondLACPRate != "slow" && link.BondLACPRate != "fast":
		return errors.New("its lacp_rate must be slow or fast")
	case usertext.Trim(bond.Primary) != "" && (primary.Name == "" || !slices.Contains(link.BondLinks, primary.ID)):
		return errors.New("its primary must be the key of one of its interfaces, and that interface needs a name")
	}
	return cmp.Or(
		link.onlyInModes("xmit_hash_policy", link.BondHashPolicy, "802.3ad", "balance-xor", "balance-tlb", "balance-alb"),
		link.onlyInModes("lacp_rate", link.BondLACPRate, "802.3ad"),
		link.onlyInModes("primary", link.BondPrimary, "active-backup", "balance-tlb", "balance-alb"),
	)
}

// onlyInModes refuses an option that Linux does not use in the bond's mode, which mostly means that the mode was forgotten.
func (l networkLink) onlyInModes(option, value string, modes ...string) error {
	if value == "" || slices.Contains(modes, l.BondMode) {
		return nil
	}
	return fmt.Errorf("%s has no effect in the mode %s; remove it, or set mode to %s", option, l.BondMode, strings.Join(modes, " or "))
}

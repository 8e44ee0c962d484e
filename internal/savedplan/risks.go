package savedplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Risk is what one resource or action may do to one host.
type Risk struct {
	// Host is a name, or else a UUID, or else a phrase in brackets that says why the plan shows neither.
	Host    string
	Address string
	// Effects are phrases such as "may be rebuilt". They hold no text of the plan.
	Effects []string
}

const (
	mayGoDown     = "may go down"
	mayBeWritten  = "may have its disks written"
	mayBeServiced = "may be serviced"
)

// effects has the phrase for each value of disk_action, downtime and a power target, and for each action's type.
var effects = map[string]string{
	"clean":           "may be cleaned",
	"deploy":          "may be deployed",
	"rebuild":         "may be rebuilt",
	"reimage":         "may be reimaged",
	"service":         mayBeServiced,
	"reboot":          "may be rebooted",
	"rebooting":       "may be rebooted",
	"soft rebooting":  "may be rebooted",
	"power off":       "may be powered off",
	"soft power off":  "may be powered off",
	"ironic_clean":    "may be cleaned",
	"ironic_inspect":  "may be rebooted for inspection",
	"ironic_rescue":   "may be rebooted into rescue",
	"ironic_service":  mayBeServiced,
	"ironic_unrescue": "may be rebooted out of rescue",
}

// Risks lists the hosts that the plan may take down or write, in the plan's order.
// A value that is unknown, or that this release does not know, counts as a risk.
func (p Plan) Risks() []Risk {
	names := hostNames{}
	names.learn(p.document.PriorState.Values.Root)
	changes, invocations := slices.Clone(p.document.Changes), slices.Clone(p.document.Invocations)
	for _, deferred := range p.document.DeferredChanges {
		changes = append(changes, deferred.Change)
	}
	for _, deferred := range p.document.DeferredInvocations {
		invocations = append(invocations, deferred.Invocation)
	}

	var found riskList
	for _, resource := range changes {
		// An allocation does not count: its destroy fails while its host is deployed.
		if resource.Mode == "data" || (!resource.isNode() && !resource.isDeployment()) {
			continue
		}
		change := resource.Change
		before := object{values: change.Before, sensitive: change.BeforeSensitive}
		after := object{change.After, change.AfterUnknown, change.AfterSensitive}
		for _, action := range change.Actions {
			switch action {
			case "no-op", "read", "forget":
			case "delete":
				found.add(names.of(resource.block, before), resource.Address, destroyEffects(resource.block, before))
			case "create":
				found.add(names.of(resource.block, after), resource.Address, changeEffects(object{}, after))
			default:
				found.add(names.of(resource.block, after), resource.Address, changeEffects(before, after))
			}
		}
	}
	for _, action := range invocations {
		if config := (object{action.Values, action.Unknown, action.Sensitive}); action.isOurs() {
			found.add(names.of(action.block, config), action.Address, actionEffects(action.Type, config))
		}
	}
	return found
}

type riskList []Risk

// add puts the two halves of a replacement on one line, if they concern one host.
func (l *riskList) add(host, address string, phrases []string) {
	for _, phrase := range phrases {
		if n := len(*l); n == 0 || (*l)[n-1].Host != host || (*l)[n-1].Address != address {
			*l = append(*l, Risk{Host: host, Address: address})
		}
		if last := &(*l)[len(*l)-1]; !slices.Contains(last.Effects, phrase) {
			last.Effects = append(last.Effects, phrase)
		}
	}
}

func destroyEffects(resource block, before object) []string {
	switch {
	case before.keyword("on_destroy") == "forget":
		return nil
	case resource.isNode():
		// A node's destroy undeploys a deployment that an interrupted apply began.
		return []string{"may be undeployed and removed from Ironic"}
	default:
		return []string{"may be undeployed"}
	}
}

// changeEffects serves nodes and deployments alike, since an attribute that one of them lacks reads as null.
func changeEffects(before, after object) (phrases []string) {
	diskAction := after.keyword("disk_action")
	if diskAction != "none" {
		phrases = append(phrases, cmp.Or(effects[diskAction], mayBeWritten))
	}
	if downtime := after.keyword("downtime"); after.mayBeSet("downtime") && downtime != "none" {
		phrases = append(phrases, cmp.Or(effects[downtime], mayGoDown))
	}
	// A power target is sent only when it changes.
	const power = "target_power_state"
	if target := after.keyword(power); after.isUnknown(power) || (target != "" && target != before.keyword(power)) {
		phrases = append(phrases, powerEffects(target)...)
	}
	// A host that does not run gets its settings by a cleaning, which disk_action shows.
	if diskAction == "none" && mayService(before, after) {
		phrases = append(phrases, mayBeServiced)
	}
	if mayLoseVIF(before, after) {
		phrases = append(phrases, "may lose a network")
	}
	return phrases
}

func mayService(before, after object) bool {
	const enabled = "service_when_deployed"
	// Settings that were waiting for an undeploy are applied once servicing is turned on.
	pending := func(name string) bool {
		return after.mayBeSet(name) && (after.mayDiffer(before, name) || !before.mayBeTrue(enabled))
	}
	drifted := after.mayBeSet("bios_settings") && member(before.values, "bios_drift") != nil
	return after.mayBeTrue(enabled) && (pending("bios_settings") || pending("firmware") || drifted)
}

func mayLoseVIF(before, after object) bool {
	normal := func(vif any) string {
		id, _ := vif.(string)
		return strings.ToLower(usertext.Trim(id))
	}
	kept := map[string]bool{}
	for _, vif := range after.list("vifs") {
		kept[normal(vif)] = true
	}
	return slices.ContainsFunc(before.list("vifs"), func(vif any) bool { return !kept[normal(vif)] })
}

func actionEffects(actionType string, config object) []string {
	if actionType == "ironic_power" {
		return powerEffects(config.keyword("target"))
	}
	return []string{cmp.Or(effects[actionType], mayGoDown)}
}

func powerEffects(target string) []string {
	if target == "power on" {
		return nil
	}
	return []string{cmp.Or(effects[target], mayGoDown)}
}

package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// This file compares BIOS settings with the BMC's list of them. No message repeats a value that the user wrote, since
// that may be a password under a misspelt name.

// BIOSList is what Ironic last read from a BMC. It is empty if Ironic has read nothing, or does not show it.
type BIOSList []ironic.BIOSSetting

func (l BIOSList) find(name string) (ironic.BIOSSetting, bool) {
	if at := slices.IndexFunc(l, func(setting ironic.BIOSSetting) bool { return setting.Name == name }); at >= 0 {
		return l[at], true
	}
	return ironic.BIOSSetting{}, false
}

// isWhole tells a real BIOS, which has hundreds of settings or a registry, from an emulator, which lists a few and takes any.
func (l BIOSList) isWhole() bool {
	const fewest = 20
	return len(l) >= fewest || slices.ContainsFunc(l, func(setting ironic.BIOSSetting) bool { return setting.Type != "" })
}

// hasValue allows for Ironic's database, which may store a boolean as 1 or 0.
func hasValue(setting ironic.BIOSSetting, wanted any) bool {
	return strings.EqualFold(fmt.Sprint(wanted), setting.Value) || (wanted == true && setting.Value == "1") || (wanted == false && setting.Value == "0")
}

// Compare returns the settings that the list shows as they are wanted, and its values for those that it shows otherwise.
func (l BIOSList) Compare(steps []hardware.Step) (same []string, other map[string]string) {
	wanted, other := hardware.BIOSValues(steps), map[string]string{}
	for _, setting := range l {
		switch value, set := wanted[setting.Name]; {
		case !set || setting.IsSecret():
		case hasValue(setting, value):
			same = append(same, setting.Name)
		default:
			other[setting.Name] = setting.Value
		}
	}
	slices.Sort(same)
	return same, other
}

// Mistakes describes each setting that the BMC would not take. If the list may be out of date, only near misses count.
func (l BIOSList) Mistakes(steps []hardware.Step, mayBeOutdated bool) (mistakes []string) {
	wanted := hardware.BIOSValues(steps)
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		setting, isListed := l.find(name)
		if isListed {
			if mistake := valueMistake(setting, wanted[name], mayBeOutdated); mistake != "" {
				mistakes = append(mistakes, name+" "+mistake)
			}
			continue
		}
		// Many BMCs take a password that they do not list.
		meant, isSure := l.nearest(name, wanted), l.isWhole() && !mayBeOutdated && !ironic.IsSecretSetting(name)
		if isSure || (meant != "" && (strings.EqualFold(meant, name) || !ironic.IsSecretSetting(name))) {
			mistakes = append(mistakes, unlisted(name, meant))
		}
	}
	return mistakes
}

func unlisted(name, meant string) string {
	if meant != "" {
		return fmt.Sprintf("%.80q is not a setting of this BIOS; did you mean %q?", name, meant)
	}
	return fmt.Sprintf("%.80q is not a setting of this BIOS", name)
}

// nearest returns the listed name that is at most two typing mistakes away and is not set as well, or "".
func (l BIOSList) nearest(name string, wanted map[string]any) (meant string) {
	digits := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, text)
	}
	best := min(2, len(name)/4) + 1
	for _, setting := range l {
		// Slot2 is no misspelling of Slot1.
		if wanted[setting.Name] != nil || digits(name) != digits(setting.Name) || len(name) > len(setting.Name)+best {
			continue
		}
		if distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(setting.Name), nil); distance < best {
			best, meant = distance, setting.Name
		}
	}
	return meant
}

// valueMistake completes a sentence that starts with the setting's name, or is "". Ironic fails the step unless the BMC gives
// a value back with the same type and letter case.
func valueMistake(setting ironic.BIOSSetting, value any, mayBeOutdated bool) string {
	text, isText := value.(string)
	number, _ := value.(json.Number)
	whole, notWhole := number.Int64()
	_, isFlag := value.(bool)
	choices := setting.AllowableValues
	near := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, strings.TrimSpace(fmt.Sprint(value))) })
	switch kind := strings.ToLower(setting.Type); {
	case kind == "integer" && notWhole != nil:
		return "takes a whole number, without quotes"
	case kind == "boolean" && !isFlag:
		return "takes true or false, without quotes"
	case isText && (text == setting.Value || slices.Contains(choices, text)):
	case kind == "enumeration" && near >= 0:
		return fmt.Sprintf("takes its value exactly as the BMC spells it: write %q", choices[near])
	case (kind == "enumeration" || kind == "string") && !isText && len(choices) == 0:
		return "takes text, in quotes"
	case mayBeOutdated:
	case kind == "enumeration" && len(choices) > 0:
		return "takes one of " + `"` + strings.Join(choices, `", "`) + `"`
	case kind == "integer" && isOutside(whole, setting.LowerBound, setting.UpperBound):
		return fmt.Sprintf("takes a number from %d to %d", *setting.LowerBound, *setting.UpperBound)
	case kind == "string" && setting.MaxLength != nil && *setting.MaxLength > 0 && utf8.RuneCountInString(text) > *setting.MaxLength:
		return fmt.Sprintf("takes at most %d characters", *setting.MaxLength)
	}
	return ""
}

// isOutside ignores equal bounds, which some BMCs give for a setting that has none.
func isOutside(number int64, lower, upper *int64) bool {
	return lower != nil && upper != nil && *lower < *upper && (number < *lower || number > *upper)
}

// ReadOnly names the settings that would change, and that the list calls read-only. That proves nothing, because another
// setting can unlock one, and Ironic reads the flag again only when the value changes.
func (l BIOSList) ReadOnly(steps []hardware.Step) (names []string) {
	_, other := l.Compare(steps)
	for _, setting := range l {
		if _, changes := other[setting.Name]; changes && setting.ReadOnly != nil && *setting.ReadOnly {
			names = append(names, setting.Name)
		}
	}
	return names
}

// Unlisted describes each applied setting that the BMC does not have, apart from passwords.
func (l BIOSList) Unlisted(steps []hardware.Step) (missed []string) {
	wanted := hardware.BIOSValues(steps)
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if _, isListed := l.find(name); !isListed && len(l) > 0 && !ironic.IsSecretSetting(name) {
			missed = append(missed, unlisted(name, l.nearest(name, wanted)))
		}
	}
	return missed
}

// NotTaken describes each setting that the host lacks after it was applied. A BMC shows no value for one that is only written.
func (l BIOSList) NotTaken(steps []hardware.Step) []string {
	missed := l.Unlisted(steps)
	_, other := l.Compare(steps)
	for _, name := range slices.Sorted(maps.Keys(other)) {
		if other[name] != "" {
			missed = append(missed, fmt.Sprintf("%s is still %q", name, other[name]))
		}
	}
	return missed
}

// WarnOfUnlisted is for settings that count as applied, from a release or a cut run that did not read them back.
func (l BIOSList) WarnOfUnlisted(host string, steps []hardware.Step) (notices Notices) {
	if missed := l.Unlisted(steps); len(missed) > 0 {
		notices.Warn("Host "+host+" lacks some of its bios_settings", "%s\n\nA correction is applied like any other change of bios_settings.", Bullets(missed))
	}
	return notices
}

// Bullets puts each item on a line of its own.
func Bullets(items []string) string { return "- " + strings.Join(items, "\n- ") }

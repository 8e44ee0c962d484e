package hardware

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Disk is what an inspection found of a disk, by the names of root device hints.
type Disk map[string]string

// CheckRootDisk fails only if the hints are sure to match none of the disks.
func CheckRootDisk(hints map[string]string, disks []Disk) error {
	if len(disks) == 0 || slices.ContainsFunc(disks, func(disk Disk) bool { return disk.mayMatch(hints) }) {
		return nil
	}
	var found strings.Builder
	for _, disk := range disks {
		found.WriteString("\n- " + describeHints(disk))
	}
	return fmt.Errorf("no disk matches the root device hints (%s). Its inspection found these, with sizes in GiB:\n%s\n\n"+
		"Correct the hints. If the disks have changed since, inspect the host again, or give the hints as root_device in instance_info, where they are not checked",
		describeHints(hints), &found)
}

func describeHints(hints map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(hints)) {
		if hints[name] != "" {
			parts = append(parts, name+" "+hints[name])
		}
	}
	return strings.Join(parts, ", ")
}

func (d Disk) mayMatch(hints map[string]string) bool {
	for name, expression := range hints {
		if !mayMatch(name, strings.ToLower(usertext.Trim(d[name])), strings.ToLower(usertext.Trim(expression))) {
			return false
		}
	}
	return true
}

var hintOperator = regexp.MustCompile(`^(<[a-z-]+>|s?[=!<>]=|s?[<>]|=)?\s*(.*)$`)

// mayMatch reports whether a disk's value may satisfy a hint. It says yes to any expression that it does not
// understand, and leaves the decision to the agent.
func mayMatch(name, value, expression string) bool {
	parts := hintOperator.FindStringSubmatch(expression)
	if parts == nil || parts[2] == "" {
		return true
	}
	switch operator, wanted := parts[1], parts[2]; {
	case operator == "<or>":
		return slices.ContainsFunc(strings.Split(wanted, "<or>"), func(choice string) bool { return mayMatch(name, value, usertext.Trim(choice)) })
	case name == "rotational":
		at := slices.Index(ironicBooleans, wanted)
		return at < 0 || value == strconv.FormatBool(at < len(ironicBooleans)/2)
	case name == "size":
		return sizeMayMatch(value, operator, wanted)
	case operator != "" && operator != "s==" && operator != "<in>":
		return true
	case name == "serial" || name == "wwn":
		// The agent accepts several forms of a serial number or WWN, and an inspection records only one of them.
		value = strings.TrimPrefix(value, "0x")
		return value == "" || strings.Contains(value, wanted) || strings.Contains(wanted, value)
	case operator == "<in>":
		return strings.Contains(value, wanted)
	default:
		return value == wanted
	}
}

// sizeMayMatch compares a size that was rounded down to whole GiB, so the disk may be almost 1 GiB larger.
func sizeMayMatch(value, operator, wanted string) bool {
	size, sizeErr := strconv.Atoi(value)
	limit, err := strconv.Atoi(wanted)
	switch {
	case sizeErr != nil || err != nil:
		return true
	case operator == "" || operator == "==":
		return size == limit
	case operator == ">=" || operator == "=" || operator == ">":
		return size >= limit
	case operator == "<=" || operator == "<":
		return size <= limit
	default:
		return true
	}
}

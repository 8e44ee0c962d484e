package hardware

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Disk is what an inspection found of a disk, by the names of root device hints. Its size is in bytes.
type Disk map[string]string

// CheckRootDisk fails if the agent would find none of the disks by the hints.
func CheckRootDisk(hints map[string]string, disks []Disk) error {
	if len(disks) == 0 || slices.ContainsFunc(disks, func(disk Disk) bool { return disk.Matches(hints) }) {
		return nil
	}
	return fmt.Errorf("no disk matches the root device hints (%s). %s\n\n"+
		"Correct the hints. If the disks have changed since, inspect the host again, or give the hints as root_device in instance_info, where they are not checked",
		describeHints(hints), describeDisks(disks))
}

func describeDisks(disks []Disk) string {
	var found strings.Builder
	for _, disk := range disks {
		shown := maps.Clone(disk)
		shown["size"] = strings.TrimSuffix(strconv.FormatFloat(disk.gibibytes(), 'f', 2, 64), ".00")
		found.WriteString("\n- " + describeHints(shown))
	}
	return "Its inspection found these, with sizes in GiB:\n" + found.String()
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

func (d Disk) gibibytes() float64 {
	bytes, _ := strconv.ParseFloat(d["size"], 64)
	return bytes / (1 << 30)
}

// Matches reports whether the agent would take the disk for the hints. It says yes to an expression that it does not
// understand, and leaves the decision to the agent.
func (d Disk) Matches(hints map[string]string) bool {
	for name, expression := range hints {
		if operator, wanted := splitHint(expression); len(wanted) > 0 && !d.satisfies(name, operator, wanted) {
			return false
		}
	}
	return true
}

var hintOperator = regexp.MustCompile(`^(?:<[a-z-]+>|s?[=!<>]=|s?[<>]|=)?`)

// splitHint returns an expression's operator, which may be empty, and its values in lower case.
func splitHint(expression string) (operator string, values []string) {
	expression = strings.ToLower(usertext.Trim(expression))
	operator = hintOperator.FindString(expression)
	values = []string{expression[len(operator):]}
	if operator == "<or>" {
		values = strings.Split(values[0], operator)
	}
	for i := range values {
		values[i] = usertext.Trim(values[i])
	}
	return operator, slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

func (d Disk) satisfies(name, operator string, wanted []string) bool {
	value := strings.ToLower(usertext.Trim(d[name]))
	switch {
	case name == "rotational":
		at := slices.Index(ironicBooleans, wanted[0])
		return at < 0 || value == strconv.FormatBool(at < len(ironicBooleans)/2)
	case name == "size":
		return sizeSatisfies(d.gibibytes(), operator, wanted[0])
	case name == "model" && value == "":
		return false // The agent has empty text for an unknown model, and skips the disk whatever the operator.
	case operator == "" || operator == "s==" || operator == "<or>":
		return slices.ContainsFunc(wanted, func(choice string) bool { return choice == value || d.isAlsoKnownAs(name, choice) })
	case operator == "<in>":
		// The agent's other serial numbers of the disk hold its model or its WWN.
		return strings.Contains(value, wanted[0]) || (name == "serial" && d.mayHaveInSerial(wanted[0]))
	case operator == "s!=":
		return value != wanted[0] || name == "serial" || name == "wwn"
	default:
		return true
	}
}

// isAlsoKnownAs covers the forms of a serial number or WWN that the agent accepts from udev, and that an inspection does not record.
func (d Disk) isAlsoKnownAs(name, wanted string) bool {
	const shortWWN = len("0x") + 16
	wwn, serial := strings.ToLower(cmp.Or(d["wwn_with_extension"], d["wwn"])), d.serialInUdev()
	digits, isSCSI := strings.CutPrefix(wwn, "0x")
	switch name {
	case "wwn":
		return wanted == wwn || (isSCSI && wanted == wwn[:min(len(wwn), shortWWN)])
	case "serial":
		// The long form has the model first, and may end in an NVMe namespace or a USB unit.
		_, rest, follows := strings.Cut(wanted, "_"+serial)
		return (serial != "" && (wanted == serial || (follows && unitSuffix.MatchString(rest)))) || (isSCSI && (wanted == digits || wanted == "3"+digits))
	default:
		return false
	}
}

var unitSuffix = regexp.MustCompile(`^(_\d+|-\d+:\d+)?$`)

func (d Disk) serialInUdev() string {
	return strings.Join(strings.Fields(strings.ToLower(d["serial"])), "_")
}

func (d Disk) mayHaveInSerial(part string) bool {
	long := strings.Join(strings.Fields(strings.ToLower(d["vendor"]+" "+d["model"]+" "+d["serial"])), "_")
	return strings.Contains(long, part) || strings.Contains(strings.Replace(strings.ToLower(d["wwn"]), "0x", "3", 1), part)
}

// sizeSatisfies compares the exact size, as the agent does. So few disks are equal to a whole number of GiB.
func sizeSatisfies(size float64, operator, wanted string) bool {
	limit, err := strconv.ParseFloat(wanted, 64)
	satisfied, known := map[string]bool{
		"": size == limit, "==": size == limit, "!=": size != limit, "=": size >= limit, ">=": size >= limit, ">": size > limit, "<=": size <= limit, "<": size < limit,
		// These compare the number with text, which is never equal.
		"<or>": false, "s==": false,
	}[operator]
	return satisfied || !known || err != nil
}

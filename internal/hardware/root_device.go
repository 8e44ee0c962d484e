package hardware

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

var (
	ironicHints = []string{
		"by_path", "hctl", "model", "name", "rotational", "serial", "size",
		"vendor", "wwn", "wwn_vendor_extension", "wwn_with_extension",
	}
	// ironicBooleans are the spellings that oslo.utils takes in strict mode.
	ironicBooleans = []string{"true", "t", "on", "yes", "y", "1", "false", "f", "off", "no", "n", "0"}

	sizeExpression = regexp.MustCompile(`^((s?([=!<>]=|[<>])|=|<in>)?\s*0*[1-9]\d*|(<or>\s*0*[1-9]\d*\s*)+)$`)
)

// CheckRootDevice checks hints in Ironic's own form, which Ironic itself reads
// only when it deploys. An empty value is unset. Any error is a *HintError.
func CheckRootDevice(hints map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(hints)) {
		value := usertext.Trim(hints[name])
		switch {
		case value == "":
		case !slices.Contains(ironicHints, name):
			return &HintError{name, "Ironic has no such hint; use one of " + strings.Join(ironicHints, ", ")}
		case name == "size" && !sizeExpression.MatchString(value):
			return &HintError{name, fmt.Sprintf(`%q is not a positive whole number of GiB, or a comparison such as ">= 120"`, value)}
		case name == "rotational" && !slices.Contains(ironicBooleans, strings.ToLower(value)):
			return &HintError{name, fmt.Sprintf("%q is neither true nor false", value)}
		}
	}
	return nil
}

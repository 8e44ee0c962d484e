package ironic

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

var (
	namePattern  = regexp.MustCompile(`^[A-Za-z0-9._~-]{1,255}$`)
	traitPattern = regexp.MustCompile(`^[A-Z0-9_]{1,255}$`)
	traitFamily  = regexp.MustCompile(`^(CUSTOM|COMPUTE|HW|MISC|OWNER|STORAGE)_.`)
	groupPattern = regexp.MustCompile(`^[a-z0-9_.-]{1,255}$`)
	// routeWords are the fixed words that follow /nodes/ in Ironic's URLs. A node with such a name could not be
	// reached.
	routeWords = []string{"detail", "validate", "states", "maintenance", "management", "ports", "portgroups", "traits", "vifs", "bios", "volume", "history", "inventory", "allocation", "vendor_passthru"}
)

// ParseName checks the name of a node, port group or allocation.
func ParseName(text string) (string, error) {
	switch name := usertext.Trim(text); {
	case !namePattern.MatchString(name) || strings.Trim(name, ".") == "":
		return "", fmt.Errorf("%.300q is not 1 to 255 letters, digits and . _ ~ -", name)
	case uuid.Validate(name) == nil:
		return "", fmt.Errorf("%q looks like a UUID, which Ironic forbids", name)
	case slices.Contains(routeWords, name):
		return "", fmt.Errorf("%q is a word that Ironic uses in its URLs", name)
	default:
		return name, nil
	}
}

// ParseTrait returns a trait in Ironic's upper case.
func ParseTrait(text string) (string, error) {
	trait := strings.ToUpper(usertext.Trim(text))
	if !traitPattern.MatchString(trait) {
		return "", fmt.Errorf("%.300q is not 1 to 255 letters, digits and _, as in CUSTOM_MASTER", text)
	}
	return trait, nil
}

// ParseStepListName is ParseTrait for the name of a runbook or a deploy template. Ironic takes a custom or a standard trait.
func ParseStepListName(text string) (string, error) {
	name, err := ParseTrait(text)
	if err == nil && !traitFamily.MatchString(name) {
		return "", fmt.Errorf("%q is not a trait; begin it with CUSTOM_", name)
	}
	return name, err
}

// ParseConductorGroup returns a conductor group in Ironic's lower case.
func ParseConductorGroup(text string) (string, error) {
	group := strings.ToLower(usertext.Trim(text))
	if !groupPattern.MatchString(group) {
		return "", fmt.Errorf("%.300q is not 1 to 255 letters, digits and . _ -", text)
	}
	return group, nil
}

// ParseID returns a UUID in Ironic's form, or else a name.
func ParseID(text string) (string, error) {
	if id, err := uuid.Parse(usertext.Trim(text)); err == nil {
		return id.String(), nil
	}
	return ParseName(text)
}

package hardware

import (
	"fmt"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// BootMode is a host's firmware mode, as an install-config and a BareMetalHost spell it.
type BootMode string

// The boot modes.
const (
	UEFI           BootMode = "UEFI"
	UEFISecureBoot BootMode = "UEFISecureBoot"
	Legacy         BootMode = "legacy"
)

var withoutSeparators = strings.NewReplacer("-", "", "_", "", " ", "", "+", "")

// ParseBootMode ignores letter case and separators.
func ParseBootMode(text string) (BootMode, error) {
	switch withoutSeparators.Replace(strings.ToLower(usertext.Trim(text))) {
	case "uefi", "efi":
		return UEFI, nil
	case "uefisecureboot", "uefisecure", "secureboot":
		return UEFISecureBoot, nil
	case "legacy", "bios", "legacybios":
		return Legacy, nil
	default:
		return "", fmt.Errorf("unknown boot mode %.80q: use UEFI, UEFISecureBoot or legacy", text)
	}
}

// BootModeCapabilities returns the node capabilities for a boot mode.
func BootModeCapabilities(text string) (map[string]string, error) {
	mode, err := ParseBootMode(text)
	return map[BootMode]map[string]string{
		UEFI:           {"boot_mode": "uefi"},
		UEFISecureBoot: {"boot_mode": "uefi", "secure_boot": "true"},
		Legacy:         {"boot_mode": "bios"},
	}[mode], err
}

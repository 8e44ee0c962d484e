package hardware

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var withoutSeparators = strings.NewReplacer("-", "", "_", "", " ", "", "+", "")

// BootModeCapabilities returns the node capabilities for UEFI, UEFISecureBoot
// or legacy. Letter case and separators do not matter.
func BootModeCapabilities(mode string) (map[string]string, error) {
	switch withoutSeparators.Replace(strings.ToLower(trim(mode))) {
	case "uefi", "efi":
		return map[string]string{"boot_mode": "uefi"}, nil
	case "uefisecureboot", "uefisecure", "secureboot":
		return map[string]string{"boot_mode": "uefi", "secure_boot": "true"}, nil
	case "legacy", "bios", "legacybios":
		return map[string]string{"boot_mode": "bios"}, nil
	default:
		return nil, fmt.Errorf("unknown boot mode %q: use UEFI, UEFISecureBoot or legacy", mode)
	}
}

// ParseCapabilities reads capabilities written as key:value,key:value.
func ParseCapabilities(text string) (map[string]string, error) {
	capabilities := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		if pair = trim(pair); pair == "" {
			continue
		}
		key, value, _ := strings.Cut(pair, ":")
		key, value = trim(key), trim(value)
		if key == "" || value == "" {
			return nil, fmt.Errorf("capability %q is not key:value, such as boot_mode:uefi", pair)
		}
		if earlier, repeated := capabilities[key]; repeated && earlier != value {
			return nil, fmt.Errorf("capability %q is both %q and %q", key, earlier, value)
		}
		capabilities[key] = value
	}
	return capabilities, nil
}

// FormatCapabilities writes capabilities as key:value,key:value, sorted by key.
func FormatCapabilities(capabilities map[string]string) string {
	pairs := make([]string, 0, len(capabilities))
	for _, key := range slices.Sorted(maps.Keys(capabilities)) {
		pairs = append(pairs, key+":"+capabilities[key])
	}
	return strings.Join(pairs, ",")
}

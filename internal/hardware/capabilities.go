package hardware

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// ParseCapabilities reads capabilities written as key:value,key:value.
func ParseCapabilities(text string) (map[string]string, error) {
	capabilities := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		if pair = usertext.Trim(pair); pair == "" {
			continue
		}
		key, value, _ := strings.Cut(pair, ":")
		key, value = usertext.Trim(key), usertext.Trim(value)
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

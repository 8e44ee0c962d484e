package ironic

import (
	"maps"
	"regexp"
	"slices"
)

var (
	// maskedKey matches the keys whose values Ironic masks in the arguments of a
	// stored step. The list is from mask_dict_password in oslo.utils.
	maskedKey = regexp.MustCompile(`(?i)pass(word|phrase)|admin_?pass|new_pass|sys_pswd|secret|token|(private|encrypted)_key|sslkey|configdrive`)

	// A BIOS also has settings about its passwords, such as PasswordStatus and
	// MinimumPasswordLength, and switches such as PowerOnPassword. These hold no secret.
	aboutASecret = regexp.MustCompile(`(?i)status|prompt|policy|length|complex|count$|attempt|period|interval|cycle|expir|timeout`)
	switchValue  = regexp.MustCompile(`(?i)^(|enabled?|disabled?|on|off|yes|no|true|false|locked|unlocked|none)$`)
)

// UnmaskedSecret returns the name of a secret among a step's arguments that Ironic
// would show to every reader of a runbook or a deploy template, or "" if there is none.
// Ironic masks a value by its key, and does not look inside lists, where BIOS settings are.
func UnmaskedSecret(args Document) string { return unmaskedSecretIn(asDecodedJSON(args), false) }

func unmaskedSecretIn(value any, inList bool) string {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			if name := unmaskedSecretIn(element, true); name != "" {
				return name
			}
		}
	case map[string]any:
		if name, _ := value["name"].(string); isSecretValue(name, value["value"]) {
			return name
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			_, isObject := value[key].(map[string]any)
			if !inList && !isObject && maskedKey.MatchString(key) {
				continue
			}
			if !isObject && isSecretValue(key, value[key]) {
				return key
			}
			if name := unmaskedSecretIn(value[key], inList); name != "" {
				return name
			}
		}
	}
	return ""
}

func isSecretValue(name string, value any) bool {
	return (IsSecretSetting(name) || IsSecretKey(name)) && !aboutASecret.MatchString(name) && value != nil && !switchValue.MatchString(Text(value))
}

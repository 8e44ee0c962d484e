package ironic

import (
	"regexp"
	"slices"
	"strings"
)

// Mask is what Ironic shows in place of a secret.
const Mask = "******"

var secretKey = regexp.MustCompile(`(?i)pass(word|phrase)|admin_?pass|secret|token|private_key|sslkey|configdrive|_(auth|priv|kg)_key|snmp_community`)

// IsSecretKey reports whether the value under a key of driver_info or
// instance_info is to be kept out of messages and digests.
func IsSecretKey(key string) bool { return secretKey.MatchString(key) }

const (
	secretWord = `(?:pass(?:w|phrase)|pwd|secret)` //nolint:gosec // A pattern for names.
	// secretName and pythonValue are in the notation in which Ironic quotes a step.
	secretName  = `'[^']*` + secretWord + `[^']*'`
	pythonValue = `(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\d+)`
)

var (
	secretSetting = regexp.MustCompile(`(?i)` + secretWord)
	secretAfter   = regexp.MustCompile(`(?i)('name': ` + secretName + `, 'value': |[{ ]` + secretName + `: )` + pythonValue)
	secretBefore  = regexp.MustCompile(`(?i)('value': )` + pythonValue + `(, 'name': ` + secretName + `)`)
)

// IsSecretSetting reports whether a BIOS setting holds a secret, as "SetupPassword" and "AdminPwd" do.
func IsSecretSetting(name string) bool { return secretSetting.MatchString(name) }

// maskQuotedSecrets masks the secrets in Ironic's description of a failed step. It finds them by their names,
// because the step may be from another run, whose values we do not know.
func maskQuotedSecrets(message string) string {
	if !secretSetting.MatchString(message) {
		return message
	}
	message = secretAfter.ReplaceAllString(message, "${1}'"+Mask+"'")
	return secretBefore.ReplaceAllString(message, "${1}'"+Mask+"'${2}")
}

// secretsIn collects the values of a request body that an error must not echo.
func secretsIn(value any, secret bool) []string {
	var found []string
	switch value := value.(type) {
	case string:
		if secret && value != "" {
			found = append(found, value)
		}
	case []any:
		for _, element := range value {
			found = append(found, secretsIn(element, secret)...)
		}
	case map[string]any:
		// Patch operations and BIOS settings name their value in a member beside it.
		named := IsSecretKey(Text(value["path"])) || IsSecretSetting(Text(value["name"]))
		for key, member := range value {
			if key != "hostname" { // In a config drive that is the node's name, which errors must still show.
				found = append(found, secretsIn(member, secret || IsSecretKey(key) || (named && key == "value"))...)
			}
		}
	}
	return found
}

// Scrub removes a request's secrets from what Ironic says about it.
func Scrub(message string, body any) string {
	secrets := secretsIn(asDecodedJSON(body), false)
	if len(secrets) == 0 {
		return message
	}
	// Schema errors quote the input in Python's notation, which escapes it
	// beyond recognition.
	if before, _, quotes := strings.Cut(message, "{'"); quotes {
		message = before + "(the rest quotes the request and is withheld)"
	}
	return maskSecrets(message, secrets)
}

func maskSecrets(message string, secrets []string) string {
	// One secret may be part of a longer one.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		message = maskEchoes(message, secret)
	}
	return message
}

// unmistakableLength is the length from which a secret cannot be confused with an ordinary word in Ironic's
// message.
const unmistakableLength = 16

// maskEchoes masks a short secret where it is a whole word. It masks a long
// one wherever it begins, however much of it the message goes on to quote.
func maskEchoes(message, secret string) string {
	if len(secret) < unmistakableLength {
		whole := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(secret, "")) + `($|\W)`)
		return whole.ReplaceAllString(message, "${1}"+Mask+"${2}")
	}
	var masked strings.Builder
	for {
		before, after, found := strings.Cut(message, secret[:unmistakableLength])
		if masked.WriteString(before); !found {
			return masked.String()
		}
		masked.WriteString(Mask)
		rest, same := secret[unmistakableLength:], 0
		for same < min(len(after), len(rest)) && after[same] == rest[same] {
			same++
		}
		message = after[same:]
	}
}

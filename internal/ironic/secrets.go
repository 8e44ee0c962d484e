package ironic

import (
	"regexp"
	"strings"
)

// Mask is what Ironic shows in place of a secret.
const Mask = "******"

var secretKey = regexp.MustCompile(`(?i)pass(word|phrase)|admin_?pass|secret|token|private_key|sslkey|configdrive|_(auth|priv|kg)_key|snmp_community`)

// IsSecretKey reports whether the value under a key of driver_info or
// instance_info is to be kept out of messages and digests.
func IsSecretKey(key string) bool { return secretKey.MatchString(key) }

// secretsIn collects the values of a request body that an error must not echo.
func secretsIn(value any, secret bool) []string {
	var found []string
	switch value := value.(type) {
	case string:
		if secret && value != "" {
			found = append(found, value)
		}
	case Document:
		return secretsIn(map[string]any(value), secret)
	case map[string]any:
		for key, member := range value {
			found = append(found, secretsIn(member, secret || IsSecretKey(key))...)
		}
	case Patch:
		for _, operation := range value {
			found = append(found, secretsIn(operation.Value, IsSecretKey(operation.Path))...)
		}
	}
	return found
}

// scrub removes a request's secrets from Ironic's answer to it.
func scrub(message string, body any) string {
	secrets := secretsIn(body, false)
	if len(secrets) == 0 {
		return message
	}
	// Schema errors quote the input in Python's notation, which escapes it
	// beyond recognition.
	if before, _, quotes := strings.Cut(message, "{'"); quotes {
		message = before + "(the rest quotes the request and is withheld)"
	}
	for _, secret := range secrets {
		whole := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(secret[:min(len(secret), 256)], "")) + `($|\W)`)
		message = whole.ReplaceAllString(message, "${1}"+Mask+"${2}")
	}
	return message
}

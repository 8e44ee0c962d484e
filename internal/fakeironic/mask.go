package fakeironic

import "regexp"

const (
	mask        = "******"
	secretWords = `admin_?pass|new_pass|password|passphrase|secret|token|private_key|sslkey|encrypted_key|configdrive`
)

var (
	secretKey    = regexp.MustCompile(`(?i)` + secretWords)
	secretInText = regexp.MustCompile(`(?i)((?:` + secretWords + `)[0-9]*\s*=\s*["']?)[^\s"']+`)
)

// masked returns a copy without secrets. Like Ironic it looks into maps and strings, not lists.
func masked(values object) object {
	safe := make(object, len(values))
	for key, value := range values {
		nested, isObject := value.(object)
		words, isString := value.(string)
		switch {
		case isObject:
			safe[key] = masked(nested)
		case secretKey.MatchString(key):
			safe[key] = mask
		case isString:
			safe[key] = secretInText.ReplaceAllString(words, "${1}"+mask)
		default:
			safe[key] = value
		}
	}
	return safe
}

func maskedInstanceInfo(info object) object {
	safe := masked(info)
	for _, key := range []string{"configdrive", "image_url"} {
		if hasValue(safe, key) {
			safe[key] = mask
		}
	}
	return safe
}

package ironic

import (
	"net/url"
	"regexp"
	"slices"
)

var signedQuery = regexp.MustCompile(`(?i)(^|&)[^=&]*(sig|signature|credential|key|token|secret|password)=`)

// WithoutSecrets returns a copy that is fit for state and plans. It does not
// rely on Ironic's masks, which a policy can turn off and which miss URLs.
// A value that holds a secret anywhere is left out whole, because a reader could take the rest for the complete
// value.
func (d Document) WithoutSecrets() Document {
	shown := Document{}
	for key, value := range d {
		if !IsSecretKey(key) && !holdsSecret(value) {
			shown[key] = value
		}
	}
	return shown
}

func holdsSecret(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(Document(value).WithoutSecrets()) < len(value)
	case []any:
		return slices.ContainsFunc(value, holdsSecret)
	case string:
		return IsMasked(value) || urlHoldsSecret(value)
	default:
		return false
	}
}

func urlHoldsSecret(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.User != nil || signedQuery.MatchString(address.RawQuery))
}

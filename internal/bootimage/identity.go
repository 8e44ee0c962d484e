package bootimage

import (
	"net/url"
	"slices"
	"strings"
)

// selectingParameters choose among files at one path. Any other parameter may be a secret.
var selectingParameters = []string{"arch", "generation", "ref", "release", "rev", "revision", "snapshot", "tag", "v", "version", "versionid"}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Identity tells sources apart. It holds no secret, and outlasts a new password or signature.
func (s Source) Identity() string {
	selecting := url.Values{}
	for name, values := range s.location.Query() {
		if slices.Contains(selectingParameters, strings.ToLower(name)) {
			selecting[name] = values
		}
	}
	identity := url.URL{
		Scheme:   s.location.Scheme,
		Host:     strings.TrimSuffix(strings.ToLower(s.location.Host), defaultPorts[s.location.Scheme]),
		Path:     s.location.Path,
		RawQuery: selecting.Encode(),
	}
	return identity.String()
}

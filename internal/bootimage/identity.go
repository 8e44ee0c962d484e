package bootimage

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// selectingParameters choose among files at one path. Any other parameter may be a secret.
var selectingParameters = []string{"arch", "generation", "ref", "release", "rev", "revision", "snapshot", "tag", "v", "version", "versionid"}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Identity is the text by which sources are told apart. It holds no secret, and stays the same when a password or
// a signature changes.
func (s Source) Identity() string {
	identity := url.URL{
		Scheme:   s.location.Scheme,
		Host:     strings.TrimSuffix(strings.ToLower(s.location.Host), defaultPorts[s.location.Scheme]),
		Path:     s.location.Path,
		RawQuery: selectingQuery(s.location.Query()),
	}
	return identity.String()
}

func selectingQuery(query url.Values) string {
	maps.DeleteFunc(query, func(name string, _ []string) bool {
		return !slices.Contains(selectingParameters, strings.ToLower(name))
	})
	return query.Encode()
}

// Unsigned returns a URL without its signature. As for a Source, only the
// parameters that choose a file stay. A URL that is not signed keeps them all.
func Unsigned(address url.URL) url.URL {
	if web.IsSigned(address) {
		address.RawQuery = selectingQuery(address.Query())
	}
	return address
}

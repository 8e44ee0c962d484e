package ironic

import (
	"errors"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// ParseEndpoint returns the URL of a service's version 1 API, ending in "/v1/".
func ParseEndpoint(text string) (string, error) {
	endpoint, err := web.ParseURL("the URL", text)
	switch {
	case err != nil:
		return "", errors.New("expected a URL such as http://172.22.0.2:6385/v1")
	case endpoint.User != nil:
		return "", errors.New("the URL holds credentials; use auth_strategy = \"http_basic\" with the username and password arguments")
	case endpoint.RawQuery != "" || endpoint.Fragment != "":
		return "", errors.New("the URL may have no query or fragment")
	}
	if err := web.CheckHostPort(endpoint); err != nil {
		return "", err
	}
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), "/v1") + "/v1/"
	return endpoint.String(), nil
}

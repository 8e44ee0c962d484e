package ironic

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
)

// Auth is a way to authenticate to the API.
type Auth interface {
	// open returns an authenticated client. The endpoint may be empty.
	open(ctx context.Context, httpClient *http.Client, endpoint string) (*gophercloud.ServiceClient, error)
}

// NoAuth sends no credentials.
type NoAuth struct{}

// ErrNoEndpoint means that nothing says where Ironic is.
var ErrNoEndpoint = errors.New("the provider does not know where Ironic is: set bootstrap_provisioning_ip or url, or IRONIC_ENDPOINT")

func (NoAuth) open(_ context.Context, httpClient *http.Client, endpoint string) (*gophercloud.ServiceClient, error) {
	if endpoint == "" {
		return nil, ErrNoEndpoint
	}
	return &gophercloud.ServiceClient{ProviderClient: &gophercloud.ProviderClient{HTTPClient: *httpClient}, Endpoint: endpoint}, nil
}

// BasicAuth sends a user name and password with each request.
type BasicAuth struct{ Username, Password string }

func (a BasicAuth) open(ctx context.Context, httpClient *http.Client, endpoint string) (*gophercloud.ServiceClient, error) {
	service, err := NoAuth{}.open(ctx, httpClient, endpoint)
	if err != nil {
		return nil, err
	}
	credentials := base64.StdEncoding.EncodeToString([]byte(a.Username + ":" + a.Password))
	service.MoreHeaders = map[string]string{"Authorization": "Basic " + credentials}
	return service, nil
}

func orNoAuth(auth Auth) Auth { return cmp.Or[Auth](auth, NoAuth{}) }

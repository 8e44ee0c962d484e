package ironic

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
)

// Keystone logs in for a token, and again whenever a service refuses that token. LoadCloud makes one.
type Keystone struct {
	credentials  gophercloud.AuthOptions
	region       string
	availability gophercloud.Availability
}

func (k Keystone) open(ctx context.Context, httpClient *http.Client, endpoint string) (*gophercloud.ServiceClient, error) {
	client, err := openstack.NewClient(k.credentials.IdentityEndpoint)
	if err != nil {
		return nil, err
	}
	client.HTTPClient = *httpClient
	if err := openstack.Authenticate(ctx, client, k.credentials); err != nil {
		failed := explainFailure(httpClient, err, k.credentials.IdentityEndpoint)
		failed.Message = "could not log in to Keystone: " + failed.Message
		return nil, asLoginFailure(failed)
	}
	if endpoint == "" {
		if endpoint, err = k.locateIronic(client); err != nil {
			return nil, err
		}
	}
	return &gophercloud.ServiceClient{ProviderClient: client, Endpoint: endpoint}, nil
}

// locateIronic finds Ironic in Keystone's catalogue. It names no API version, because gophercloud would then probe
// for that version with no deadline.
func (k Keystone) locateIronic(client *gophercloud.ProviderClient) (string, error) {
	wanted := gophercloud.EndpointOpts{Region: k.region, Availability: k.availability}
	wanted.ApplyDefaults("baremetal")
	listed, err := client.EndpointLocator(wanted)
	if err != nil {
		return "", fmt.Errorf("the catalogue of Keystone has no %s baremetal endpoint in %s. "+
			"Check the region, the interface and that the credentials name a project or system scope, or set the provider's url",
			k.availability, cmp.Or(k.region, "any region"))
	}
	endpoint, err := ParseEndpoint(listed)
	if err != nil {
		return "", fmt.Errorf("the baremetal endpoint in Keystone's catalogue is unusable: %w", err)
	}
	return endpoint, nil
}

// asLoginFailure keeps Keystone's replies from being read as Ironic's: its 404
// must never mean that a node is gone.
func asLoginFailure(failed *Error) *Error {
	if !IsDown(failed) && failed.Kind != Untrusted && failed.Kind != Busy {
		failed.Kind = Denied
	}
	return failed
}

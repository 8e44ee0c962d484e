package testbed

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/metalseed/terraform-provider-ironic/internal/realironic"
)

// realTokenLife is short enough for a test to wait out.
const realTokenLife = 30 * time.Second

type realKeystone struct {
	admin     *gophercloud.ServiceClient
	serviceID string
}

func newRealKeystone(t testing.TB) *Keystone {
	t.Helper()
	server, err := realironic.StartKeystone(t.Context(), t.TempDir(), KeystonePassword, realTokenLife)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	ironic := NewReal(t, server.IronicConf)

	client, err := openstack.AuthenticatedClient(t.Context(), gophercloud.AuthOptions{
		IdentityEndpoint: server.URL + "/v3/", Username: "admin", Password: KeystonePassword, DomainID: "default", TenantName: "admin", AllowReauth: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	user, err := client.GetAuthResult().(tokens.CreateResult).ExtractUser() //nolint:forcetypeassert // A password login creates a token.
	if err != nil {
		t.Fatal(err)
	}
	k := &realKeystone{admin: &gophercloud.ServiceClient{ProviderClient: client, Endpoint: server.URL + "/v3/"}}
	k.serviceID = k.create(t, "services", "service", Object{"type": "baremetal", "name": "ironic"}).Text("id")
	credential := k.create(t, "users/"+user.ID+"/application_credentials", "application_credential", Object{"name": "terraform"})
	return &Keystone{
		CredentialID: credential.Text("id"), CredentialSecret: credential.Text("secret"),
		backend: k, identity: forwardTo(t, server.URL), ironic: forwardTo(t, ironic.upstream),
	}
}

func forwardTo(t testing.TB, address string) http.Handler {
	t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return httputil.NewSingleHostReverseProxy(target)
}

func (k *realKeystone) create(t testing.TB, path, kind string, fields Object) Object {
	t.Helper()
	var created Object
	if _, err := k.admin.Post(t.Context(), k.admin.ServiceURL(path), Object{kind: fields}, &created, nil); err != nil { //nolint:bodyclose // gophercloud closes it.
		t.Fatalf("creating a Keystone %s: %v", kind, err)
	}
	return created.Object(kind)
}

// register relies on Keystone creating a region that is named in the older way.
func (k *realKeystone) register(t testing.TB, region, kind, url string) {
	t.Helper()
	k.create(t, "endpoints", "endpoint", Object{"service_id": k.serviceID, "region": region, "interface": kind, "url": url})
}

func (k *realKeystone) issue(t testing.TB) string {
	t.Helper()
	if err := k.admin.Reauthenticate(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	return k.admin.Token()
}

func (k *realKeystone) expire(t testing.TB, token string) {
	for valid := true; valid; time.Sleep(time.Second) {
		var err error
		if valid, err = tokens.Validate(t.Context(), k.admin, token); err != nil {
			t.Errorf("waiting for a token to expire: %v", err)
		}
	}
}

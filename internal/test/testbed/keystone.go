package testbed

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
)

// KeystonePassword is the password of the user "admin", of the project "admin" in the domain "default".
const KeystonePassword = "keystone-secret"

// Keystone is a mock in front of a fake Ironic or, when IRONIC_TEST_KEYSTONE is "real", Debian's
// Keystone with Debian's Ironic. Either Ironic refuses a request without a valid token.
type Keystone struct {
	// CredentialID and CredentialSecret are an application credential of the user.
	CredentialID, CredentialSecret string

	identity, ironic http.Handler
	backend          keystoneBackend
}

type keystoneBackend interface {
	register(t testing.TB, region, kind, url string)
	issue(t testing.TB) string
	// expire returns once the token is no longer valid.
	expire(t testing.TB, token string)
}

// NewKeystone returns a Keystone that the test's subtests can share.
func NewKeystone(t testing.TB) *Keystone {
	t.Helper()
	if os.Getenv("IRONIC_TEST_KEYSTONE") == "real" {
		keystone, _ := newRealKeystone(t, "")
		return keystone
	}
	return newMockKeystone()
}

// NewScopedKeystone returns the real one, before an Ironic that enforces scopes. The user is also an
// admin of the project "tenant", whose ID it returns. Under the mock it skips the test.
func NewScopedKeystone(t testing.TB) (_ *Keystone, tenantID string) {
	t.Helper()
	if os.Getenv("IRONIC_TEST_KEYSTONE") != "real" {
		t.Skip(`needs the real Keystone: run "make test-keystone"`)
	}
	keystone, backend := newRealKeystone(t, "[oslo_policy]\nenforce_scope = true\nenforce_new_defaults = true\n")
	return keystone, backend.addProject(t, "tenant")
}

// Token returns a new token for the project.
func (k *Keystone) Token(t testing.TB) string { return k.backend.issue(t) }

// Region is one test's part of a Keystone.
type Region struct {
	Name string
	// AuthURL is Keystone's, without /v3.
	AuthURL string
	// Ironic is the region's internal endpoint; its public one refuses connections. Calls by
	// hand carry no token, so only its record is of use.
	Ironic *Ironic
	// ExpireOnDeploy makes a token expire as soon as Ironic has accepted a deploy with it.
	ExpireOnDeploy atomic.Bool
	// LoseKeystoneAfter, if positive, makes AuthURL answer 404 once it has given so many tokens.
	LoseKeystoneAfter atomic.Int32
}

// NewRegion adds a region to the catalogue. With a TLS configuration, both services use it.
func (k *Keystone) NewRegion(t testing.TB, config *tls.Config) *Region {
	t.Helper()
	region := &Region{Name: "region-" + rand.Text()}
	var logins atomic.Int32
	region.AuthURL = serve(t, "", config, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if limit := region.LoseKeystoneAfter.Load(); limit > 0 && r.Method == http.MethodPost && logins.Add(1) > limit {
			writeKeystoneError(w, http.StatusNotFound, "The resource could not be found.")
			return
		}
		k.identity.ServeHTTP(w, r)
	})).URL
	region.Ironic = newIronic(t, serve(t, "", nil, region.expiring(t, k)).URL, Front{TLS: config})
	k.backend.register(t, region.Name, "public", "http://"+ClosedAddress(t))
	k.backend.register(t, region.Name, "internal", region.Ironic.URL)
	return region
}

// expiring holds back the reply to a deploy until its token has expired.
func (r *Region) expiring(t testing.TB, k *Keystone) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		answer := httptest.NewRecorder()
		k.ironic.ServeHTTP(answer, request)
		verb := Request{Method: request.Method, Path: request.URL.Path, Body: string(body)}.Verb()
		if verb == "active" && answer.Code == http.StatusAccepted && r.ExpireOnDeploy.Load() {
			k.backend.expire(t, request.Header.Get("X-Auth-Token"))
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

package testbed

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
)

// realTokenLife is short enough for a test to wait out.
const realTokenLife = 30 * time.Second

type realKeystone struct {
	identity  http.Handler
	serviceID string
}

func newRealKeystone(t testing.TB, ironicConf string) (*Keystone, *realKeystone) {
	t.Helper()
	server, err := realironic.StartKeystone(t.Context(), t.TempDir(), KeystonePassword, realTokenLife)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	ironic := NewReal(t, server.IronicConf+ironicConf)

	k := &realKeystone{identity: forwardTo(t, server.URL)}
	k.serviceID = k.create(t, "services", "service", Object{"type": "baremetal", "name": "ironic"}).Text("id")
	user := ParseObject(k.logIn(t).Body.String()).Text("token", "user", "id")
	credential := k.create(t, "users/"+user+"/application_credentials", "application_credential", Object{"name": "terraform"})
	return &Keystone{
		CredentialID: credential.Text("id"), CredentialSecret: credential.Text("secret"),
		backend: k, identity: k.identity, ironic: forwardTo(t, *ironic.upstream.Load()),
	}, k
}

// addProject makes a project of which the user is an admin, and returns its ID.
func (k *realKeystone) addProject(t testing.TB, name string) string {
	t.Helper()
	project, token := k.create(t, "projects", "project", Object{"name": name}).Text("id"), ParseObject(k.logIn(t).Body.String()).Object("token")
	for _, role := range token.Objects("roles") {
		path := "projects/" + project + "/users/" + token.Text("user", "id") + "/roles/" + role.Text("id")
		if answer := k.call(t, http.MethodPut, path, k.issue(t), nil); answer.Code != http.StatusNoContent {
			t.Fatalf("PUT %s to Keystone: status %d, %s", path, answer.Code, answer.Body)
		}
	}
	return project
}

func forwardTo(t testing.TB, address string) http.Handler {
	t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return httputil.NewSingleHostReverseProxy(target)
}

func (k *realKeystone) call(t testing.TB, method, path, token string, body io.Reader) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(t.Context(), method, "http://localhost/v3/"+path, body)
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("X-Auth-Token", token)
	}
	answer := httptest.NewRecorder()
	k.identity.ServeHTTP(answer, request)
	return answer
}

func (k *realKeystone) post(t testing.TB, path, token string, body Object) *httptest.ResponseRecorder {
	t.Helper()
	answer := k.call(t, http.MethodPost, path, token, strings.NewReader(body.Text()))
	if answer.Code != http.StatusCreated {
		t.Fatalf("POST %s to Keystone: status %d, %s", path, answer.Code, answer.Body)
	}
	return answer
}

func (k *realKeystone) logIn(t testing.TB) *httptest.ResponseRecorder {
	t.Helper()
	domain := Object{"id": "default"}
	user := Object{"name": "admin", "domain": domain, "password": KeystonePassword}
	return k.post(t, "auth/tokens", "", Object{"auth": Object{
		"identity": Object{"methods": []string{"password"}, "password": Object{"user": user}},
		"scope":    Object{"project": Object{"name": "admin", "domain": domain}},
	}})
}

func (k *realKeystone) issue(t testing.TB) string {
	t.Helper()
	return k.logIn(t).Header().Get("X-Subject-Token")
}

func (k *realKeystone) create(t testing.TB, path, kind string, fields Object) Object {
	t.Helper()
	return ParseObject(k.post(t, path, k.issue(t), Object{kind: fields}).Body.String()).Object(kind)
}

// register relies on Keystone creating a region that is named in the older way.
func (k *realKeystone) register(t testing.TB, region, kind, url string) {
	t.Helper()
	k.create(t, "endpoints", "endpoint", Object{"service_id": k.serviceID, "region": region, "interface": kind, "url": url})
}

func (k *realKeystone) expire(t testing.TB, token string) {
	for k.call(t, http.MethodGet, "auth/catalog", token, nil).Code == http.StatusOK {
		time.Sleep(time.Second)
	}
}

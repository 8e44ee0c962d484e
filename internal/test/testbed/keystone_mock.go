package testbed

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

const (
	mockCredentialID     = "terraform"
	mockCredentialSecret = "application-secret"
	keystoneRefusal      = "The request you have made requires authentication."
)

type mockKeystone struct {
	tokens sync.Map

	mu        sync.Mutex
	endpoints []Object
}

func newMockKeystone() *Keystone {
	mock, fake, identity := new(mockKeystone), fakeironic.New(fakeironic.Options{}), http.NewServeMux()
	identity.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		v3 := Object{"id": "v3.14", "status": "stable", "links": []Object{{"rel": "self", "href": "http://" + r.Host + "/v3/"}}}
		writeKeystoneReply(w, http.StatusMultipleChoices, Object{"versions": Object{"values": []Object{v3}}})
	})
	identity.HandleFunc("POST /v3/auth/tokens", mock.logIn)
	return &Keystone{
		CredentialID: mockCredentialID, CredentialSecret: mockCredentialSecret, backend: mock, identity: identity,
		ironic: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !mock.valid(r.Header.Get("X-Auth-Token")) && strings.Trim(r.URL.Path, "/") != "v1" {
				writeKeystoneError(w, http.StatusUnauthorized, keystoneRefusal)
				return
			}
			fake.ServeHTTP(w, r)
		}),
	}
}

func (m *mockKeystone) logIn(w http.ResponseWriter, r *http.Request) {
	var body Object
	_ = json.NewDecoder(r.Body).Decode(&body) // Anything unreadable is refused below.
	identity, scoped := body.Object("auth", "identity"), body.Text("auth", "scope", "project", "name") == "admin"
	user, credential := identity.Object("password", "user"), identity.Object("application_credential")
	switch {
	case scoped && user.Text("name") == "admin" && user.Text("password") == KeystonePassword:
	case scoped && m.valid(identity.Text("token", "id")):
	case body.Get("auth", "scope") == nil && credential.Text("id") == mockCredentialID && credential.Text("secret") == mockCredentialSecret:
	default:
		writeKeystoneError(w, http.StatusUnauthorized, keystoneRefusal)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	w.Header().Set("X-Subject-Token", m.issue(nil))
	writeKeystoneReply(w, http.StatusCreated, Object{"token": Object{"catalog": []Object{{"type": "baremetal", "endpoints": m.endpoints}}}})
}

func (m *mockKeystone) valid(token string) bool {
	_, ok := m.tokens.Load(token)
	return ok
}

func (m *mockKeystone) issue(testing.TB) string {
	token := rand.Text()
	m.tokens.Store(token, true)
	return token
}

func (m *mockKeystone) expire(_ testing.TB, token string) { m.tokens.Delete(token) }

func (m *mockKeystone) register(_ testing.TB, region, kind, url string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.endpoints = append(m.endpoints, Object{"region_id": region, "interface": kind, "url": url})
}

func writeKeystoneError(w http.ResponseWriter, status int, message string) {
	writeKeystoneReply(w, status, Object{"error": Object{"code": status, "message": message}})
}

func writeKeystoneReply(w http.ResponseWriter, status int, body Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(body.Text()))
}

package acceptance_test

import (
	"crypto/tls"
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const timeoutReached = "could not contact Ironic API: timeout reached"

func TestURLIsTakenWithOrWithoutVersionAndSlash(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware))
	apply(w)

	for _, suffix := range []string{"/", "/v1", "/v1/"} {
		w.Write("main.tf", block(`provider "ironic"`, text("url", ironic.URL+suffix))+nodeBlock(name, fakeHardware))
		plansNothing(t, w)
	}
}

func TestEnvironmentConfiguresTheProvider(t *testing.T) {
	t.Parallel()
	ironic := testbed.NewBehind(t, testbed.Front{Username: "operator", Password: "api-secret"})
	w := workspace(t, nodeBlock(ironic.Name("host"), fakeHardware))
	w.Env = []string{
		"IRONIC_ENDPOINT=" + ironic.URL,
		"IRONIC_MICROVERSION=1.69",
		"IRONIC_AUTH_STRATEGY=http_basic",
		"IRONIC_HTTP_BASIC_USERNAME=operator",
		"IRONIC_HTTP_BASIC_PASSWORD=api-secret",
	}
	apply(w)

	equal(t, "microversions of writes", microversions(ironic.Writes()), []string{"1.69"})
}

func TestArgumentsWinOverTheEnvironment(t *testing.T) {
	t.Parallel()
	ironic, other := testbed.New(t), testbed.New(t)
	w := workspace(t, providerBlock(ironic, `microversion = "1.72"`)+nodeBlock(ironic.Name("host"), fakeHardware))
	w.Env = []string{"IRONIC_ENDPOINT=" + other.URL, "IRONIC_MICROVERSION=1.69"}
	apply(w)

	equal(t, "microversions of writes", microversions(ironic.Writes()), []string{"1.72"})
	equal(t, "requests to the environment's endpoint", other.Requests(), nil)
}

func TestBasicAuthRefusesAWrongPasswordWithoutWaiting(t *testing.T) {
	t.Parallel()
	ironic := testbed.NewBehind(t, testbed.Front{Username: "operator", Password: "api-secret"})
	name := ironic.Name("host")
	config := func(password string) string {
		return providerBlock(ironic, "timeout = 30", `auth_strategy = "http_basic"`, `ironic_username = "operator"`,
			text("ironic_password", password)) + nodeBlock(name, fakeHardware)
	}
	w := workspace(t, config("wrong-secret"))

	failure := applyFails(t, w)
	mentions(t, failure, "Incorrect username or password")
	omits(t, "the error", failure, timeoutReached, "wrong-secret")

	w.Write("main.tf", config("api-secret"))
	apply(w)
	holds(t, ironic.Node(name), fields{"provision_state": "enroll"})
}

func TestTLS(t *testing.T) {
	t.Parallel()
	server, client, stranger := testbed.NewCertificate(t), testbed.NewCertificate(t), testbed.NewCertificate(t)
	trust := text("ca_cert", server.CertPEM)
	for situation, c := range map[string]struct {
		clientAuth tls.ClientAuthType
		arguments  []string
		connects   bool
	}{
		"verifies by default":          {},
		"refuses another CA":           {arguments: []string{text("ca_cert", stranger.CertPEM)}},
		"trusts ca_cert":               {arguments: []string{trust}, connects: true},
		"skips checks when insecure":   {arguments: []string{"insecure = true"}, connects: true},
		"lacks the client certificate": {clientAuth: tls.RequireAndVerifyClientCert, arguments: []string{trust}},
		"shows the client certificate": {
			clientAuth: tls.RequireAndVerifyClientCert,
			arguments:  []string{trust, text("client_cert", client.CertPEM), text("client_key", client.KeyPEM)},
			connects:   true,
		},
	} {
		t.Run(situation, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.NewBehind(t, testbed.Front{TLS: &tls.Config{
				Certificates: []tls.Certificate{server.Pair}, ClientAuth: c.clientAuth, ClientCAs: client.Pool,
			}})
			name := ironic.Name("host")
			w := workspace(t, providerBlock(ironic, append(c.arguments, "timeout = 30")...)+nodeBlock(name, fakeHardware))

			if c.connects {
				apply(w)
			} else {
				failure := applyFails(t, w)
				mentions(t, failure, "certificate")
				omits(t, "the error", failure, timeoutReached)
			}
			equal(t, "the node exists", ironic.HasNode(name), c.connects)
		})
	}
}

func TestAPIThatNeverOpensIsReportedWithItsURLAndLastError(t *testing.T) {
	t.Parallel()
	address := testbed.ClosedAddress(t)
	w := workspace(t, block(`provider "ironic"`, text("url", "http://"+address), "timeout = 2")+nodeBlock("host", fakeHardware))

	mentions(t, applyFails(t, w), timeoutReached, "http://"+address, "refused")
}

func TestCreateWaitsForTheAPIAndForItsOwnDriver(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	ironic.Inject(testbed.Fault{Status: http.StatusServiceUnavailable, Message: "Starting", Times: 2})
	listDrivers(ironic, `[]`, 1)
	listDrivers(ironic, `[{"name":"ipmi","hosts":["conductor"],"type":"dynamic"}]`, 0)
	running := startApply(t, workspace(t, providerBlock(ironic, "timeout = 120")+nodeBlock(name, fakeHardware)))

	running.waitsUntil("it lists the drivers again", func() bool { return len(ironic.RequestsTo(http.MethodGet, "/drivers")) >= 3 })
	equal(t, "writes before the driver is there", ironic.Writes(), nil)
	ironic.ClearFaults()

	running.succeeds()
	holds(t, ironic.Node(name), fields{"driver": "fake-hardware"})
}

func TestDriverThatNeverAppearsListsThoseThatThereAre(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w := workspace(t, providerBlock(ironic, "timeout = 5")+nodeBlock(ironic.Name("host"), `driver = "no-such-driver"`))

	mentions(t, applyFails(t, w), "no-such-driver", "fake-hardware", "ipmi", "redfish")
}

func listDrivers(ironic *testbed.Ironic, drivers string, times int) {
	ironic.Inject(testbed.Fault{PathSuffix: "/drivers", Status: http.StatusOK, Body: `{"drivers":` + drivers + `}`, Times: times})
}

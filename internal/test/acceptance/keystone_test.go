package acceptance_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const keystoneUser = "username: admin, user_domain_id: default, project_name: admin, project_domain_id: default"

var (
	keystoneLogin    = keystoneUser + ", password: " + testbed.KeystonePassword
	keystoneStrategy = `auth_strategy = "keystone"`
	// An empty list is enough to show that Ironic let the provider in.
	keystoneRead = dataBlock("ironic_nodes", `resource_class = "none"`)
)

// cloudWorkspace has a clouds.yaml, saved on Windows, with the entry "lab".
func cloudWorkspace(t *testing.T, region *testbed.Region, config, auth string, settings ...string) *testbed.Workspace {
	t.Helper()
	w := workspace(t, config)
	entry := append([]string{
		fmt.Sprintf("auth: {auth_url: %q, %s}", region.AuthURL+"/v3", auth), "region_name: " + region.Name, "interface: internal",
	}, settings...)
	w.Write("clouds.yaml", "\ufeffclouds:\r\n  lab:\r\n    "+strings.Join(entry, "\r\n    ")+"\r\n")
	return w
}

func cloudProvider(arguments ...string) string {
	return block(`provider "ironic"`, append(arguments, `cloud = "lab"`)...)
}

func keystoneOpenRC(region *testbed.Region, more ...string) []string {
	return append([]string{
		"OS_AUTH_URL=" + region.AuthURL, "OS_REGION_NAME=" + region.Name, "OS_INTERFACE=internal",
		"OS_USERNAME=admin", "OS_PASSWORD=" + testbed.KeystonePassword, "OS_USER_DOMAIN_ID=default", "OS_PROJECT_NAME=admin", "OS_PROJECT_DOMAIN_ID=default",
	}, more...)
}

func readsWithAToken(t *testing.T, w *testbed.Workspace, ironic *testbed.Ironic) {
	t.Helper()
	w.Env = append(w.Env, "TF_LOG=debug")
	output := apply(w) + w.Read("terraform.tfstate")
	lists := ironic.RequestsTo(http.MethodGet, "/v1/nodes")
	if len(lists) == 0 || lists[0].Header.Get("X-Auth-Token") == "" {
		t.Fatalf("Ironic got no request with a token: %v", lists)
	}
	omits(t, "the log or state", output, testbed.KeystonePassword, lists[0].Header.Get("X-Auth-Token"))
}

// The subtests share one Keystone, because the real one is slow to start.
func TestKeystone(t *testing.T) {
	t.Parallel()
	keystone := testbed.NewKeystone(t)
	for name, test := range map[string]func(*testing.T, *testbed.Keystone){
		"ways in":                keystoneWaysIn,
		"addresses":              keystoneAddresses,
		"TLS":                    keystoneTLS,
		"mistakes":               keystoneMistakes,
		"expiry during a deploy": keystoneExpiryDuringADeploy,
		"404 is no missing node": keystone404IsNoMissingNode,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, keystone)
		})
	}
}

func keystoneWaysIn(t *testing.T, keystone *testbed.Keystone) {
	byStrategy := block(`provider "ironic"`, keystoneStrategy)
	none := func(*testbed.Region) []string { return nil }
	for way, c := range map[string]struct {
		provider, auth string
		env            func(*testbed.Region) []string
	}{
		"application credential": {
			cloudProvider(), fmt.Sprintf("application_credential_id: %q, application_credential_secret: %q", keystone.CredentialID, keystone.CredentialSecret), none,
		},
		"cloud wins over the shell": {cloudProvider(), keystoneLogin, func(*testbed.Region) []string {
			return []string{"OS_CLOUD=other", "OS_TOKEN=stale", "OS_PROJECT_ID=other", "IRONIC_AUTH_STRATEGY=noauth", "IRONIC_ENDPOINT=http://" + testbed.ClosedAddress(t)}
		}},
		"OS_CLOUD and OS_PASSWORD": {byStrategy, keystoneUser, func(*testbed.Region) []string {
			return []string{"OS_CLOUD=lab", "OS_PASSWORD=" + testbed.KeystonePassword}
		}},
		"openrc": {byStrategy, "", func(r *testbed.Region) []string { return keystoneOpenRC(r) }},
		"application credential over an openrc": {byStrategy, "", func(r *testbed.Region) []string {
			return keystoneOpenRC(r, "OS_APPLICATION_CREDENTIAL_ID="+keystone.CredentialID, "OS_APPLICATION_CREDENTIAL_SECRET="+keystone.CredentialSecret)
		}},
		"token": {byStrategy, "", func(r *testbed.Region) []string {
			return keystoneOpenRC(r, "OS_PASSWORD=", "OS_TOKEN="+keystone.Token(t))
		}},
	} {
		t.Run(way, func(t *testing.T) {
			region := keystone.NewRegion(t, nil)
			w := cloudWorkspace(t, region, c.provider+keystoneRead, c.auth)
			w.Env = c.env(region)
			readsWithAToken(t, w, region.Ironic)
		})
	}
}

func keystoneAddresses(t *testing.T, keystone *testbed.Keystone) {
	listed, override, given := keystone.NewRegion(t, nil), keystone.NewRegion(t, nil).Ironic, keystone.NewRegion(t, nil).Ironic
	w := cloudWorkspace(t, listed, cloudProvider(text("url", given.URL))+keystoneRead, keystoneLogin, "baremetal_endpoint_override: "+override.URL)
	readsWithAToken(t, w, given)
	equal(t, "requests to the override", override.Requests(), nil)

	w.Write("main.tf", cloudProvider(text("bootstrap_provisioning_ip", testbed.SpareLoopbackIP()))+keystoneRead)
	readsWithAToken(t, w, override)
	equal(t, "requests to the catalogue's endpoint", listed.Ironic.Requests(), nil)

	second := keystone.NewRegion(t, nil)
	w = cloudWorkspace(t, second, cloudProvider()+keystoneRead, keystoneLogin)
	w.Write("clouds.yaml", strings.Replace(w.Read("clouds.yaml"), "region_name: "+second.Name, "regions: ["+second.Name+", "+listed.Name+"]", 1))
	readsWithAToken(t, w, second.Ironic)
}

func keystoneTLS(t *testing.T, keystone *testbed.Keystone) {
	certificate := testbed.NewCertificate(t)
	for situation, c := range map[string]struct {
		argument, setting string
		connects          bool
	}{
		"verifies by default":       {},
		"cacert":                    {setting: "cacert: ca.pem", connects: true},
		"verify false":              {setting: "verify: false", connects: true},
		"ca_cert":                   {argument: text("ca_cert", certificate.CertPEM), connects: true},
		"insecure wins over verify": {argument: "insecure = false", setting: "verify: false"},
	} {
		t.Run(situation, func(t *testing.T) {
			region := keystone.NewRegion(t, &tls.Config{Certificates: []tls.Certificate{certificate.Pair}})
			w := cloudWorkspace(t, region, cloudProvider(c.argument)+keystoneRead, keystoneLogin, c.setting)
			w.Write("ca.pem", certificate.CertPEM)
			if c.connects {
				readsWithAToken(t, w, region.Ironic)
			} else {
				mentions(t, applyFails(t, w), "Keystone", "certificate")
			}
		})
	}
}

func keystoneMistakes(t *testing.T, keystone *testbed.Keystone) {
	region := keystone.NewRegion(t, nil)
	elsewhere := &testbed.Region{Name: "elsewhere", AuthURL: region.AuthURL}
	for mistake, c := range map[string]struct {
		region               *testbed.Region
		provider, auth, want string
	}{
		"wrong password":        {region, cloudProvider(), keystoneUser + ", password: wrong-secret", "log in to Keystone: The request you have made requires"},
		"no password":           {region, cloudProvider(), keystoneUser, "there is no password"},
		"password is not YAML":  {region, cloudProvider(), keystoneUser + ", password: *wrong-secret", "unknown anchor"},
		"unknown region":        {elsewhere, cloudProvider(), keystoneLogin, "no internal baremetal endpoint in elsewhere"},
		"unknown cloud":         {region, block(`provider "ironic"`, `cloud = "prod"`), keystoneLogin, "prod does not exist in clouds.yaml"},
		"no settings":           {region, block(`provider "ironic"`, keystoneStrategy), keystoneLogin, "OS_AUTH_URL is not set"},
		"cloud beside a noauth": {region, cloudProvider(`auth_strategy = "noauth"`), keystoneLogin, "remove one of the two"},
		"no token":              {region, providerBlock(region.Ironic), keystoneLogin, "Check auth_strategy"},
	} {
		t.Run(mistake, func(t *testing.T) {
			failure := applyFails(t, cloudWorkspace(t, c.region, c.provider+keystoneRead, c.auth))
			mentions(t, failure, c.want)
			omits(t, "the error", failure, "wrong-secret", testbed.KeystonePassword)
		})
	}
}

func keystoneExpiryDuringADeploy(t *testing.T, keystone *testbed.Keystone) {
	region := keystone.NewRegion(t, nil)
	region.ExpireOnDeploy.Store(true)
	node := region.Ironic.Name("host")
	w := cloudWorkspace(t, region, cloudProvider()+availableNodeBlock(node)+deploymentBlock(ownImage(emptyCache(t), "os.qcow2")), keystoneLogin)
	apply(w)

	requests := region.Ironic.Requests()
	deploy := slices.IndexFunc(requests, func(r testbed.Request) bool { return r.Verb() == "active" && r.Status == http.StatusAccepted })
	equal(t, "status of the request after the deploy", requests[deploy+1].Status, http.StatusUnauthorized)
	receivedVerbs(t, region.Ironic, node, "manage", "provide", "active")
	mentions(t, w.Read("terraform.tfstate"), `"provision_state": "active"`)
	plansNothing(t, w)
}

func keystone404IsNoMissingNode(t *testing.T, keystone *testbed.Keystone) {
	region := keystone.NewRegion(t, nil)
	w := cloudWorkspace(t, region, cloudProvider()+nodeBlock(region.Ironic.Name("host"), fakeHardware), keystoneLogin)
	apply(w)

	region.LoseKeystoneAfter.Store(1)
	region.Ironic.Inject(testbed.Fault{PathSuffix: testbed.ParseObject(region.Ironic.Writes()[0].Reply).Text("uuid"), Status: http.StatusUnauthorized})
	mentions(t, applyFails(t, w), "Keystone gave no new one")
	mentions(t, applyFails(t, w), "log in to Keystone")
	mentions(t, w.Read("terraform.tfstate"), `"provision_state": "enroll"`)
}

func TestOSCloudAloneDoesNotChooseKeystone(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	nowhere := &testbed.Region{Name: "nowhere", AuthURL: "http://" + testbed.ClosedAddress(t)}
	w := cloudWorkspace(t, nowhere, providerBlock(ironic)+keystoneRead, keystoneLogin)
	w.Env = keystoneOpenRC(nowhere, "OS_CLOUD=lab")
	apply(w)

	holds(t, dataOutput(w, "found"), fields{"ids": "[]"})
}

func TestPlanOfNewResourcesNeedsNoKeystone(t *testing.T) {
	t.Parallel()
	nowhere := &testbed.Region{Name: "nowhere", AuthURL: "http://" + testbed.ClosedAddress(t)}
	w := cloudWorkspace(t, nowhere, cloudProvider("timeout = 1")+nodeBlock("host", fakeHardware), keystoneLogin)

	mentions(t, w.Run("plan"), "1 to add")
	mentions(t, applyFails(t, w), timeoutReached, "Keystone", nowhere.AuthURL)
}

func TestCloudWithoutKeystone(t *testing.T) {
	t.Parallel()
	ironic := testbed.NewBehind(t, testbed.Front{Username: "admin", Password: "basic-secret"})
	w := workspace(t, cloudProvider()+keystoneRead)
	w.Write("clouds.yaml", "clouds:\n  lab:\n    auth_type: http_basic\n    endpoint: "+ironic.URL+"\n    auth: {username: admin, password: basic-secret}\n")
	apply(w)
	holds(t, dataOutput(w, "found"), fields{"ids": "[]"})

	w.Write("clouds.yaml", "clouds:\n  lab:\n    auth_type: none\n    baremetal_endpoint_override: "+ironic.URL+"\n")
	mentions(t, applyFails(t, w), "401")
}

package acceptance_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

func TestBadJSONFailsThePlanWithItsPlace(t *testing.T) {
	t.Parallel()
	nodes := map[string]string{
		`raid_config = "{\n  \"hardwareRAIDVolumes\": [,]\n}"`:                               "Line 2, column 27",
		`raid_config = jsonencode({ hardwareRAIDVolumes = [{ level = 1 }, { level = 7 }] })`: "hardwareRAIDVolumes[1].level",
		`raid_config = jsonencode({ hardwareRAIDVolumes = [{ level = 1, size = 9 }] })`:      `hardwareRAIDVolumes[0]: unknown field "size"`,
		`bios_settings = jsonencode([{ name = "Turbo" }])`:                                   "[0].value",
		`bios_settings = jsonencode({ Turbo = "On" })`:                                       "Expected a list",
		`properties = { disks = "{\"count\": }" }`:                                           "disks",
		`driver_info = { options = "{\"a\": 1,}" }`:                                          "options",
	}
	deployments := map[string]string{
		`deploy_steps = "[{]"`: "Line 1, column 3",
		`deploy_steps = jsonencode([{ interface = "deploy", step = "write" }])`: "[0].priority",
		`instance_info = { traits = "[\"CUSTOM_A\",]" }`:                        "traits",
		`metadata = "{\"hostname\": }"`:                                         "JSON",
		`network_data = ["eth0"]`:                                               "object",
	}
	ironic := testbed.New(t)
	config, places := providerBlock(ironic), map[string]string{}
	for argument, place := range nodes {
		config += block(`resource "ironic_node" "`+strings.Repeat("n", len(places)+1)+`"`, fakeHardware, "clean = true", argument)
		places[argument] = place
	}
	for argument, place := range deployments {
		config += block(`resource "ironic_deployment" "`+strings.Repeat("d", len(places)+1)+`"`, `node_uuid = "host"`, argument)
		places[argument] = place
	}

	errors := workspace(t, config).PlanErrors()
	for argument, place := range places {
		at := slices.IndexFunc(errors, func(found testbed.Diagnostic) bool {
			if strings.HasPrefix(argument, "bios_settings") { // Its line may hold a password, so the error names it instead.
				return strings.Contains(found.Summary, "bios_settings") && strings.Contains(found.Detail, place)
			}
			return strings.Contains(found.Snippet.Code, argument)
		})
		if at < 0 {
			t.Errorf("no error points at %s", argument)
			continue
		}
		mentions(t, errors[at].Summary+" "+errors[at].Detail, place)
	}
	equal(t, "requests to Ironic", ironic.Requests(), nil)
}

func TestSettingThatIsTooNewNamesBothVersions(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a server that is older than the real one", fakeironic.Options{MaxVersion: "1.58"})
	h := newRunningHost(t, ironic)
	writes := len(ironic.Writes())

	for needs, config := range map[string]string{
		"Lessee needs API version 1.65":             nodeBlock(h.name, fakeHardware, `lessee = "them"`) + deploymentBlock(h.image),
		"firmware_interface needs API version 1.86": nodeBlock(h.name, fakeHardware, `firmware_interface = "fake"`) + deploymentBlock(h.image),
		// A replacement must not undeploy the host before it finds that it cannot deploy.
		"deploy_steps needs API version 1.69": availableNodeBlock(h.name) +
			deploymentBlock(h.image, `deploy_steps = jsonencode([{ interface = "deploy", step = "install_coreos", priority = 80 }])`),
	} {
		h.w.Write("main.tf", providerBlock(ironic)+config)
		mentions(t, applyFails(t, h.w), needs, "1.58")
	}
	equal(t, "writes", len(ironic.Writes()), writes)
}

func TestSettingThatIsNewerThanThePinNamesBothVersions(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w := workspace(t, providerBlock(ironic, `microversion = "1.56"`)+nodeBlock(ironic.Name("host"), fakeHardware, `lessee = "them"`))
	mentions(t, applyFails(t, w), "Lessee", "1.65", "1.56")
	equal(t, "writes", ironic.Writes(), nil)
}

func TestUserDataURLFailsBeforeTheNodeIsTouched(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/huge":
			_, _ = io.WriteString(w, strings.Repeat("x", userdata.MaxBytes+1))
		case r.URL.Path == "/config" && r.Header.Get("X-Token") == "open":
			_, _ = io.WriteString(w, "fetched")
		default:
			http.Error(w, "<html>Nothing here</html>", http.StatusNotFound)
		}
	}))
	server.Config.ErrorLog = log.New(t.Output(), "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	trusted := text("user_data_url_ca_cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	from := func(path string) string { return text("user_data_url", server.URL+path) }
	failures := map[string][]string{
		"404":                   {from("/missing"), trusted},
		"user_data_url_ca_cert": {from("/other")},
		"limit of 16 MiB":       {from("/huge"), trusted},
	}

	ironic := testbed.New(t)
	name, image := ironic.Name("host"), ownImage(emptyCache(t), "os.qcow2")
	node := providerBlock(ironic) + availableNodeBlock(name)
	w := workspace(t, node)
	apply(w)
	allFail := func() {
		t.Helper()
		writes := len(ironic.Writes())
		for says, arguments := range failures {
			w.Write("main.tf", node+deploymentBlock(append(arguments, image)...))
			mentions(t, applyFails(t, w), says, "not touched")
		}
		equal(t, "writes", len(ironic.Writes()), writes)
	}
	allFail()

	reportedApply(w, node+deploymentBlock(image, from("/config"), trusted, `user_data_url_headers = { X-Token = "open" }`, `user_data = "loses"`))
	equal(t, "user data", configDrive(t, ironic, name).Text("user_data"), "fetched")

	// A replacement must not undeploy the host for data that it cannot get.
	allFail()
	w.Write("main.tf", node+deploymentBlock(image, from("/config"), trusted))
	out, _ := w.Try("apply", "-auto-approve", "-replace=ironic_deployment.host")
	mentions(t, out, "404")
	receivedVerbs(t, ironic, name, "manage", "provide", "active")
}

func TestValuesReadFromFilesLoseTheirLineEnds(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, `conductor_group = "\ufeff\r\n"`,
		`driver_info = { redfish_username = "\ufeffops\r\n" }`, `properties = { cpu_arch = " x86_64\n" }`, `extra = { note = "kept\n" }`))
	apply(w)
	holds(t, ironic.Node(name), fields{"driver_info.redfish_username": "ops", "properties.cpu_arch": "x86_64", "extra.note": "kept\n"})
	plansNothing(t, w)
}

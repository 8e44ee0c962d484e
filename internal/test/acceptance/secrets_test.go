package acceptance_test

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// written returns the bodies of all the writes that Ironic accepted. Ironic masks a password in
// its replies, so only these show that one reached it.
func written(ironic *testbed.Ironic) string {
	var bodies strings.Builder
	for _, request := range ironic.Writes() {
		if request.Status/100 == 2 {
			bodies.WriteString(request.Body + "\n")
		}
	}
	return bodies.String()
}

func TestRotatedPasswordReachesIronicAndTheMaskNeverDoes(t *testing.T) {
	t.Parallel()
	for form, argument := range map[string]string{
		"redfish":     `bmc = { address = "redfish://127.0.0.1:3/redfish/v1/Systems/1", username = "admin", password = %q }`,
		"driver_info": "driver = \"ipmi\"\n" + `driver_info = { ipmi_address = "127.0.0.1", ipmi_port = "4", ipmi_password = %q }`,
	} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			config := func(password string) string {
				return providerBlock(ironic) + nodeBlock(ironic.Name("host"), fmt.Sprintf(argument, password))
			}
			runSteps(t, resource.TestStep{
				Config: config("first-secret"),
				Check:  then(func() { mentions(t, written(ironic), "first-secret") }),
			}, resource.TestStep{
				Config:           config("second-secret"),
				ConfigPlanChecks: plans("ironic_node.host", plancheck.ResourceActionUpdate),
				Check: then(func() {
					mentions(t, written(ironic), "second-secret")
					omits(t, "what Ironic was sent", written(ironic), "******")
				}),
			})
		})
	}
}

func TestWriteOnlySecretsReachIronicButNotTheState(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	name := ironic.Name("host")
	config := func(password string, version int) string {
		return providerBlock(ironic) + nodeBlock(name, fakeHardware, "available = true", block("bmc =",
			text("address", "ipmi://127.0.0.1:"+images.Port), `username = "admin"`,
			text("password_wo", password), fmt.Sprint("password_wo_version = ", version),
		)) + deploymentBlock(ownImage(images, "os.qcow2"), `user_data_wo = "user-data-secret"`, "user_data_wo_version = 1")
	}
	w := workspace(t, config("first-secret", 1))
	w.RequireVersion("1.11.0", "write-only arguments")
	apply(w)
	mentions(t, written(ironic), "first-secret")
	equal(t, "user data", configDrive(t, ironic, name).Text("user_data"), "user-data-secret")
	omits(t, "the state", w.Read("terraform.tfstate"), "first-secret", "user-data-secret")

	w.Write("main.tf", config("second-secret", 1))
	plansNothing(t, w)

	w.Write("main.tf", config("second-secret", 2))
	apply(w)
	mentions(t, written(ironic), "second-secret")
	omits(t, "the state", w.Read("terraform.tfstate"), "second-secret", "user-data-secret")
	receivedVerbs(t, ironic, name, "manage", "provide", "active")
}

func TestSecretsStayOutOfTraceLogsOutputAndUnmaskedFields(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.NewBehind(t, testbed.Front{Username: "operator", Password: "api-secret"}), emptyCache(t)
	name := ironic.Name("host")
	config := func(password string) string {
		return providerBlock(ironic, `auth_strategy = "http_basic"`, `ironic_username = "operator"`, `ironic_password = "api-secret"`) +
			nodeBlock(name, fakeHardware, "available = true", `driver_info = { snmp_password = "driver-secret" }`, block("bmc =",
				text("address", "ipmi://127.0.0.1:"+images.Port), `username = "admin"`, text("password", password))) +
			deploymentBlock(ownImage(images, "os.qcow2"), `user_data = "user-data-secret"`)
	}
	secrets := []string{"api-secret", "first-secret", "second-secret", "driver-secret", "user-data-secret", "operator:api-secret"}
	for _, secret := range slices.Clone(secrets) {
		secrets = append(secrets, base64.RawStdEncoding.EncodeToString([]byte(secret)))
	}
	w := workspace(t, config("first-secret"))
	w.Env = []string{"TF_LOG=TRACE", "TF_LOG_PATH=" + filepath.Join(w.Dir, "trace.log")}

	output := apply(w)
	w.Write("main.tf", config("second-secret"))
	output += apply(w)
	omits(t, "the node", ironic.Node(name).Text(), secrets...)
	output += w.Run("destroy", "-auto-approve")

	log := w.Read("trace.log")
	if !strings.Contains(log, "tf_resource_type=ironic_deployment") {
		t.Error("the log holds nothing from the provider")
	}
	omits(t, "the log", log, secrets...)
	omits(t, "Terraform's output", output, secrets...)
}

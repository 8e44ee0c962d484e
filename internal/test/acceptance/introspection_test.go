package acceptance_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// dataBlock declares a data source and outputs the whole of it as "found".
func dataBlock(kind string, arguments ...string) string {
	return block(`data "`+kind+`" "found"`, arguments...) + block(`output "found"`, "value = data."+kind+".found")
}

// dataOutput reads an output from the state, which saves a Terraform command.
func dataOutput(w *testbed.Workspace, name string) testbed.Object {
	return testbed.ParseObject(w.Read("terraform.tfstate")).Object("outputs", name, "value")
}

func TestIntrospectionFromTheInspectorWithItsOwnCredentials(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "there is no real inspector", fakeironic.Options{RichInspection: true})
	inspector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if username, password, _ := r.BasicAuth(); username != "inspector" || password != "inspector-secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		ironic.Fake.ServeHTTP(w, r)
	}))
	t.Cleanup(inspector.Close)
	config := func(password, node string) string {
		return providerBlock(ironic, text("inspector", inspector.URL+"/v1/"), `microversion = "1.56"`, `auth_strategy = "http_basic"`,
			`ironic_username = "operator"`, `ironic_password = "api-secret"`, `inspector_username = "inspector"`, text("inspector_password", password)) +
			nodeBlock("host", fakeHardware, "inspect = true", `ports = [{ address = "`+ironic.MAC(1)+`" }]`) +
			dataBlock("ironic_introspection", "uuid = "+node)
	}
	w := workspace(t, config("inspector-secret", "ironic_node.host.id"))
	apply(w)

	found := dataOutput(w, "found")
	holds(t, found, fields{"finished": "true", "state": "finished", "error": "", "cpu_arch": "x86_64", "cpu_count": "32", "memory_mb": "65536"})
	equal(t, "first interface", found.Objects("interfaces")[0], testbed.Object{"name": "eno1", "mac": ironic.MAC(1), "ip": "192.0.2.10"})
	for _, name := range []string{"started_at", "finished_at"} {
		if _, err := time.Parse(time.RFC3339, found.Text(name)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	plansNothing(t, w)

	w.Write("main.tf", config("wrong-secret", "ironic_node.host.id"))
	failure := applyFails(t, w)
	mentions(t, failure, "401", "inspector_password")
	omits(t, "the error", failure, "wrong-secret")

	w.Write("main.tf", config("inspector-secret", `"`+ironic.Enrol("new")+`"`))
	mentions(t, applyFails(t, w), "never inspected", "inspect = true")
}

func TestIntrospectionThatFailedIsAResult(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "it needs an inspection that fails", fakeironic.Options{RichInspection: true})
	node := ironic.Enrol("host")
	ironic.Provision(node, "manage")
	ironic.Fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepInspect, Message: "no disks"})
	ironic.Call(http.MethodPut, "/v1/nodes/host/states/provision", testbed.Object{"target": "inspect"})
	for _, inspector := range []string{"", ironic.URL} {
		w := workspace(t, providerBlock(ironic, text("inspector", inspector))+dataBlock("ironic_introspection", text("uuid", node)))
		apply(w)

		holds(t, dataOutput(w, "found"), fields{"finished": "true", "state": "error", "interfaces": "[]", "cpu_count": "0"})
		mentions(t, dataOutput(w, "found").Text("error"), "no disks")
	}
}

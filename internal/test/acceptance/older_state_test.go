package acceptance_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	metal3Provider    = "openshift-metal3"
	communityProvider = "metal3-community"
	olderBMCPassword  = "dummy-bmc-password"
)

// olderHost is a running host as an older provider left it: in Ironic, and in a workspace with
// that provider's configuration and state.
type olderHost struct {
	*testbed.Workspace
	t          *testing.T
	ironic     *testbed.Ironic
	name, uuid string
}

func newOlderHost(t *testing.T, provider string) *olderHost {
	t.Helper()
	ironic, images := testbed.New(t), emptyCache(t)
	h := &olderHost{Workspace: testbed.NewWorkspace(t), t: t, ironic: ironic, name: ironic.Name("kept"), uuid: uuid.NewString()}
	allocation, port := uuid.NewString(), uuid.NewString()
	image := testbed.Object{"image_source": images.URL + "/NEW.qcow2", "image_checksum": images.AddImage("/NEW.qcow2", "a system")}

	// Tests share the real Ironic, so each needs its own names and addresses.
	own := strings.NewReplacer(
		"a-l-keep", h.name, "a-c-keep", h.name,
		"f3508262-f99c-41e6-8971-bb7bebabc323", h.uuid, "9d33919b-5b06-49ea-abf1-97a4c1a4c263", h.uuid,
		"f93b57ed-595a-4c3e-8474-9091c694a21d", allocation, "cd7c1c7f-bc5c-4de3-abcb-bb7abbe7ad00", allocation,
		"cb895676-f65f-40d8-81d4-cd26158e36d5", port,
		"52:7b:da:94:93:00", ironic.MAC(0), "52:8a:8c:26:46:00", ironic.MAC(0), "52:7b:da:94:93:01", ironic.MAC(1),
		"http://127.0.0.1:16501", images.URL, "26c53f3beca4e0b02e09d335257826fd", image.Text("image_checksum"),
	)
	h.CopyFrom(filepath.Join("testdata", "older", provider))
	h.Write("main.tf", own.Replace(h.Read("main.tf")))
	h.Write("terraform.tfstate", own.Replace(h.Read("terraform.tfstate")))
	h.Write("provider.tf", providerBlock(ironic))
	h.Write("versions.tf", strings.Replace(testbed.RequiredProviders, "metalseed", provider, 1))

	ironic.Call(http.MethodPost, "/v1/nodes", testbed.Object{
		"uuid": h.uuid, "name": h.name, "resource_class": h.name, "driver": "fake-hardware",
		"driver_info": testbed.Object{"ipmi_address": "127.0.0.1", "ipmi_username": "admin", "ipmi_password": olderBMCPassword},
		"properties":  testbed.Object{"cpu_arch": "x86_64", "local_gb": "50", "root_device": testbed.Object{"name": "/dev/sda"}},
	})
	ironic.Call(http.MethodPost, "/v1/ports", testbed.Object{"uuid": port, "node_uuid": h.uuid, "address": ironic.MAC(0), "pxe_enabled": true})
	if provider == metal3Provider {
		ironic.Call(http.MethodPost, "/v1/ports", testbed.Object{"node_uuid": h.uuid, "address": ironic.MAC(1), "pxe_enabled": false})
		ironic.Set(h.uuid, "/extra/rack", "r1")
		ironic.Set(h.uuid, "/instance_info", image)
	} else {
		ironic.Set(h.uuid, "/automated_clean", true) // And it never sent the image.
	}
	ironic.Call(http.MethodPut, "/v1/nodes/"+h.uuid+"/states/power", testbed.Object{"target": "power off"})
	ironic.Provision(h.uuid, "manage", "provide", "active")
	// An allocation that names its node needs no waiting for.
	ironic.Call(http.MethodPost, "/v1/allocations", testbed.Object{"uuid": allocation, "name": h.name + "-alloc", "resource_class": h.name, "node": h.uuid})
	return h
}

// switched returns an older host whose source and configuration have been changed to this provider's.
func switched(t *testing.T, provider string) *olderHost {
	t.Helper()
	h := newOlderHost(t, provider)
	h.Write("versions.tf", testbed.RequiredProviders)
	h.rewrite("terraform.tfstate", provider+"/ironic", "metalseed/ironic")
	if provider == communityProvider {
		h.liftRootDevice()
	}
	return h
}

func (h *olderHost) liftRootDevice() {
	h.rewrite("main.tf", `, root_device = { name = "/dev/sda" } }`, " }\n  root_device = { name = \"/dev/sda\" }")
}

func (h *olderHost) rewrite(file, before, after string) {
	h.t.Helper()
	content := h.Read(file)
	if !strings.Contains(content, before) {
		h.t.Fatalf("%s lacks %q:\n%s", file, before, content)
	}
	h.Write(file, strings.ReplaceAll(content, before, after))
}

// stored sets attributes, given as a JSON object, in the state of the resource of a type.
func (h *olderHost) stored(typeName, attributes string) {
	h.t.Helper()
	state := testbed.ParseObject(h.Read("terraform.tfstate"))
	for _, resource := range state.Objects("resources") {
		if resource.Text("type") == typeName {
			maps.Copy(resource.Objects("instances")[0].Object("attributes"), testbed.ParseObject(attributes))
		}
	}
	encoded, err := json.Marshal(state)
	if err != nil {
		h.t.Fatal(err)
	}
	h.Write("terraform.tfstate", string(encoded))
}

func (h *olderHost) plansOnlyInPlace() {
	h.t.Helper()
	for address, action := range h.Changes() {
		if action != "update" && action != "move" {
			h.t.Fatalf("the plan for %s is %q:\n%s", address, action, h.Run("plan"))
		}
	}
}

// staysUntouched checks the end of a migration.
func (h *olderHost) staysUntouched() {
	h.t.Helper()
	plansNothing(h.t, h.Workspace)
	for _, write := range h.ironic.Writes() {
		if write.Method != http.MethodPatch || !strings.HasPrefix(write.Path, "/v1/nodes/") {
			h.t.Errorf("sent %s %s %s", write.Method, write.Path, write.Body)
		}
		omits(h.t, "a request", write.Body, "******", `"remove"`)
	}
	holds(h.t, h.ironic.Node(h.uuid), fields{"provision_state": "active", "properties.root_device.name": "/dev/sda"})
}

func (h *olderHost) migrates() {
	h.t.Helper()
	h.plansOnlyInPlace()
	omits(h.t, "the apply", apply(h.Workspace), "Warning: Host")
	h.staysUntouched()
}

func (h *olderHost) sentThePassword() bool {
	for _, write := range h.ironic.Writes() {
		if strings.Contains(write.Body, olderBMCPassword) {
			return true
		}
	}
	return false
}

package fakeironic_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

func TestFailStep(t *testing.T) {
	for _, tc := range []struct {
		step        fakeironic.Step
		verbs, want string
	}{
		{fakeironic.StepVerify, "manage", `{"provision_state":"enroll","target_provision_state":null}`},
		{fakeironic.StepInspect, "manage inspect", `{"provision_state":"inspect failed","inspection_finished_at":null}`},
		{fakeironic.StepClean, "manage provide", `{"provision_state":"clean failed","maintenance":true,"fault":"clean failure"}`},
		{fakeironic.StepDeploy, "manage provide active", `{"provision_state":"deploy failed","target_provision_state":"active"}`},
		{fakeironic.StepUndeploy, "manage adopt deleted", `{"provision_state":"error","instance_info":{}}`},
		{fakeironic.StepAdopt, "manage adopt", `{"provision_state":"adopt failed"}`},
	} {
		t.Run(string(tc.step), func(t *testing.T) {
			fake, c := newFake(t, fakeironic.Options{})
			fake.FailStep(fakeironic.StepFault{Node: "a", Step: tc.step, Message: "broken"})
			c.enrol("a", `,"instance_info":{"k":"v"}`)
			c.enrol("spared", "")
			c.drive("a", strings.Fields(tc.verbs)...).has(tc.want).has(`{"last_error":"broken"}`)
			c.drive("spared", strings.Fields(tc.verbs)...).has(`{"last_error":null}`)
		})
	}
}

func TestStepFaultRunsOut(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepPower, Message: "no answer", Times: 1})
	fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepAllocate, Message: "no luck", Times: 1})
	c.enrol("a", `,"resource_class":"pool"`)
	c.drive("a", "manage", "provide")
	c.setPower("a", "power on").has(`{"power_state":null,"last_error":"no answer"}`)
	c.setPower("a", "power on").has(`{"power_state":"power on","last_error":null}`)
	c.allocate(`{"resource_class":"pool"}`).has(`{"state":"error","last_error":"no luck"}`)
	c.allocate(`{"resource_class":"pool"}`).has(`{"state":"active"}`)
}

func TestStalledStep(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	fake.FailStep(fakeironic.StepFault{Step: fakeironic.StepInspect, Stall: true})
	for _, name := range []string{"released", "aborted"} {
		c.enrol(name, "")
		c.drive(name, "manage")
		c.expect(202, provision(name), target("inspect"))
		c.get("/v1/nodes/" + name).has(`{"provision_state":"inspect wait"}`)
	}
	c.at("1.38").get("/v1/nodes/released").has(`{"provision_state":"inspecting"}`)
	c.drive("aborted", "abort")
	fake.ClearFaults()
	c.get("/v1/nodes").has(`{"nodes.0.provision_state":"manageable","nodes.1.provision_state":"inspect failed"}`)
}

func TestFailRequests(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	fake.FailRequests(fakeironic.RequestFault{Method: "POST", Path: "nodes$", Status: 503, Message: "busy", Times: 1})
	c.get("/v1/nodes")
	c.refuses(503, "POST /v1/nodes", `{"driver":"fake-hardware","name":"a"}`, "busy")
	c.enrol("a", "")
}

func TestLostReplyStillDoesTheWork(t *testing.T) {
	fake := fakeironic.New(fakeironic.Options{})
	server := httptest.NewServer(fake)
	defer server.Close()
	c := client{t, server.Client().Transport, server.URL, "latest"}
	c.enrol("a", "")
	fake.FailRequests(fakeironic.RequestFault{Method: "DELETE", LoseReply: true})
	req, err := http.NewRequestWithContext(t.Context(), http.MethodDelete, server.URL+"/v1/nodes/a", nil)
	if err != nil {
		t.Fatal(err)
	}
	if resp, err := server.Client().Do(req); err == nil {
		_ = resp.Body.Close()
		t.Errorf("got the reply %s", resp.Status)
	}
	c.expect(404, "GET /v1/nodes/a", "")
}

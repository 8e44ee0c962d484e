package fakeironic_test

import (
	"errors"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

func TestControlRoutes(t *testing.T) {
	_, c := newFake(t, fakeironic.Options{})
	c.refuses(400, "POST /fake/step-faults", `{"step":"boot"}`, "is not one of")
	c.refuses(400, "POST /fake/request-faults", `{"path":"("}`, "missing closing )")
	c.expect(204, "POST /fake/step-faults", `{"step":"clean","message":"broken"}`)
	c.enrol("a", "")
	c.drive("a", "manage", "provide").has(`{"last_error":"broken"}`)
	c.expect(204, "POST /fake/request-faults", `{}`)
	c.expect(500, "GET /v1/nodes", "")
	c.get("/fake/disk-events").has(`{"disk_events.0.node_name":"a","disk_events.0.kind":"clean"}`)
	c.expect(204, "DELETE /fake/faults", "")
	c.get("/v1/nodes")
}

func TestForceState(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	c.enrol("a", "")
	if fake.ForceState("a", "lost") == nil || fake.ForceState("b", "active") == nil {
		t.Error("accepted an unknown state or node")
	}
	if err := fake.ForceState("a", "wait call-back"); err != nil {
		t.Fatal(err)
	}
	c.get("/v1/nodes/a").has(`{"provision_state":"wait call-back","target_provision_state":"active"}`)
	c.drive("a", "deleted").has(`{"provision_state":"available"}`)
}

func TestRestoringABackupUndoesLaterChanges(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	c.enrol("a", "")
	c.expect(200, "PATCH /v1/nodes/a", `[{"op":"add","path":"/extra/rack","value":{"row":1}}]`)
	restore := fake.Backup()
	c.expect(200, "PATCH /v1/nodes/a", `[{"op":"add","path":"/extra/rack/row","value":2}]`)
	c.drive("a", "manage")
	c.enrol("b", "")
	restore()
	c.get("/v1/nodes/a").has(`{"provision_state":"enroll","extra.rack.row":1}`)
	c.expect(404, "GET /v1/nodes/b", "")
}

func TestAnImageThatCannotBeWrittenFailsTheDeploy(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{WriteImage: func(source string) error { return errors.New(source + " is corrupt") }})
	c.enrol("a", "")
	c.drive("a", "manage", "provide")
	c.expect(200, "PATCH /v1/nodes/a", `[{"op":"add","path":"/instance_info/image_source","value":"http://images.test/os"}]`)
	c.drive("a", "active").mentions("last_error", "http://images.test/os is corrupt")
	if state := fake.RestingState("a"); state != "deploy failed" {
		t.Errorf("the node is %q", state)
	}
}

func TestSetDrivers(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{})
	c.enrol("a", "")
	fake.SetDrivers("ipmi")
	c.get("/v1/drivers").has(`{"drivers.#":1,"drivers.0.name":"ipmi"}`)
	c.refuses(404, provision("a"), target("manage"), "No valid host was found")
	c.refuses(400, "DELETE /v1/nodes/a", "", "No valid host was found")
	fake.SetDrivers()
	c.expect(503, "POST /v1/nodes", `{"driver":"ipmi"}`)
}

func TestHideFromListsAndPageLimit(t *testing.T) {
	fake, c := newFake(t, fakeironic.Options{PageLimit: 2})
	fake.HideFromLists("a")
	for _, name := range []string{"a", "b", "c", "d"} {
		c.enrol(name, "")
	}
	c.get("/v1/nodes?limit=10").has(`{"nodes.#":2,"nodes.0.name":"b"}`).mentions("next", "limit=2")
	c.get("/v1/nodes/a")
}

func TestBasicAuthentication(t *testing.T) {
	_, c := newFake(t, fakeironic.Options{Username: "admin", Password: "secret"})
	c.get("/v1")
	c.expect(401, "GET /v1/nodes", "").has(`{"error.message":"Authorization required"}`)
	c.url = "http://admin:wrong@ironic.test"
	c.expect(401, "GET /v1/nodes", "").has(`{"error.message":"Incorrect username or password"}`)
	c.url = "http://admin:secret@ironic.test"
	c.get("/v1/nodes")
}

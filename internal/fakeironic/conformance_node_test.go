package fakeironic_test

import "strings"

func versions(c client) {
	c.at("").get("/").has(`{"default_version.version":"1.82","default_version.min_version":"1.1","versions.0.id":"v1"}`)
	header := c.at("").get("/v1/").has(`{"id":"v1","version.version":"1.82"}`).header
	for name, want := range map[string]string{"Minimum-Version": "1.1", "Maximum-Version": "1.82", "Version": "1.1"} {
		if got := header.Get("X-OpenStack-Ironic-API-" + name); got != want {
			c.t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	c.at("1.200").expect(406, "GET /v1/nodes", "").mentions("error_message", "[1.1, 1.82]")
	c.enrol("versions", "")
	c.at("1.50").get("/v1/nodes/versions").has(`{"owner":null,"description":"absent"}`)
	c.at("1.50").expect(406, "POST /v1/nodes", `{"driver":"fake-hardware","description":"x"}`)
	c.at("1.50").expect(406, "PATCH /v1/nodes/versions", add("/lessee", `"x"`))
	c.at("1.50").expect(406, "GET /v1/nodes?fields=uuid,lessee", "")
	c.at("1.50").expect(404, "GET /v1/allocations", "")
	c.at("1.16").expect(406, provision("versions"), target("adopt"))
	c.at("1.10").expect(201, "POST /v1/nodes", `{"driver":"fake-hardware"}`).has(`{"provision_state":"available"}`)
}

func drivers(c client) {
	c.get("/v1/drivers").has(`{"drivers.0.type":"dynamic","drivers.0.default_boot_interface":"absent"}`)
	c.get("/v1/drivers?detail=true").has(`{"drivers.0.default_network_interface":"noop"}`)
	c.get("/v1/drivers/redfish").has(`{"default_power_interface":"redfish","default_deploy_interface":"direct"}`).
		mentions("enabled_boot_interfaces", "redfish-virtual-media")
	c.refuses(404, "GET /v1/drivers/none", "", "Could not find the following driver(s) or hardware type(s): none.")
	c.refuses(400, "POST /v1/nodes", `{"driver":"none"}`, "No valid host was found")
	c.refuses(400, "POST /v1/nodes", `{"driver":"ipmi","boot_interface":"redfish-virtual-media"}`, "is not supported by hardware type")
	c.refuses(400, "POST /v1/nodes", `{"driver":"ipmi","boot_interface":"none"}`, "Could not find the following interface")

	c.enrol("drivers", "")
	c.expect(400, "PATCH /v1/nodes/drivers", add("/driver", `"ipmi"`))
	c.expect(200, "PATCH /v1/nodes/drivers?reset_interfaces=true", add("/driver", `"ipmi"`)).has(`{"power_interface":"ipmitool"}`)
}

func enrolment(c client) {
	const id = "6d1c1f0e-0000-4000-8000-000000000001"
	c.enrol("enrolment", `,"uuid":"`+id+`","instance_info":{"a":1}`)
	c.get("/v1/nodes/" + id).has(`{"name":"enrolment","provision_state":"enroll","provision_updated_at":null,"power_state":null,
		"instance_info":{"a":1},"traits":[],"extra":{},"automated_clean":null,"conductor_group":"","deploy_interface":"fake"}`)
	c.refuses(409, "POST /v1/nodes", `{"driver":"fake-hardware","name":"enrolment"}`, "A node with name enrolment already exists.")
	c.refuses(409, "POST /v1/nodes", `{"driver":"fake-hardware","uuid":"`+id+`"}`, "A node with UUID "+id+" already exists.")
	c.refuses(400, "POST /v1/nodes", `{"driver":"fake-hardware","owner":"me"}`, "an owner other than your own project")
	for _, bad := range []string{`"name":"a b"`, `"name":"detail"`, `"name":""`, `"colour":"red"`, `"traits":[]`, `"protected":true`, `"extra":[]`, `"uuid":"x"`} {
		c.expect(400, "POST /v1/nodes", `{"driver":"fake-hardware",`+bad+`}`)
	}
	c.expect(204, "DELETE /v1/nodes/enrolment", "")
	c.refuses(404, "GET /v1/nodes/enrolment", "", "Node enrolment could not be found.")
}

func masking(c client) {
	const secrets = `{"ipmi_password":"p","deep":{"Secret_x":"s"},"list":[{"password":"p"}],"url":"http://h/x?token=a&y=1","user":"u"}`
	const hidden = `{"ipmi_password":"******","deep":{"Secret_x":"******"},"list":[{"password":"p"}],"url":"http://h/x?token=******","user":"u"}`
	c.enrol("masking", `,"driver_info":`+secrets+`,"instance_info":`+secrets+`,"extra":`+secrets)
	c.get("/v1/nodes/masking").has(`{"driver_info":` + hidden + `,"instance_info":` + hidden + `,"extra":` + secrets + `}`)
	c.expect(200, "PATCH /v1/nodes/masking", add("/instance_info", `{"image_url":"u","configdrive":{"user_data":"d"}}`)).
		has(`{"instance_info":{"image_url":"******","configdrive":"******"}}`)
}

func patching(c client) {
	const patch = "PATCH /v1/nodes/patching"
	c.enrol("patching", `,"extra":{"a":{"b":[1]}}`)
	c.expect(200, patch, add("/owner", `"me"`)).has(`{"owner":"me"}`)
	c.expect(200, patch, add("/extra/a/b/-", "2")).has(`{"extra":{"a":{"b":[1,2]}}}`)
	c.refuses(400, patch, add("/extra/a.b", "1"), "does not match")
	c.refuses(400, patch, add("/provision_state", `"active"`), "Cannot patch /provision_state")
	c.refuses(400, patch, add("/traits", `[]`), "Cannot patch /traits")
	c.refuses(400, patch, `[{"op":"replace","path":"/extra/none","value":1}]`, "non-existent object")
	c.refuses(400, patch, `[{"op":"remove","path":"/extra/a"},{"op":"remove","path":"/extra/none"}]`, "non-existent object")
	c.get("/v1/nodes/patching").has(`{"extra.a.b.#":2}`)
	c.expect(200, patch, `[{"op":"remove","path":"/owner"},{"op":"remove","path":"/extra"},{"op":"remove","path":"/boot_interface"}]`).
		has(`{"owner":null,"extra":{},"boot_interface":"fake"}`)
	c.expect(200, patch, add("/automated_clean", `"False"`)).has(`{"automated_clean":false}`)
	c.expect(200, patch, add("/instance_uuid", `"6d1c1f0e-0000-4000-8000-000000000002"`))
	c.refuses(409, patch, add("/instance_uuid", `"6d1c1f0e-0000-4000-8000-000000000003"`), "is associated with instance")
	c.refuses(409, "DELETE /v1/nodes/patching", "", "is associated with instance")
	c.refuses(409, patch, add("/protected", "true"), "can only be made protected")
}

func listing(c client) {
	for _, name := range []string{"list-a", "list-b", "list-c"} {
		c.enrol(name, `,"resource_class":"listed"`)
	}
	const list = "/v1/nodes?resource_class=listed"
	first := c.get(list + "&limit=2").has(`{"nodes.#":2,"nodes.0.name":"list-a","nodes.0.driver":"absent"}`)
	marker := "marker=" + first.text("nodes.1.uuid")
	first.mentions("next", marker)
	if strings.Contains(first.text("next"), "resource_class") {
		c.t.Errorf("next keeps the filter: %s", first.text("next"))
	}
	c.get(list + "&limit=2&" + marker).has(`{"nodes.#":1,"nodes.0.name":"list-c","next":"absent"}`)
	c.get(list + "&sort_key=name&sort_dir=desc").has(`{"nodes.0.name":"list-c"}`)
	c.get(list + "&fields=name,last_error").has(`{"nodes.0.last_error":null,"nodes.0.uuid":"absent"}`)
	c.get(list + "&detail=true").has(`{"nodes.0.driver":"fake-hardware"}`)
	c.get("/v1/nodes/detail?resource_class=listed&maintenance=true").has(`{"nodes":[]}`)
	for _, bad := range []string{"fields=name&detail=true", "fields=uuid,updated_at", "colour=red", "limit=0", "provision_state=lost"} {
		c.expect(400, "GET /v1/nodes?"+bad, "")
	}
	c.expect(404, "GET /v1/nodes?marker=6d1c1f0e-0000-4000-8000-00000000dead", "")
}

func traits(c client) {
	const path = "/v1/nodes/tagged/traits"
	c.enrol("tagged", "")
	c.expect(204, "PUT "+path, `{"traits":["CUSTOM_A"]}`)
	c.expect(204, "PUT "+path+"/HW_CPU_X86_VMX", "")
	c.expect(400, "PUT "+path+"/lower", "")
	c.expect(204, "DELETE "+path+"/CUSTOM_A", "")
	c.refuses(404, "DELETE "+path+"/CUSTOM_A", "", "doesn't have a trait")
	c.get(path).has(`{"traits":["HW_CPU_X86_VMX"]}`)
	c.expect(204, "DELETE "+path, "")
	c.get("/v1/nodes/tagged").has(`{"traits":[]}`)
}

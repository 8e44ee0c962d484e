package fakeironic_test

func (c client) allocate(body string) reply {
	c.t.Helper()
	id := c.expect(201, "POST /v1/allocations", body).has(`{"state":"allocating"}`).text("uuid")
	return c.await("/v1/allocations/"+id, func(r reply) bool { return r.text("state") != "allocating" })
}

func allocations(c client) {
	node := c.enrol("pooled", `,"resource_class":"pool"`)
	c.drive("pooled", "manage", "provide")
	c.allocate(`{"resource_class":"pool"}`).has(`{"state":"error"}`).mentions("last_error", "no available nodes match the resource class pool")
	c.setPower("pooled", "power off")
	c.allocate(`{"resource_class":"pool","traits":["CUSTOM_A"]}`).mentions("last_error", "no suitable nodes have the requested traits CUSTOM_A")
	c.expect(400, "POST /v1/allocations", `{"resource_class":"pool","candidate_nodes":["nobody"]}`)
	c.expect(400, "POST /v1/allocations", `{}`)

	const request = `{"name":"claim","resource_class":"pool","candidate_nodes":["pooled"]}`
	id := c.allocate(request).has(`{"state":"active","node_uuid":"` + node + `","candidate_nodes":["` + node + `"]}`).text("uuid")
	c.settle("pooled").has(`{"instance_uuid":"` + id + `","allocation_uuid":"` + id + `"}`)
	c.refuses(409, "POST /v1/allocations", request, "An allocation with name claim already exists.")
	c.expect(200, "PATCH /v1/allocations/claim", add("/extra/a", `"b"`)).has(`{"extra":{"a":"b"}}`)
	c.expect(400, "PATCH /v1/allocations/claim", add("/resource_class", `"other"`))
	c.get("/v1/allocations?node=pooled").has(`{"allocations.0.state":"active"}`)
	c.drive("pooled", "active")
	c.refuses(409, "DELETE /v1/allocations/claim", "", "Cannot remove allocation")
	c.drive("pooled", "deleted").has(`{"instance_uuid":null,"allocation_uuid":null}`)
	c.refuses(404, "GET /v1/allocations/claim", "", "Allocation claim could not be found.")

	c.allocate(request)
	c.settle("pooled")
	c.expect(204, "DELETE /v1/allocations/claim", "")
	c.get("/v1/nodes/pooled").has(`{"instance_uuid":null}`)
}

func backfill(c client) {
	node := c.enrol("running", "")
	c.refuses(500, "POST /v1/allocations", `{"node":"running"}`, `must be in the "active" state`)
	c.drive("running", "manage", "adopt")
	c.expect(201, "POST /v1/allocations", `{"node":"running","name":"late"}`).has(`{"state":"active","node_uuid":"` + node + `"}`)
	c.get("/v1/nodes/running/allocation").has(`{"name":"late"}`)
}

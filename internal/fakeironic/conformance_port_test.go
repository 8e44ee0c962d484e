package fakeironic_test

func ports(c client) {
	owner := `{"node_uuid":"` + c.enrol("ported", "") + `",`
	path := "/v1/ports/" + c.expect(201, "POST /v1/ports", owner+`"address":"52:54:00:AA:00:01"}`).
		has(`{"address":"52:54:00:aa:00:01","pxe_enabled":true,"local_link_connection":{},"portgroup_uuid":null,"is_smartnic":false}`).text("uuid")
	c.refuses(409, "POST /v1/ports", owner+`"address":"52:54:00:aa:00:01"}`, "A port with MAC address 52:54:00:aa:00:01 already exists.")
	c.expect(400, "POST /v1/ports", owner+`"address":"52-54-00-aa-00-02"}`)
	c.refuses(400, "POST /v1/ports", `{"node_uuid":"6d1c1f0e-0000-4000-8000-00000000dead","address":"52:54:00:aa:00:02"}`, "could not be found")
	c.get("/v1/ports?node=ported").has(`{"ports.#":1,"ports.0.pxe_enabled":"absent"}`)
	c.get("/v1/ports/detail?address=52:54:00:AA:00:01").has(`{"ports.#":1,"ports.0.pxe_enabled":true}`)
	c.refuses(404, "GET /v1/nodes/ported/ports", "", "Portgroup None could not be found.")
	c.expect(400, "PATCH "+path, add("/local_link_connection", `{"port_id":"1"}`))
	c.expect(200, "PATCH "+path, add("/local_link_connection", `{"port_id":"1","switch_id":"0a:1b:2c:3d:4e:5f"}`))

	c.drive("ported", "manage", "provide")
	c.refuses(409, "PATCH "+path, add("/pxe_enabled", "false"), "can not have any connectivity attributes")
	c.expect(200, "PATCH "+path, add("/extra/a", "1"))
	c.expect(204, "DELETE /v1/nodes/ported", "")
	c.refuses(404, "GET "+path, "", "could not be found")
}

func portGroups(c client) {
	owner := `{"node_uuid":"` + c.enrol("bonded", "") + `",`
	group := c.expect(201, "POST /v1/portgroups", owner+`"name":"bond0"}`).
		has(`{"mode":"active-backup","standalone_ports_supported":true,"address":null}`).text("uuid")
	c.refuses(409, "POST /v1/portgroups", owner+`"name":"bond0"}`, "A portgroup with name bond0 already exists.")
	c.expect(200, "PATCH /v1/portgroups/bond0", add("/mode", `"802.3ad"`)).has(`{"mode":"802.3ad"}`)
	port := c.expect(201, "POST /v1/ports", owner+`"address":"52:54:00:bb:00:01","portgroup_uuid":"`+group+`"}`).text("uuid")
	c.refuses(404, "GET /v1/portgroups/bond0/ports", "", "Portgroup bond0 could not be found.")
	c.get("/v1/ports?portgroup=bond0").has(`{"ports.#":1}`)
	c.get("/v1/portgroups?node=bonded").has(`{"portgroups.0.name":"bond0"}`)
	c.refuses(500, "DELETE /v1/portgroups/bond0", "", "FOREIGN KEY constraint failed")
	c.expect(204, "DELETE /v1/ports/"+port, "")
	c.expect(204, "DELETE /v1/portgroups/bond0", "")
}

package fakeironic_test

func lifecycle(c client) {
	id := c.enrol("life", "")
	c.refuses(400, provision("life"), target("provide"), `The requested action "provide" can not be performed on node "`+id+`" while it is in state "enroll".`)
	managed := c.drive("life", "manage").has(`{"provision_state":"manageable","power_state":null}`)
	inspected := c.drive("life", "inspect").has(`{"provision_state":"manageable","properties":{}}`)
	if managed.text("provision_updated_at") == inspected.text("provision_updated_at") {
		c.t.Error("provision_updated_at did not move")
	}
	c.expect(404, "GET /v1/nodes/life/inventory", "")
	c.drive("life", "provide").has(`{"provision_state":"available"}`)

	const withDrive = `{"target":"active","configdrive":{"user_data":"x"}}`
	c.refuses(400, provision("life"), `{"target":"deploy","configdrive":"x"}`, "Adding a config drive is only supported")
	c.refuses(400, provision("life"), `{"target":"active","configdrive":{"colour":"x"}}`, "Invalid configdrive format")
	c.at("1.55").expect(400, provision("life"), withDrive)
	c.expect(400, provision("life"), `{"target":"active","deploy_steps":[{"interface":"deploy","step":"deploy"}]}`)
	c.at("1.68").expect(406, provision("life"), `{"target":"active","deploy_steps":[{"interface":"deploy","step":"deploy","args":{},"priority":1}]}`)
	c.expect(200, "PATCH /v1/nodes/life", add("/instance_uuid", `"`+id+`"`))
	c.expect(202, provision("life"), withDrive)
	c.settle("life").has(`{"provision_state":"active","instance_info.configdrive":"******","power_state":null}`)
	c.drive("life", "rebuild").has(`{"provision_state":"active","instance_uuid":"` + id + `"}`)
	c.drive("life", "undeploy").has(`{"provision_state":"available","instance_info":{},"instance_uuid":null}`)
	c.expect(204, "DELETE /v1/nodes/life", "")
}

func deployedNode(c client) {
	const patch = "PATCH /v1/nodes/deployed"
	c.enrol("deployed", `,"resource_class":"a"`)
	c.drive("deployed", "manage", "provide", "active")
	c.refuses(409, patch, add("/resource_class", `"b"`), "can not have resource_class updated")
	c.refuses(409, patch, add("/raid_interface", `"no-raid"`), "can not have raid_interface updated")
	c.refuses(409, "DELETE /v1/nodes/deployed", "", "Can not delete node")
	c.expect(200, patch, add("/protected", "true"))
	c.refuses(403, provision("deployed"), target("deleted"), "is protected")
	c.refuses(403, provision("deployed"), target("rebuild"), "is protected")
	c.refuses(403, "DELETE /v1/nodes/deployed", "", "is protected")
}

func maintenance(c client) {
	const path = "/v1/nodes/serviced"
	c.enrol("serviced", "")
	c.drive("serviced", "manage", "provide", "active")
	c.expect(202, "PUT "+path+"/maintenance", `{"reason":"fan"}`)
	c.get(path).has(`{"maintenance":true,"maintenance_reason":"fan"}`)
	c.refuses(400, provision("serviced"), target("rebuild"), "because it's in maintenance mode")
	c.expect(200, "PATCH "+path, add("/raid_interface", `"no-raid"`))
	c.expect(202, "DELETE "+path+"/maintenance", "")
	c.get(path).has(`{"maintenance":false,"maintenance_reason":null}`)
	c.expect(200, "PATCH "+path, add("/maintenance", "true"))
	c.expect(204, "DELETE "+path, "")
}

func locks(c client) {
	const locked = "please retry after the current operation is completed."
	id := c.enrol("locked", "")
	c.drive("locked", "manage", "provide", "active")
	c.expect(202, provision("locked"), `{"target":"rescue","rescue_password":"p"}`)
	c.get("/v1/nodes/locked").has(`{"provision_state":"rescuing","target_provision_state":"rescue"}`)
	c.refuses(409, provision("locked"), target("deleted"), "Node "+id+" is locked by host")
	c.refuses(409, "PATCH /v1/nodes/locked", add("/extra/a", "1"), "while a state transition is in progress")
	c.refuses(409, "DELETE /v1/nodes/locked", "", locked)
	c.refuses(409, "PUT /v1/nodes/locked/maintenance", "{}", locked)
	c.refuses(409, "PUT /v1/nodes/locked/traits/CUSTOM_A", "", locked)
	c.refuses(409, "PUT /v1/nodes/locked/states/power", target("power off"), locked)
	c.refuses(409, "POST /v1/ports", `{"node_uuid":"`+id+`","address":"52:54:00:00:09:01"}`, locked)
}

func manualCleaning(c client) {
	const raid = "PUT /v1/nodes/cleaned/states/raid"
	c.enrol("cleaned", "")
	c.drive("cleaned", "manage")
	c.refuses(400, provision("cleaned"), target("clean"), `"clean_steps" is required`)
	c.expect(202, provision("cleaned"), `{"target":"clean","clean_steps":[
		{"interface":"bios","step":"apply_configuration","args":{"settings":[{"name":"Turbo","value":"on"}]}}]}`)
	c.settle("cleaned").has(`{"provision_state":"manageable","last_error":null}`)
	c.get("/v1/nodes/cleaned/bios").has(`{"bios.0.name":"Turbo","bios.0.value":"on"}`)

	c.refuses(400, raid, `{"logical_disks":[{"size_gb":"MAX","raid_level":"7"}]}`, "RAID config validation error")
	c.expect(204, raid, `{"logical_disks":[{"size_gb":"MAX","raid_level":"1"}]}`)
	c.expect(202, provision("cleaned"), `{"target":"clean","clean_steps":[{"interface":"raid","step":"create_configuration"}]}`)
	c.settle("cleaned").
		has(`{"provision_state":"clean failed","target_provision_state":"manageable","maintenance":false,"target_raid_config.logical_disks.#":1}`).
		mentions("last_error", "node does not support this clean step")
	c.expect(200, "PATCH /v1/nodes/cleaned", add("/extra/a", "1"))
	c.drive("cleaned", "manage").has(`{"provision_state":"manageable"}`)
}

func adoption(c client) {
	c.enrol("adopted", "")
	c.drive("adopted", "manage", "adopt").has(`{"provision_state":"active"}`)
	c.expect(400, provision("adopted"), target("abort"))
}

func (c client) setPower(name, state string) reply {
	c.t.Helper()
	c.expect(202, "PUT /v1/nodes/"+name+"/states/power", target(state))
	return c.settle(name)
}

func power(c client) {
	c.enrol("powered", "")
	c.setPower("powered", "power on").has(`{"power_state":"power on"}`)
	c.setPower("powered", "soft power off").has(`{"power_state":"power off"}`)
	c.get("/v1/nodes/powered/states").has(`{"power_state":"power off","provision_state":"enroll"}`)
	c.refuses(400, "PUT /v1/nodes/powered/states/power", target("dim"), "can not be performed")
	c.at("1.26").expect(406, "PUT /v1/nodes/powered/states/power", target("soft power off"))
}

func validation(c client) {
	c.expect(201, "POST /v1/nodes", `{"name":"no-bmc","driver":"ipmi"}`)
	c.get("/v1/nodes/no-bmc/validate").has(`{"power.result":false,"deploy.result":false,"network.result":true}`).mentions("power.reason", "ipmi_address")
	c.drive("no-bmc", "manage").has(`{"provision_state":"enroll"}`).mentions("last_error", "ipmi_address")

	c.enrol("no-image", `,"deploy_interface":"direct","automated_clean":false,"inspect_interface":"no-inspect"`)
	c.drive("no-image", "manage")
	c.refuses(400, provision("no-image"), target("inspect"), "does not support inspect")
	c.drive("no-image", "provide")
	c.refuses(400, provision("no-image"), target("active"), "image_source")
	c.expect(200, "PATCH /v1/nodes/no-image", add("/instance_info/image_source", `"http://127.0.0.1:1/os.qcow2"`))
	c.refuses(400, provision("no-image"), target("active"), "image_checksum")
}

package fakeironic_test

func history(c client) {
	const events = "/v1/nodes/historic/history"
	c.enrol("historic", "")
	c.drive("historic", "manage")
	c.get(events).has(`{"history.#":0}`)
	c.expect(202, provision("historic"), `{"target":"clean","clean_steps":[{"interface":"bios","step":"no_such_step"}]}`)
	c.settle("historic")
	c.get(events).has(`{"history.0.severity":"ERROR","history.0.event_type":"absent"}`)
	c.get(events+"?detail=true").mentions("history.0.event", "no_such_step")
	c.at("1.77").expect(404, "GET "+events, "")
}

func deployTemplates(c client) {
	const (
		create   = "POST /v1/deploy_templates"
		template = "/v1/deploy_templates/CUSTOM_STEPS"
		step     = `{"interface":"bios","step":"factory_reset","args":{"password":"secret"},"priority":10}`
	)
	c.expect(400, create, `{"name":"steps","steps":[`+step+`]}`)
	c.expect(400, create, `{"name":"CUSTOM_STEPS","steps":[]}`)
	c.expect(400, create, `{"name":"CUSTOM_STEPS","steps":[`+step+`,`+step+`]}`)
	c.expect(201, create, `{"name":"CUSTOM_STEPS","steps":[`+step+`]}`)
	c.expect(409, create, `{"name":"CUSTOM_STEPS","steps":[`+step+`]}`)
	c.get(template).has(`{"steps.0.priority":10,"steps.0.args.password":"******"}`)
	c.expect(200, "PATCH "+template, add("/extra/a", "1")).has(`{"extra.a":1}`)
	c.expect(204, "DELETE "+template, "")
	c.expect(404, "GET "+template, "")
}

func vifsOnNoop(c client) {
	const vifs, id = "/v1/nodes/unplugged/vifs", "0b1e4c0e-0000-4000-8000-000000000001"
	c.enrol("unplugged", `,"network_interface":"noop"`)
	c.expect(204, "POST "+vifs, `{"id":"`+id+`"}`)
	c.get(vifs).has(`{"vifs.#":0}`)
	c.expect(204, "DELETE "+vifs+"/"+id, "")
}

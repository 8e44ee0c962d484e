package cli_test

import (
	"strings"
	"testing"
)

func TestFakeIronicFlags(t *testing.T) {
	type exchange struct{ method, path, body, want string }
	create := exchange{"POST", "/v1/nodes", `{"name":"a","driver":"fake-hardware"}`, "201"}
	provision := func(verb string) exchange {
		return exchange{"PUT", "/v1/nodes/a/states/provision", `{"target":"` + verb + `"}`, "202"}
	}
	get := func(path, want string) exchange { return exchange{"GET", path, "", want} }
	for flags, exchanges := range map[string][]exchange{
		"--step-time 0":                      {create, provision("manage"), provision("inspect"), get("/v1/nodes/a/inventory", "physical_mb")},
		"--step-time 1h":                     {create, provision("manage"), get("/v1/nodes/a", "verifying")},
		"--max-version 1.56":                 {get("/v1", `"version":"1.56"`)},
		"--username admin --password secret": {get("/v1/nodes", "401")},
		"--step-time 0 --fail-step verify:a": {create, provision("manage"), get("/v1/nodes/a", "Injected failure of step verify")},
		"--step-time 0 --stall-step verify": {
			create, provision("manage"), get("/v1/nodes/a", "verifying"),
			{"DELETE", "/fake/faults", "", "204"}, get("/v1/nodes/a", `"provision_state":"manageable"`),
		},
		"--fail-request 503:/ports --fault-times 1": {get("/v1/nodes", "200"), get("/v1/ports", "503"), get("/v1/ports", "200")},
		"--lose-reply POST:/nodes":                  {{create.method, create.path, create.body, "EOF"}, get("/v1/nodes/a", "200")},
	} {
		t.Run(flags, func(t *testing.T) {
			url := startServing(t, "fake Ironic", strings.Fields("fake-ironic "+flags)...)
			for _, e := range exchanges {
				expectOutput(t, e.method+" "+e.path, send(t, e.method, url+e.path, e.body), e.want)
			}
		})
	}
}

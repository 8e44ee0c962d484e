package cli_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/cli"
)

// startFakeIronic returns the URL that the command prints. Its clean-up demands a clean exit.
func startFakeIronic(t *testing.T, flags string) string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	output, stdout := io.Pipe()
	var stderr strings.Builder
	exit := make(chan int, 1)
	go func() {
		exit <- cli.Run(ctx, strings.Fields("fake-ironic --listen 127.0.0.1:0 "+flags), "dev", stdout, &stderr)
		_ = stdout.Close()
	}()
	t.Cleanup(func() {
		stop()
		if code := <-exit; code != 0 {
			t.Errorf("exit code %d: %s", code, &stderr)
		}
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	url, found := strings.CutPrefix(strings.TrimSpace(line), "fake Ironic listening on ")
	if !found {
		t.Fatalf("first line is %q, %v", line, err)
	}
	return url
}

// send returns the status and the body as one string, or the error.
func send(t *testing.T, method, url, body string) string {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.Status + " " + string(reply)
}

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
			url := startFakeIronic(t, flags)
			for _, e := range exchanges {
				expectOutput(t, e.method+" "+e.path, send(t, e.method, url+e.path, e.body), e.want)
			}
		})
	}
}

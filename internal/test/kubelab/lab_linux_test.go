// Package kubelab_test applies examples/kubernetes, through a real Ironic, to servers that are sets
// of namespaces. "make test-kubeadm" starts the lab in ./lab and runs the test inside it.
package kubelab_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	roomURL  = "http://127.0.0.1:8000"
	patience = 15 * time.Minute
)

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

// lab is the running lab, as seen from inside it.
type lab struct {
	t   *testing.T
	dir string
}

// server is the number of one of the lab's six servers.
type server int

func (s server) bmc() string { return fmt.Sprintf("redfish+%s/redfish/v1/Systems/%d", roomURL, s) }
func (s server) mac() string { return fmt.Sprintf("52:54:00:00:00:%02x", int(s)) }

// configDrive returns the path of a file of the drive that Ironic wrote.
func (s server) configDrive(name string) string {
	return fmt.Sprintf("/mnt/%d/config-drive/openstack/latest/%s", s, name)
}

func (l lab) read(path string) string {
	l.t.Helper()
	content, err := os.ReadFile(path)
	l.must(err)
	return string(content)
}

func (l lab) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l lab) ironicURL() string { return l.read(filepath.Join(l.dir, "run", "ironic.url")) }

// ask calls the room or Ironic.
func (l lab) ask(method, url string) testbed.Object {
	l.t.Helper()
	body, err := send(l.t.Context(), http.DefaultClient, method, url, nil)
	l.must(err)
	return testbed.ParseObject(string(body))
}

// handle does something to a server by hand: "break", "plug/br0" or "plug/wrong-vlan".
func (l lab) handle(s server, action string) {
	l.t.Helper()
	l.ask(http.MethodPost, fmt.Sprintf("%s/servers/%d/%s", roomURL, s, action))
}

// look returns whether a server is "on", and how many "writes" its disk has had.
func (l lab) look(s server) testbed.Object {
	l.t.Helper()
	return l.ask(http.MethodGet, fmt.Sprintf("%s/servers/%d", roomURL, s))
}

// shell runs a script on a server, and returns its standard output.
func (l lab) shell(s server, script string) (string, error) {
	out, err := exec.CommandContext(l.t.Context(), "lab/server", "run", filepath.Join(l.dir, "run"), strconv.Itoa(int(s)), "sh", "-ec", script).Output()
	if err != nil {
		err = fmt.Errorf("on server %d, %q: %w", s, script, err)
	}
	return string(out), err
}

func (l lab) await(what string, condition func() error) {
	l.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Second) {
		err := condition()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			l.t.Fatalf("waiting for %s: %v", what, err)
		}
	}
}

// differs returns an error unless two values print alike.
func differs(what string, got, want any) error {
	if fmt.Sprint(got) == fmt.Sprint(want) {
		return nil
	}
	return fmt.Errorf("%s: got %v, want %v", what, got, want)
}

func send(ctx context.Context, client *http.Client, method, url string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	answer, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s answered %s: %s", url, reply.Status, answer)
	}
	return answer, err
}

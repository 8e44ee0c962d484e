package realironic

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func requireReal(t *testing.T) {
	t.Helper()
	if !Wanted() {
		t.Skip("needs Debian's Ironic: set IRONIC_TEST_TARGET=real")
	}
}

func status(t *testing.T, method, url, body string) (int, error) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Close = true
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

func TestMissingIronicSaysWhatToInstall(t *testing.T) {
	t.Setenv("IRONIC_TEST_PYTHON", filepath.Join(t.TempDir(), "python3"))
	_, err := Start(t.Context(), t.TempDir(), "")
	if err == nil || !strings.Contains(err.Error(), "apt-get install --no-install-recommends python3-ironic") {
		t.Fatalf("got %v, want advice on what to install", err)
	}
}

func TestRestartKeepsPortAndDatabase(t *testing.T) {
	requireReal(t)
	s, err := Start(t.Context(), t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	if code, err := status(t, http.MethodPost, s.URL+"/v1/nodes", `{"driver":"fake-hardware","name":"kept"}`); code != http.StatusCreated {
		t.Fatalf("create: %d, %v", code, err)
	}
	if err := s.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	if code, err := status(t, http.MethodDelete, s.URL+"/v1/nodes/kept", ""); code != http.StatusNoContent {
		t.Fatalf("delete after the restart: %d, %v", code, err)
	}
	s.Stop()
	if _, err := status(t, http.MethodGet, s.URL, ""); err == nil {
		t.Fatal("Ironic still answers after Stop")
	}
}

func TestLauncherAllowsOnlyLoopback(t *testing.T) {
	requireReal(t)
	// The hook is called directly, so nothing is sent even if it is broken.
	for call, allowed := range map[string]bool{
		`"socket.connect", (None, ("127.0.0.1", 443))`:                  true,
		`"socket.connect", (None, ("::1", 443))`:                        true,
		`"socket.connect", (None, ("192.0.2.1", 443))`:                  false,
		`"socket.getaddrinfo", ("bmc.invalid", 443)`:                    false,
		`"subprocess.Popen", (None, ["ipmitool", "-H", "127.0.0.1"])`:   true,
		`"subprocess.Popen", (None, ["ipmitool", "-H", "2001:db8::2"])`: false,
	} {
		script := "__name__ = 'test'\n" + launcher + "\nconfine(" + call + ")"
		out, err := pythonCommand(t.Context(), "-c", script).CombinedOutput()
		if refused := strings.Contains(string(out), "reaches only loopback"); refused == allowed || (err == nil) != allowed {
			t.Errorf("confine(%s): want allowed=%t, got %v\n%s", call, allowed, err, out)
		}
	}
}

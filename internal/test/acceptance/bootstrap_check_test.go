package acceptance_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// checkedHost is a bootstrap host in good order, until a test breaks it.
type checkedHost struct {
	ironic    *testbed.Ironic
	cache     cacheServer
	args, env []string
}

func newCheckedHost(t *testing.T, ironic *testbed.Ironic) *checkedHost {
	t.Helper()
	h := &checkedHost{ironic: ironic, cache: startCacheServer(t), env: []string{"IRONIC_CACHE_TOKEN=" + cacheServerToken}}
	h.args = []string{"bootstrap", "check", "--ip", "127.0.0.1", "--http-port", h.cache.port, "--url", ironic.URL}
	must(t, errors.Join(os.Mkdir(filepath.Join(h.cache.dir, "images"), 0o700),
		os.WriteFile(h.cache.dir+bootimage.KernelPath, []byte("kernel"), 0o600), os.WriteFile(h.cache.dir+bootimage.RamdiskPath, []byte("ramdisk"), 0o600)))
	return h
}

var failedCheck = regexp.MustCompile(`(?m)^FAILED +(\S+) .*\n {22}\S`)

// failures returns the checks that failed with a cure, and all that was printed.
func (h *checkedHost) failures(t *testing.T) (names []string, output string) {
	t.Helper()
	check := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), h.args...)
	check.Env = h.env
	out, _ := check.CombinedOutput()
	for _, line := range failedCheck.FindAllSubmatch(out, -1) {
		names = append(names, string(line[1]))
	}
	equal(t, "exit code, with:\n"+string(out), check.ProcessState.ExitCode(), min(len(names), 1))
	return names, string(out)
}

func (h *checkedHost) offers(drivers string) {
	h.ironic.Inject(testbed.Fault{PathSuffix: "/drivers", Status: http.StatusOK, Body: fmt.Sprintf(`{"drivers": [%s]}`, drivers)})
}

func TestBootstrapCheckPassesAndChangesNothing(t *testing.T) {
	t.Parallel()
	h := newCheckedHost(t, testbed.New(t))
	failed, output := h.failures(t)
	equal(t, "failures", failed, nil)
	equal(t, "checks that passed", len(regexp.MustCompile(`(?m)^ok `).FindAllString(output, -1)), 10)
	equal(t, "writes to Ironic", len(h.ironic.Writes()), 0)
	files, _ := filepath.Glob(h.cache.dir + "/*")
	equal(t, "entries in the cache", len(files), 1)
}

func TestBootstrapCheckNamesWhatIsBroken(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		options fakeironic.Options
		spoil   func(*testing.T, *checkedHost)
		says    string
	}{
		"API": {says: "refused", spoil: func(t *testing.T, h *checkedHost) {
			h.args = append(h.args, "--url", "http://"+testbed.ClosedAddress(t))
		}},
		"version": {says: "1.52", spoil: func(_ *testing.T, h *checkedHost) {
			h.ironic.Inject(testbed.Fault{Status: http.StatusOK, Body: "{}", Header: http.Header{"X-Openstack-Ironic-Api-Maximum-Version": {"1.40"}}})
		}},
		"clock": {says: "timedatectl", spoil: func(_ *testing.T, h *checkedHost) {
			h.ironic.Inject(testbed.Fault{PathSuffix: "/v1/", Status: http.StatusOK, Body: "{}", Header: http.Header{"Date": {time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat)}}})
		}},
		"login": {says: "provider.env", options: fakeironic.Options{Username: "me", Password: "right"}, spoil: func(_ *testing.T, h *checkedHost) {
			h.env = append(h.env, "IRONIC_HTTP_BASIC_USERNAME=me", "IRONIC_HTTP_BASIC_PASSWORD=hush")
		}},
		"conductor": {says: "none is alive", spoil: func(_ *testing.T, h *checkedHost) { h.offers("") }},
		"drivers":   {says: "enabled_hardware_types", spoil: func(_ *testing.T, h *checkedHost) { h.offers(`{"name": "fake-hardware"}`) }},
		"boot":      {says: "enabled_boot_interfaces", spoil: func(_ *testing.T, h *checkedHost) { h.offers(`{"name": "ipmi", "enabled_boot_interfaces": ["pxe"]}`) }},
		"cache": {says: "--http-port", spoil: func(t *testing.T, h *checkedHost) {
			_, port, _ := net.SplitHostPort(testbed.ClosedAddress(t))
			h.args = append(h.args, "--http-port", port)
		}},
		"agent":          {says: bootimage.RamdiskPath, spoil: func(t *testing.T, h *checkedHost) { must(t, os.Remove(h.cache.dir+bootimage.RamdiskPath)) }},
		"agent, aarch64": {says: "_aarch64.kernel", spoil: func(_ *testing.T, h *checkedHost) { h.args = append(h.args, "--arch", "ARM64") }},
		"token":          {says: "token is wrong", spoil: func(_ *testing.T, h *checkedHost) { h.env = []string{"IRONIC_CACHE_TOKEN=hush"} }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newCheckedHost(t, testbed.FakeOnly(t, "it breaks the server", test.options))
			test.spoil(t, h)
			failed, output := h.failures(t)
			check, _, _ := strings.Cut(name, ",")
			equal(t, "failures in:\n"+output, failed, []string{check})
			mentions(t, output, test.says)
			omits(t, "the output", output, "hush")
		})
	}
}

func TestBootstrapInitPrintsACommandThatAShellReads(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "it's $HOME")
	run := func(args ...string) (string, error) {
		out, err := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), append([]string{"bootstrap", "init", "--dir", dir}, args...)...).CombinedOutput()
		return string(out), err
	}
	out, err := run("--ip", "172.22.0.2", "--interface", "eth1", "--dhcp-range", "172.22.0.1,172.22.0.9")
	if _, missing := os.Stat(dir); err == nil || missing == nil {
		t.Fatalf("a bad range should write nothing: %s", out)
	}
	out, err = run("--ip", "172.22.0.2")
	must(t, err)
	_, script, _ := strings.Cut(out, "sudo sh ")
	script, _, _ = strings.Cut(script, "\n")
	must(t, exec.CommandContext(t.Context(), "sh", "-c", "test -f "+script).Run())
	must(t, exec.CommandContext(t.Context(), filepath.Join(dir, "terraform-provider-ironic"), "version").Run())
}

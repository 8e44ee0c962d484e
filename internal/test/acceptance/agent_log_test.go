package acceptance_test

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// serveAgentLogs starts "cache serve" with an agent, and returns its port and its folder of logs.
func serveAgentLogs(t *testing.T) (port, logs string) {
	t.Helper()
	root, logs := t.TempDir(), t.TempDir()
	must(t, errors.Join(os.Mkdir(root+"/images", 0o700), os.WriteFile(root+bootimage.KernelPath, []byte("kernel"), 0o600), os.WriteFile(root+bootimage.RamdiskPath, []byte("ramdisk"), 0o600)))
	serve := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), "cache", "serve", "--dir", root, "--agent-logs", logs, "--listen", "127.0.0.1:0")
	serve.Env = []string{"IRONIC_CACHE_TOKEN=" + cacheServerToken}
	out, err := serve.StdoutPipe()
	must(t, err)
	must(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line[strings.LastIndex(line, ":")+1:]), logs
}

// collectLog stores a journal as Ironic does.
func collectLog(dir, node string, at time.Time, journal string) error {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	members := tar.NewWriter(zipper)
	err := members.WriteHeader(&tar.Header{Name: "journal", Size: int64(len(journal))})
	_, _ = members.Write([]byte(journal))
	return errors.Join(err, members.Close(), zipper.Close(),
		os.WriteFile(filepath.Join(dir, node+"_host_"+at.UTC().Format("2006-01-02-15-04-05")+".tar.gz"), packed.Bytes(), 0o600))
}

func TestFailedStepQuotesTheAgentsLog(t *testing.T) {
	t.Parallel()
	const journal = "kernel: Command line: ipa-agent-token=hush\x1b[2J\n7 INFO root [-] Starting\x1b[2J\n" +
		"7 ERROR ironic_python_agent.extensions.base [-] Cannot write /dev/sda from http://mirror/os.raw?sig=hush\n"
	for verb, step := range map[string]fakeironic.Step{"inspect": fakeironic.StepInspect, "provide": fakeironic.StepClean, "active": fakeironic.StepDeploy} {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.FakeOnly(t, "needs a step that fails", fakeironic.Options{})
			name := ironic.Name("host")
			port, logs := serveAgentLogs(t)
			ironic.Fake.FailStep(fakeironic.StepFault{Node: name, Step: step, Message: "The step failed"})
			ironic.Inject(testbed.Fault{PathSuffix: "/states/provision", When: func(request testbed.Request) bool {
				if request.Verb() == verb {
					// The name has whole seconds, and the fake's work takes less than one.
					time.Sleep(time.Second)
					if err := collectLog(logs, filepath.Base(strings.TrimSuffix(request.Path, "/states/provision")), time.Now(), journal); err != nil {
						t.Error(err)
					}
				}
				return false
			}})
			w := workspace(t, providerBlock(ironic, `bootstrap_provisioning_ip = "127.0.0.1"`, "bootstrap_http_port = "+port, text("cache_token", cacheServerToken))+
				nodeBlock(name, fakeHardware, "inspect = true", "available = true")+deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))

			failure := applyFails(t, w)
			mentions(t, failure, "The step failed", "- Cannot write /dev/sda from http://mirror/os.raw?******", "terraform-provider-ironic logs "+name)
			omits(t, "the error", failure, "hush", "Starting")

			printLogs := func(node string) string {
				cmd := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), "logs", node, "--cache-url", "http://127.0.0.1:"+port) //nolint:gosec // The test's own build and server.
				cmd.Env = []string{"IRONIC_ENDPOINT=" + ironic.URL, "IRONIC_CACHE_TOKEN=" + cacheServerToken}
				out, _ := cmd.CombinedOutput()
				return string(out)
			}
			all := printLogs(name)
			mentions(t, all, "Collected at", "==> journal <==", "Starting", "Cannot write /dev/sda")
			omits(t, "the log", all, "hush", "\x1b")
			equal(t, "the log by UUID", printLogs(ironic.Node(name).Text("uuid")), all)
			mentions(t, printLogs("../"+name), "neither a name nor a UUID")

			// The same failure again, of which Ironic collects no log.
			ironic.ClearFaults()
			ironic.Fake.FailStep(fakeironic.StepFault{Node: name, Step: step, Message: "The step failed"})
			ironic.Call(http.MethodDelete, "/v1/nodes/"+name+"/maintenance", nil)
			omits(t, "the second error", applyFails(t, w), "Cannot write")
		})
	}
}

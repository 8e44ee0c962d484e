//go:build unix

package acceptance_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// webServerProcess is a web server on loopback.
type webServerProcess struct {
	url string
	cmd *exec.Cmd
}

// startWebServerProcess starts a program that gets SIGTERM when the test ends.
func startWebServerProcess(tb testing.TB, stdout io.Writer, program string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Minute
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func startCacheServeProcess(tb testing.TB, dir string) webServerProcess {
	tb.Helper()
	output, stdout, err := os.Pipe()
	if err != nil {
		tb.Fatal(err)
	}
	defer output.Close()
	cmd := startWebServerProcess(tb, stdout, testbed.ProviderBinary(tb), "cache", "serve", "--dir", dir, "--listen", "127.0.0.1:0")
	_ = stdout.Close()
	line, err := bufio.NewReader(output).ReadString('\n')
	url, found := strings.CutPrefix(strings.TrimSpace(line), "image cache listening on ")
	if !found {
		tb.Fatalf("the first line is %q, %v", line, err)
	}
	return webServerProcess{url, cmd}
}

func (p webServerProcess) get(ctx context.Context, client *http.Client, path string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url+path, nil)
	if err != nil {
		return nil, err
	}
	return client.Do(req)
}

func TestCacheServeFinishesADownloadOnSIGTERM(t *testing.T) {
	t.Parallel()
	// More than the sockets' buffers hold.
	const size = 32 << 20
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "os"), make([]byte, size), 0o600); err != nil {
		t.Fatal(err)
	}
	server := startCacheServeProcess(t, dir)
	response, err := server.get(t.Context(), http.DefaultClient, "/os")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()

	if err := server.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if got, err := io.Copy(io.Discard, response.Body); got != size || err != nil {
		t.Errorf("got %d bytes, %v", got, err)
	}
	if err := server.cmd.Wait(); err != nil {
		t.Errorf("cache serve: %v", err)
	}
}

// Package realironic runs Debian's Ironic as a child process, for tests: one process, SQLite,
// no authentication, and the fake-hardware, ipmi and redfish drivers. It listens on loopback
// and refuses to reach any other address.
package realironic

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"text/template"
	"time"
)

//go:embed ironic.conf.tmpl
var configTemplate string

const (
	startTimeout = 3 * time.Minute
	pollInterval = 100 * time.Millisecond
	logTailLines = 20

	configFile   = "ironic.conf"
	extraFile    = "extra.conf"
	databaseFile = "ironic.db"
	logFile      = "ironic.log"
)

// Wanted reports whether tests should use a real Ironic: IRONIC_TEST_TARGET is "real".
func Wanted() bool {
	return os.Getenv("IRONIC_TEST_TARGET") == "real"
}

// Server is a running Ironic.
type Server struct {
	// URL is http://127.0.0.1:PORT, without /v1.
	URL string

	dir string

	mu   sync.Mutex
	kill func() // Kills the current process and waits for it.
}

// Start runs Ironic on a free port, with its database and ironic.log in dir, and returns once it
// lists its drivers. Settings in extraConf, in INI form, override ours. ctx bounds only the
// start: the server runs until Stop. IRONIC_TEST_PYTHON names another interpreter than Debian's.
func Start(ctx context.Context, dir, extraConf string) (*Server, error) {
	if err := pythonCommand(ctx, "-c", "import ironic").Run(); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%s cannot import Ironic (%w); install it with: "+
			"apt-get install --no-install-recommends python3-ironic ipmitool qemu-utils genisoimage", python(), err)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	port, err := freePort(ctx)
	if err != nil {
		return nil, fmt.Errorf("finding a port for Ironic: %w", err)
	}
	s := &Server{URL: fmt.Sprintf("http://127.0.0.1:%d", port), dir: dir}
	if err := s.writeConfig(port, extraConf); err != nil {
		return nil, fmt.Errorf("writing Ironic's configuration: %w", err)
	}
	if _, err := os.Stat(s.path(databaseFile)); errors.Is(err, fs.ErrNotExist) {
		if out, err := pythonCommand(ctx, s.arguments("dbsync", "create_schema")...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("creating Ironic's database: %w\n%s", err, out)
		}
	}
	if err := s.launch(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Stop kills Ironic and waits for it to end. A second call does nothing.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kill()
}

// Restart kills Ironic without warning, as a crash would, and starts it again on the same port
// and database. It also starts a stopped server.
func (s *Server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kill()
	return s.launch(ctx)
}

func (s *Server) path(name string) string {
	return filepath.Join(s.dir, name)
}

func (s *Server) arguments(command string, more ...string) []string {
	args := []string{"-c", launcher, command, "--config-file", s.path(configFile), "--config-file", s.path(extraFile)}
	return append(args, more...)
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close() //nolint:forcetypeassert // It listens on TCP.
}

func (s *Server) writeConfig(port int, extraConf string) error {
	for _, name := range []string{"http", "tftp", "images", "tmp"} {
		if err := os.MkdirAll(s.path(name), 0o750); err != nil {
			return err
		}
	}
	var config bytes.Buffer
	values := struct {
		Dir  string
		Port int
	}{s.dir, port}
	if err := template.Must(template.New(configFile).Parse(configTemplate)).Execute(&config, values); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(s.path(configFile), config.Bytes(), 0o600),
		os.WriteFile(s.path(extraFile), []byte(extraConf), 0o600),
	)
}

func (s *Server) launch(ctx context.Context) error {
	log, err := os.OpenFile(s.path(logFile), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	life, end := context.WithCancel(context.WithoutCancel(ctx))
	cmd := pythonCommand(life, s.arguments("singleprocess")...)
	cmd.Stdout, cmd.Stderr = log, log
	child, err := startProcess(cmd)
	if err != nil {
		end()
		return fmt.Errorf("starting Ironic: %w", err)
	}
	s.kill = func() {
		end()
		<-child.exited
	}
	if err := s.awaitDrivers(ctx, child); err != nil {
		s.kill()
		return fmt.Errorf("starting Ironic: %w\n%s ends with:\n%s", err, s.path(logFile), s.logTail())
	}
	return nil
}

func (s *Server) awaitDrivers(ctx context.Context, child *process) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !s.listsDrivers(ctx) {
		select {
		case <-child.exited:
			return errors.Join(errors.New("it exited"), child.err)
		case <-ctx.Done():
			return fmt.Errorf("it lists no drivers: %w", ctx.Err())
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func (s *Server) listsDrivers(ctx context.Context) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/v1/drivers", nil)
	if err != nil {
		return false
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer func() { _ = resp.Body.Close() }()
	// With authentication switched on in extraConf, a refusal is all that we can see.
	if resp.StatusCode == http.StatusUnauthorized {
		return true
	}
	var list struct {
		Drivers []json.RawMessage `json:"drivers"`
	}
	return json.NewDecoder(resp.Body).Decode(&list) == nil && len(list.Drivers) > 0
}

func (s *Server) logTail() string {
	log, err := os.ReadFile(s.path(logFile))
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}

//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
)

// server is one machine of the room. Its methods need mu held.
type server struct {
	number         int
	runDir, script string

	mu     sync.Mutex
	bridge string
	on     bool
	// dead means that neither the server nor its BMC will ever answer again.
	dead bool
	// system is the running operating system. It is nil if the server is off or its disk is blank.
	system *exec.Cmd
	writes int
}

func (s *server) mac() string {
	return fmt.Sprintf("52:54:00:00:00:%02x", s.number)
}

// path names a file of the server's storage, where the script "server" expects it.
func (s *server) path(name string) string {
	return filepath.Join("/mnt", strconv.Itoa(s.number), name)
}

func (s *server) powerOn(ctx context.Context) error {
	s.on = true
	if _, err := os.Stat(s.path("disk")); s.system != nil || errors.Is(err, os.ErrNotExist) {
		return nil
	}
	console, err := os.OpenFile(filepath.Join(s.runDir, fmt.Sprintf("server%d.log", s.number)), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	system := exec.CommandContext(context.WithoutCancel(ctx), "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		s.script, "boot", s.runDir, strconv.Itoa(s.number), s.mac(), s.bridge)
	system.Stdout, system.Stderr = console, console
	if err = system.Start(); err == nil {
		s.system = system
		log.Printf("server %d boots", s.number)
	}
	return errors.Join(err, console.Close())
}

// powerOff pulls the cable first. Otherwise the kernel would close the server's connections for it,
// which tells its peers more than a loss of power does.
func (s *server) powerOff(ctx context.Context) error {
	s.on = false
	if s.system == nil {
		return nil
	}
	log.Printf("server %d loses power", s.number)
	// The link is missing if the server has only just started, or has shut itself down.
	_, _ = run(ctx, "ip", "link", "delete", "server"+strconv.Itoa(s.number))
	killed := s.system.Process.Kill()
	_ = s.system.Wait() // It reports the kill.
	s.system = nil
	_, err := run(ctx, s.script, "clear", s.runDir, strconv.Itoa(s.number))
	return errors.Join(killed, err)
}

// plugInto moves the server's cable, now and for later boots.
func (s *server) plugInto(ctx context.Context, bridge string) error {
	s.bridge = bridge
	if s.system == nil {
		return nil
	}
	_, err := run(ctx, "ip", "link", "set", "server"+strconv.Itoa(s.number), "master", bridge)
	return err
}

func run(ctx context.Context, program string, args ...string) ([]byte, error) {
	out, err := exec.CommandContext(ctx, program, args...).Output() //nolint:gosec // The programs are the lab's, and only the test and its Ironic can reach the room.
	if failure := new(exec.ExitError); errors.As(err, &failure) {
		err = fmt.Errorf("%s %v: %w: %s", program, args, err, failure.Stderr)
	}
	return out, err
}

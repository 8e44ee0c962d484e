//go:build unix

package rollout

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestCommandThatIsCancelledTakesItsChildrenAlong(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		ended <- Processes{}.Run(ctx, []string{"sh", "-c", `(sleep 20; echo survived) >"$0" & wait`, pipe}, nil)
	}()

	// The pipe opens once the child runs, and ends once no process has it open.
	child, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	cancel()
	if said, _ := io.ReadAll(child); len(said) > 0 || <-ended == nil {
		t.Errorf("the child said %q", said)
	}
}

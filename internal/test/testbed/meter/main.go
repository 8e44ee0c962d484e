//go:build linux

// Meter stands in for the provider in a benchmark. It runs the provider and then logs what that
// process used, which Terraform's own figures would drown.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	provider := exec.CommandContext(context.Background(), os.Getenv("METER_PROGRAM")) //nolint:gosec // The testbed names it.
	provider.Stdin, provider.Stdout, provider.Stderr = os.Stdin, os.Stdout, os.Stderr
	provider.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}

	// The file is made first, so that a meter that is killed leaves an empty one.
	report, err := os.CreateTemp(os.Getenv("METER_REPORTS"), "")
	if err != nil {
		log.Fatal(err)
	}
	if err := provider.Run(); err != nil {
		log.Fatal(err)
	}
	ended := provider.ProcessState
	peakKiB := ended.SysUsage().(*syscall.Rusage).Maxrss //nolint:forcetypeassert // Always so on Linux.
	if _, err := fmt.Fprintln(report, int64(ended.UserTime()+ended.SystemTime()), peakKiB); err != nil {
		log.Fatal(err)
	}
}

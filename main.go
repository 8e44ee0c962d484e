// Terraform-provider-ironic is a Terraform plugin for OpenStack Ironic. Run by
// hand, it offers the subcommands of internal/cli.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/metalseed/terraform-provider-ironic/internal/cli"
	"github.com/metalseed/terraform-provider-ironic/internal/provider"
)

// version is set by the linker in a release.
var version string

func main() {
	os.Exit(run())
}

func run() int {
	// Terraform and OpenTofu set this variable for every plugin that they start.
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" || len(os.Args) > 1 {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return cli.Run(ctx, os.Args[1:], buildVersion(), provider.ClientFromEnvironment, os.Stdout, os.Stderr)
	}
	provider.SilenceUnreadLogs()
	// The framework makes much garbage and keeps little, so the collector would run all the time.
	// Memory that is never touched costs nothing, but makes the collector wait for as much again.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	// The address only labels logs: the plugin works under any source.
	if err := tf6server.Serve("localhost/metalseed/ironic", func() tfprotov6.ProviderServer { return provider.NewServer(buildVersion()) }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// buildVersion falls back on the module version that "go install" records.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}

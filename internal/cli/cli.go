// Package cli holds what the binary does when a person, not Terraform, runs it.
package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const about = `This binary is a Terraform plugin: Terraform or OpenTofu starts it for a
configuration that requires the provider metalseed/ironic.

Run by hand, it offers the commands below.`

// Connect returns a client for the Ironic that the provider's environment variables name, or for the one at url.
type Connect func(version, url string) (*ironic.Client, error)

// Run executes the command in args, which leave out the program's name, and returns the exit
// code. A command that serves stops when ctx ends.
func Run(ctx context.Context, args []string, version string, connect Connect, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:               "terraform-provider-ironic",
		Long:              about,
		Version:           version,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(newVersionCommand(version), newBootstrapCommand(connect), newCacheCommand(connect), newCheckPlanCommand(), newFakeIronicCommand(), newLogsCommand(connect), newWatchCommand(connect)) //nolint:contextcheck // Commands get ctx from cobra.
	// Given nil, cobra would read os.Args.
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case errors.Is(err, errRiskyPlan):
		return 2
	case err != nil:
		return 1
	}
	return 0
}

func newCommandGroup(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		// Without these, cobra answers a misspelled subcommand with help and success.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(members...)
	return cmd
}

// printable puts a server's text on one line. None of it may steer the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

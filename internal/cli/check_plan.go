package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/savedplan"
)

var checkPlanAbout = fmt.Sprintf(`Read the JSON of a saved plan on standard input, up to %d MiB, and list each host
that the plan may take down or write, actions included.

It exits with 0 if there is none, with 2 if there is one, and with 1 if the input
is not a plan, or is one that failed or defers changes.`, savedplan.MaxSize>>20)

// errRiskyPlan makes Run exit with 2.
var errRiskyPlan = errors.New("the plan may take down or write the hosts that are listed")

func newCheckPlanCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check-plan",
		Short:   "List the hosts that a saved plan may take down or write",
		Long:    checkPlanAbout,
		Example: "  terraform plan -out=saved\n  terraform show -json saved | terraform-provider-ironic check-plan",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("check-plan reads standard input, and takes no file. " + savedplan.Usage)
			}
			return checkPlan(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

func checkPlan(ctx context.Context, in io.Reader, out io.Writer) error {
	// A read of standard input cannot be cancelled, and Ctrl-C must still end the command.
	var plan savedplan.Plan
	read := make(chan error, 1)
	go func() {
		var err error
		plan, err = savedplan.Read(in)
		read <- err
	}()
	select {
	case <-ctx.Done():
		return errors.New("stopped before the input ended. " + savedplan.Usage)
	case err := <-read:
		if err != nil {
			return err
		}
	}

	risks := plan.Risks()
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, risk := range risks {
		fmt.Fprintf(table, "%s\t%s\t%s\n", printable(risk.Host), printable(risk.Address), strings.Join(risk.Effects, ", "))
	}
	switch err := table.Flush(); {
	case err != nil:
		return err
	case plan.Defers():
		return errors.New(`the plan defers changes, so the list may lack hosts. Run "terraform plan -out=saved" without -allow-deferral`)
	case len(risks) > 0:
		return errRiskyPlan
	}
	_, err := fmt.Fprintln(out, "The plan takes no host down and writes no disk.")
	return err
}

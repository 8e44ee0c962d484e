package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const (
	watchAbout = `Show a live table of Ironic's hosts: state, step, time in that state and last error.
It changes nothing. It takes the provider's environment variables, such as
IRONIC_ENDPOINT, IRONIC_HTTP_BASIC_USERNAME and IRONIC_HTTP_BASIC_PASSWORD.`

	watchInterval = 2 * time.Second
	watchFields   = "uuid,name,provision_state,provision_updated_at,power_state,maintenance,last_error,clean_step,deploy_step"
	clearScreen   = "\x1b[H\x1b[2J"
)

func newWatchCommand(connect Connect) *cobra.Command {
	var (
		url  string
		once bool
	)
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Show a live table of hosts",
		Long:  watchAbout,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := connect(cmd.Root().Version, url)
			if err != nil {
				return err
			}
			return watch(cmd.Context(), client.ForRefresh(), once, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&url, "url", "", "Ironic's `URL` (default $IRONIC_ENDPOINT)")
	cmd.Flags().BoolVar(&once, "once", false, "print the table once, and exit")
	return cmd
}

// watch redraws a terminal. Anything else, such as a CI job's log, gets a table only when a host has changed.
func watch(ctx context.Context, client *ironic.Client, once bool, out io.Writer) error {
	file, isFile := out.(*os.File)
	live := isFile && term.IsTerminal(int(file.Fd())) && !once
	for shown := ""; ; {
		nodes, _, _, err := client.AllNodes(ctx, watchFields)
		// With a fixed time, tables differ only where a host does.
		current := hostTable(nodes, time.Time{})
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl-C is the way to leave.
		case err != nil && (shown == "" || !ironic.IsDown(err)):
			return err
		case err != nil:
			_, _ = fmt.Fprintf(out, "Ironic does not answer, and is asked again: %v\n", err)
		case live:
			_, _ = fmt.Fprint(out, clearScreen, hostTable(nodes, time.Now()))
		case current != shown:
			_, _ = fmt.Fprintln(out, hostTable(nodes, time.Now()))
		}
		if shown = current; once {
			return nil
		}
		select {
		case <-time.After(watchInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

func hostTable(nodes []*ironic.Node, now time.Time) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "HOST\tSTATE\tSTEP\tFOR\tPOWER\tLAST ERROR")
	for _, node := range slices.SortedFunc(slices.Values(nodes), func(a, b *ironic.Node) int { return cmp.Compare(a.Label(), b.Label()) }) {
		state, age := string(node.State), ""
		if node.Maintenance {
			state += " (maintenance)"
		}
		if since, err := time.Parse(time.RFC3339, node.StateChangedAt); err == nil {
			age = max(0, now.Sub(since)).Round(time.Second).String()
		}
		cells := []string{node.Label(), state, node.CurrentStep(), age, strings.TrimPrefix(node.PowerState, "power "), node.LastError}
		for i, cell := range cells {
			cells[i] = fmt.Sprintf("%.120s", cmp.Or(printable(cell), "-"))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // It writes to memory.
	return text.String()
}

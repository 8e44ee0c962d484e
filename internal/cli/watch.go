package cli

import (
	"cmp"
	"context"
	"encoding/json"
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
IRONIC_ENDPOINT, IRONIC_CACERT, IRONIC_HTTP_BASIC_USERNAME and IRONIC_HTTP_BASIC_PASSWORD.`

	watchInterval = 2 * time.Second
	watchFields   = "uuid,name,provision_state,provision_updated_at,power_state,maintenance,last_error,clean_step,deploy_step"
	clearScreen   = "\x1b[H\x1b[2J"
)

type watchFlags struct {
	url        string
	once, json bool
}

func newWatchCommand(connect Connect) *cobra.Command {
	var f watchFlags
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Show a live table of hosts",
		Long:  watchAbout,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := connect(cmd.Root().Version, f.url)
			if err != nil {
				return err
			}
			return f.watch(cmd.Context(), client.ForRefresh(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.Flags().StringVar(&f.url, "url", "", "Ironic's `URL` (default $IRONIC_ENDPOINT)")
	cmd.Flags().BoolVar(&f.once, "once", false, "print the table once, and exit")
	cmd.Flags().BoolVar(&f.json, "json", false, "print each table as one line of JSON, for scripts")
	return cmd
}

// watch redraws a terminal. Anything else, such as a CI job's log, gets a table only when a host has changed.
func (f watchFlags) watch(ctx context.Context, client *ironic.Client, out, stderr io.Writer) error {
	file, isFile := out.(*os.File)
	live := isFile && term.IsTerminal(int(file.Fd())) && !f.once && !f.json
	var shown []hostRow
	for first := true; ; first = false {
		nodes, _, _, err := client.AllNodes(ctx, watchFields)
		rows := hostRows(nodes)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl-C is the way to leave.
		case err != nil && (first || !ironic.IsDown(err)):
			return err
		case err != nil:
			_, _ = fmt.Fprintf(stderr, "Ironic does not answer, and is asked again: %v\n", err)
		case live:
			_, _ = fmt.Fprint(out, clearScreen, hostTable(rows, time.Now()))
		case first || !slices.EqualFunc(rows, shown, hostRow.sameAs):
			if err := f.print(out, rows); err != nil {
				return err
			}
			shown = rows
		}
		if f.once {
			return nil
		}
		select {
		case <-time.After(watchInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

func (f watchFlags) print(out io.Writer, rows []hostRow) error {
	if f.json {
		return json.NewEncoder(out).Encode(struct {
			Time  time.Time `json:"time"`
			Hosts []hostRow `json:"hosts"`
		}{time.Now().UTC().Truncate(time.Second), rows})
	}
	_, err := fmt.Fprintln(out, hostTable(rows, time.Now()))
	return err
}

// hostRow is one host in a table. Its JSON is for users' scripts, so the names stay.
type hostRow struct {
	Host        string `json:"host"`
	UUID        string `json:"uuid"`
	State       string `json:"state"`
	Maintenance bool   `json:"maintenance"`
	Step        string `json:"step"`
	Since       string `json:"since"`
	Power       string `json:"power"`
	LastError   string `json:"last_error"`
}

// sameAs ignores the time, which Ironic moves with each heartbeat of an agent.
func (r hostRow) sameAs(other hostRow) bool {
	r.Since = other.Since
	return r == other
}

func hostRows(nodes []*ironic.Node) []hostRow {
	rows := make([]hostRow, 0, len(nodes))
	for _, node := range nodes {
		rows = append(rows, hostRow{
			Host: node.Label(), UUID: node.UUID, State: string(node.State), Maintenance: node.Maintenance, Step: node.CurrentStep(),
			Since: node.StateChangedAt, Power: strings.TrimPrefix(node.PowerState, "power "), LastError: node.LastError,
		})
	}
	slices.SortFunc(rows, func(a, b hostRow) int { return cmp.Compare(a.Host, b.Host) })
	return rows
}

func hostTable(rows []hostRow, now time.Time) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "HOST\tSTATE\tSTEP\tFOR\tPOWER\tLAST ERROR")
	for _, row := range rows {
		state, age := row.State, ""
		if row.Maintenance {
			state += " (maintenance)"
		}
		if since, err := time.Parse(time.RFC3339, row.Since); err == nil {
			age = max(0, now.Sub(since)).Round(time.Second).String()
		}
		cells := []string{row.Host, state, row.Step, age, row.Power, row.LastError}
		for i, cell := range cells {
			cells[i] = fmt.Sprintf("%.120s", cmp.Or(printable(cell), "-"))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // It writes to memory.
	return text.String()
}

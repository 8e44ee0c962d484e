package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/agentlog"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	logsAbout = `Print the last log that Ironic collected from a node's agent, with secrets removed.
Ironic collects one when a deploy, cleaning, inspection or servicing fails.

NODE is a name or a UUID. It takes the provider's environment variables, as provider.env
sets them: IRONIC_CACHE_TOKEN, IRONIC_BOOTSTRAP_SCHEME and IRONIC_CACERT, and to look
up a name, IRONIC_ENDPOINT and the login.`

	logsTimeout = 2 * time.Minute
)

type logsFlags struct{ url, cacheURL string }

func newLogsCommand(connect Connect) *cobra.Command {
	var f logsFlags
	cmd := &cobra.Command{
		Use:   "logs NODE",
		Short: "Print the log of a node's agent",
		Long:  logsAbout,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), logsTimeout)
			defer cancel()
			logs, err := f.client()
			if err != nil {
				return err
			}
			node := usertext.Trim(args[0])
			id, err := f.uuidOf(ctx, node, connect, cmd.Root().Version)
			if err != nil {
				return fmt.Errorf("node %.100q: %w", node, err)
			}
			log, err := logs.Newest(ctx, id)
			if err != nil {
				return fmt.Errorf("node %.100q: %w", node, err)
			}
			return printLog(cmd.OutOrStdout(), log)
		},
	}
	cmd.Flags().StringVar(&f.url, "url", "", "Ironic's `URL` (default $IRONIC_ENDPOINT)")
	cmd.Flags().StringVar(&f.cacheURL, "cache-url", "", "the `URL` of \"cache serve\" (default Ironic's host, under $IRONIC_BOOTSTRAP_SCHEME or else Ironic's scheme)")
	return cmd
}

func (f logsFlags) client() (agentlog.Client, error) {
	client := agentlog.Client{Token: usertext.Trim(os.Getenv("IRONIC_CACHE_TOKEN"))}
	if client.Token == "" {
		return client, errors.New("IRONIC_CACHE_TOKEN is not set. Read the bootstrap host's provider.env into this shell")
	}
	var (
		address *url.URL
		err     error
	)
	if client.HTTP, err = bootstrapClient(); err != nil {
		return client, err
	}
	switch endpoint := os.Getenv("IRONIC_ENDPOINT"); {
	case f.cacheURL != "":
		if address, err = web.ParseURL("--cache-url", f.cacheURL); err == nil {
			client.URL = web.Redact(address.String())
		}
		return client, err
	case f.url != "":
		address, err = web.ParseURL("--url", f.url)
	case endpoint != "":
		address, err = web.ParseURL("IRONIC_ENDPOINT", endpoint)
	default:
		err = errors.New("set IRONIC_ENDPOINT or give --cache-url, to say where the bootstrap host is")
	}
	if err != nil {
		return client, err
	}
	scheme, err := bootstrapScheme()
	client.URL = cmp.Or(string(scheme), address.Scheme) + "://" + strings.TrimSuffix(address.Host, ":"+address.Port())
	return client, err
}

// uuidOf does not ask Ironic about a UUID, so the log of a node that has been deleted can still be read.
func (f logsFlags) uuidOf(ctx context.Context, node string, connect Connect, version string) (string, error) {
	if id, err := uuid.Parse(node); err == nil {
		return id.String(), nil
	}
	if strings.Trim(node, ".") == "" || strings.ContainsAny(node, `/\`) {
		return "", errors.New("it is neither a name nor a UUID")
	}
	client, err := connect(version, f.url)
	if err != nil {
		return "", err
	}
	found, err := client.ForRefresh().Nodes().Get(ctx, node)
	if err != nil {
		return "", err
	}
	return found.UUID, nil
}

// printLog keeps lines and tabs. Nothing else in the log may steer the terminal.
func printLog(out io.Writer, log agentlog.Log) error {
	_, err := fmt.Fprintf(out, "Collected at %s\n\n%s", log.Collected.Format(time.RFC3339), strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsPrint(r) {
			return r
		}
		return -1
	}, log.Text))
	return err
}

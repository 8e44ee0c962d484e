package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/bootstrap"
)

const bootstrapCheckAbout = `Check any bootstrap host, from "bootstrap init" or not, and change nothing. Each
failure comes with its cure, and makes the exit code 1. With --dir, it also checks the
boot files, NTP, DHCP and TFTP of a host from "bootstrap init".

It takes the provider's environment variables for the scheme, the CA, the login and
the cache's token.`

type bootstrapCheckFlags struct {
	ip, dir, scheme, url string
	port                 uint16
	architectures        []string
	wait                 time.Duration
}

func newBootstrapCheckCommand(connect Connect) *cobra.Command {
	var f bootstrapCheckFlags
	cmd := &cobra.Command{
		Use:   "check {--dir DIR | --ip ADDRESS}",
		Short: "Check that a bootstrap host can deploy",
		Long:  bootstrapCheckAbout,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checker, err := f.checker()
			if err != nil {
				return err
			}
			if checker.Ironic, err = connect(cmd.Root().Version, cmp.Or(f.url, checker.Host.IronicURL())); err != nil {
				return err
			}
			return checkBootstrapHost(cmd.Context(), checker, f.wait, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.ip, "ip", "", "the bootstrap host's provisioning `address`")
	flags.StringVar(&f.dir, "dir", "", "the `directory` of \"bootstrap init\", which gives the address and what the host serves")
	cmd.MarkFlagsMutuallyExclusive("dir", "ip")
	flags.Uint16Var(&f.port, "http-port", 0, "the `port` of its web server (default 80, or 443 under https)")
	flags.StringVar(&f.scheme, "scheme", "", "http or https, as the provider's bootstrap_scheme (default $IRONIC_BOOTSTRAP_SCHEME, else http)")
	flags.StringVar(&f.url, "url", "", "Ironic's `URL`, if it is not on port 6385 of that address")
	flags.StringSliceVar(&f.architectures, "arch", nil, "look for the agents of these `architectures`, and not for the generic one")
	flags.DurationVar(&f.wait, "wait", 0, "try for up to this `long`, for a host that is starting")
	return cmd
}

func (f bootstrapCheckFlags) checker() (checker bootstrap.Checker, err error) {
	scheme, err := bootimage.ParseScheme(f.scheme)
	if err != nil {
		return checker, errors.New("--scheme must be http or https")
	}
	if scheme == "" {
		if scheme, err = bootstrapScheme(); err != nil {
			return checker, err
		}
	}
	checker = bootstrap.Checker{
		Host: bootimage.Host{Scheme: scheme, Port: cmp.Or(int(f.port), scheme.DefaultPort())}, Token: os.Getenv("IRONIC_CACHE_TOKEN"),
	}
	if checker.Web, err = bootstrapClient(); err != nil {
		return checker, err
	}
	if f.dir != "" {
		if checker.Own, err = bootstrap.SettingsOf(os.DirFS(f.dir)); err != nil {
			return checker, fmt.Errorf("--dir %s: %w", f.dir, err)
		}
		f.ip = checker.Own.IP.String()
	}
	switch checker.Host.IP, err = bootimage.ParseIP(f.ip); {
	case f.ip == "":
		return checker, errors.New(`--ip is required: the bootstrap host's provisioning address. For a host from "bootstrap init", give its --dir instead`)
	case err != nil:
		return checker, fmt.Errorf("--ip: %w", err)
	}
	for _, name := range f.architectures {
		architecture, err := bootimage.ParseArchitecture(name)
		if err != nil {
			return checker, fmt.Errorf("--arch: %w", err)
		}
		checker.Architectures = append(checker.Architectures, architecture)
	}
	return checker, nil
}

func checkBootstrapHost(ctx context.Context, checker bootstrap.Checker, wait time.Duration, out io.Writer) error {
	failed := func(result bootstrap.Result) bool { return result.Verdict == bootstrap.Failed }
	deadline, results := time.Now().Add(wait), checker.Run(ctx)
	for slices.ContainsFunc(results, failed) && time.Now().Before(deadline) && ctx.Err() == nil {
		time.Sleep(time.Second)
		results = checker.Run(ctx)
	}
	for _, result := range results {
		_, _ = fmt.Fprintf(out, "%-7s  %-11s  %s\n", result.Verdict, result.Name, printable(result.Detail))
		if result.Cure != "" {
			_, _ = fmt.Fprintf(out, "%22s%s\n", "", result.Cure)
		}
	}
	if slices.ContainsFunc(results, failed) {
		return errors.New("the bootstrap host is not ready")
	}
	return nil
}

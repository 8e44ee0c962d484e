package cli

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/bootstrap"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const bootstrapInitAbout = `Write all that a Debian 13 host needs to run Ironic and the image cache, and with a
range, DHCP and iPXE. It writes under --dir only, and prints the command that
installs and starts them.

It makes a CA and a certificate for TLS, unless you bring your own.

Running it again keeps the secrets, renews a certificate that ends within 180 days, and
overwrites no file that you have edited. A flag that you leave out keeps its last value.
An empty one, as in --dhcp-range "", drops it.`

func newBootstrapCommand(connect Connect) *cobra.Command {
	return newCommandGroup("bootstrap", "Set up, check and back up a bootstrap host",
		newBootstrapInitCommand(), newBootstrapCheckCommand(connect), newBootstrapBackupCommand(), newBootstrapRestoreCommand(),
		newServeBootFilesCommand(connect), newServeTimeCommand())
}

func newBootstrapInitCommand() *cobra.Command {
	var (
		typed bootstrap.Flags
		own   certificateFlags
		dir   string
		force bool
	)
	cmd := &cobra.Command{
		Use:     "init --ip ADDRESS --dir DIR",
		Short:   "Write the files of a bootstrap host",
		Long:    bootstrapInitAbout,
		Example: "  terraform-provider-ironic bootstrap init --ip 172.22.0.2 --dir ~/bootstrap --interface eth1 --dhcp-range 172.22.0.100,172.22.0.199",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			given := bootstrap.Given{
				IP: ifGiven(cmd, "ip", &typed.IP), Interface: ifGiven(cmd, "interface", &typed.Interface), DHCPRange: ifGiven(cmd, "dhcp-range", &typed.DHCPRange),
				AgentURL: ifGiven(cmd, "agent-url", &typed.AgentURL), Architectures: ifGiven(cmd, "arch", &typed.Architectures), BMCIP: ifGiven(cmd, "bmc-ip", &typed.BMCIP),
			}
			brought, err := own.read()
			if err != nil {
				return err
			}
			if isOwn := brought != (bootstrap.Certificate{}); isOwn || cmd.Flags().Changed("tls-cert") {
				given.OwnCertificate = &isOwn
			}
			return initBootstrapHost(cmd.OutOrStdout(), given, brought, dir, force)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&typed.IP, "ip", "", "this host's `address` on the provisioning network (required the first time)")
	flags.StringVar(&dir, "dir", "", "the `directory` to write into (required)")
	flags.StringVar(&typed.BMCIP, "bmc-ip", "", "the `address` at which BMCs reach this host, if that is not --ip")
	flags.StringVar(&own.chain, "tls-cert", "", "the PEM `file` of your own certificate for these addresses, with any intermediate CAs after it")
	flags.StringVar(&own.key, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.StringVar(&own.ca, "ca-cert", "", "the PEM `file` of the CA that signed --tls-cert")
	flags.StringVar(&typed.Interface, "interface", "", "the `name` of the interface that has the address")
	flags.StringVar(&typed.DHCPRange, "dhcp-range", "", "serve DHCP and iPXE on --interface, with the addresses `FIRST,LAST`")
	flags.StringSliceVar(&typed.Architectures, "arch", []string{string(bootimage.X86)}, "the `architectures` to fetch an agent for; the first is the generic one")
	flags.StringVar(&typed.AgentURL, "agent-url", bootstrap.DefaultAgentURL, "the `URL` under which the agent's builds are published, or a mirror of it")
	flags.BoolVar(&force, "force", false, "overwrite files that were edited, and keep each as NAME.edited")
	return cmd
}

// certificateFlags name the files of the user's own certificate.
type certificateFlags struct{ chain, key, ca string }

func (f certificateFlags) read() (brought bootstrap.Certificate, err error) {
	read := func(flag, name string) string {
		if name == "" || err != nil {
			return ""
		}
		content, failure := web.ReadPEMFile(name)
		if failure == nil && content == "" {
			failure = fmt.Errorf("%s is empty", name)
		}
		if failure != nil {
			err = fmt.Errorf("%s: %w", flag, failure)
		}
		return content
	}
	brought = bootstrap.Certificate{Chain: read("--tls-cert", f.chain), Key: read("--tls-key", f.key), CA: read("--ca-cert", f.ca)}
	return brought, err
}

// ifGiven returns nil for a flag that was left out.
func ifGiven[T any](cmd *cobra.Command, name string, value *T) *T {
	if cmd.Flags().Changed(name) {
		return value
	}
	return nil
}

// folderFlag returns the absolute path that --dir names.
func folderFlag(dir string) (string, error) {
	switch {
	case dir == "":
		return "", errors.New("--dir is required: the directory for the bootstrap host's files")
	case strings.HasPrefix(dir, "~"):
		return "", errors.New("--dir: only a shell expands ~, and not after an equals sign or in quotes")
	}
	return filepath.Abs(dir)
}

func initSettings(given bootstrap.Given, dir string) (settings bootstrap.Settings, err error) {
	flags, err := given.Over(os.DirFS(dir))
	switch {
	case err != nil:
		return settings, fmt.Errorf("in %s: %w", dir, err)
	case flags.IP == "":
		return settings, errors.New("--ip is required: this host's provisioning address")
	}
	if settings, err = flags.Parse(); err != nil {
		if given.DHCPRange == nil && flags.DHCPRange != "" {
			err = fmt.Errorf(`%w. The folder remembers the range %s, which --dhcp-range "" drops`, err, flags.DHCPRange)
		}
		return settings, err
	}
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return settings, err
	}
	if err := settings.CheckSubnet(addresses); err != nil {
		return settings, fmt.Errorf("--dhcp-range: %w", err)
	}
	return settings, nil
}

func initBootstrapHost(out io.Writer, given bootstrap.Given, brought bootstrap.Certificate, dir string, force bool) error {
	dir, err := folderFlag(dir)
	if err != nil {
		return err
	}
	settings, err := initSettings(given, dir)
	switch {
	case err != nil:
		return err
	case runtime.GOOS != "linux":
		return errors.New("run this on the bootstrap host, since it copies this binary, which must be one for Linux")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self) //nolint:gosec // This binary.
	if err != nil {
		return err
	}
	settings.Brought = brought
	edited, err := bootstrap.Init(dir, settings, program, force)
	if err != nil {
		return fmt.Errorf("in %s: %w", dir, err)
	}

	var report strings.Builder
	fmt.Fprintf(&report, "The folder remembers: %s\n", settings.Flags())
	for _, name := range edited {
		fmt.Fprintf(&report, "Your %s is now %[1]s.edited.\n", name)
	}
	if !settings.HasDHCP() {
		report.WriteString("With no --dhcp-range, hosts boot by virtual media. Their agent needs your own DHCP, or the node's network_data.\n")
	}
	fmt.Fprintf(&report, "Wrote the files. Install and start them with:\n\n  sudo sh %s\n\nThen give Terraform the login, the cache's token and the CA:\n\n  . %s\n",
		bootstrap.ShellWord(filepath.Join(dir, bootstrap.InstallScript)), bootstrap.ShellWord(filepath.Join(dir, bootstrap.EnvironmentFile)))
	_, err = io.WriteString(out, report.String())
	return err
}

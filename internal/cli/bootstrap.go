package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/bootstrap"
)

const bootstrapInitAbout = `Write all that a Debian 13 host needs to run Ironic and the image cache, and with a
range, DHCP and iPXE. It writes under --dir only, and prints the command that
installs and starts them.

Running it again keeps the secrets, and overwrites no file that you have edited.`

func newBootstrapCommand(connect Connect) *cobra.Command {
	return newCommandGroup("bootstrap", "Set up and check a bootstrap host", newBootstrapInitCommand(), newBootstrapCheckCommand(connect))
}

func newBootstrapInitCommand() *cobra.Command {
	var (
		given bootstrap.Flags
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
			if given.IP == "" || dir == "" {
				return errors.New("--ip and --dir are required: this host's provisioning address, and a directory for the files")
			}
			return initBootstrapHost(cmd.OutOrStdout(), given, dir, force)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&given.IP, "ip", "", "this host's `address` on the provisioning network (required)")
	flags.StringVar(&dir, "dir", "", "the `directory` to write into (required)")
	flags.StringVar(&given.Interface, "interface", "", "the `name` of the interface that has the address")
	flags.StringVar(&given.DHCPRange, "dhcp-range", "", "serve DHCP and iPXE on --interface, with the addresses `FIRST,LAST`")
	flags.StringSliceVar(&given.Architectures, "arch", []string{string(bootimage.X86)}, "the `architectures` to fetch an agent for; the first is the generic one")
	flags.StringVar(&given.AgentURL, "agent-url", bootstrap.DefaultAgentURL, "the `URL` under which the agent's builds are published, or a mirror of it")
	flags.BoolVar(&force, "force", false, "overwrite files that were edited, and keep each as NAME.edited")
	return cmd
}

func initBootstrapHost(out io.Writer, given bootstrap.Flags, dir string, force bool) error {
	settings, err := given.Parse()
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(dir, "~"):
		return errors.New("--dir: only a shell expands ~, and not after an equals sign or in quotes")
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
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	edited, err := bootstrap.Init(dir, settings, program, force)
	if err != nil {
		return fmt.Errorf("in %s: %w", dir, err)
	}

	var report strings.Builder
	for _, name := range edited {
		fmt.Fprintf(&report, "Your %s is now %[1]s.edited.\n", name)
	}
	if !settings.HasDHCP() {
		report.WriteString("With no --dhcp-range, hosts boot by virtual media. Their agent needs your own DHCP, or the node's network_data.\n")
	}
	fmt.Fprintf(&report, "Wrote the files. Install and start them with:\n\n  sudo sh %s\n\nThen give Terraform the login and the cache's token:\n\n  . %s\n",
		shellWord(filepath.Join(dir, bootstrap.InstallScript)), shellWord(filepath.Join(dir, bootstrap.EnvironmentFile)))
	_, err = io.WriteString(out, report.String())
	return err
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/bootstrap"
)

const (
	bootstrapBackupAbout = `Write Ironic's database, the secrets and settings in --dir, and what the image cache
could not fetch again into one file. Run it as root. Ironic may be running.

The file is a secret: it has every BMC's password, and is not encrypted.`

	bootstrapRestoreAbout = `Put the files of a backup in place, on a new host or on one whose services are
stopped. Run it as root. It starts nothing, and prints the commands that do.

It reads the whole file first, and writes nothing if that is damaged or not a backup.`
)

type siteFlags struct{ dir, state string }

func (f *siteFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "dir", "", "the `directory` of \"bootstrap init\" (required)")
	cmd.Flags().StringVar(&f.state, "state-dir", bootstrap.StateDir, "the `directory` with the database and the cache, as on another host's disk that is mounted here")
}

func (f *siteFlags) site() (site bootstrap.Site, err error) {
	if site.Folder, err = folderFlag(f.dir); err != nil {
		return site, err
	}
	user, noUser := strconv.Atoi(os.Getenv("SUDO_UID"))
	group, noGroup := strconv.Atoi(os.Getenv("SUDO_GID"))
	if noUser == nil && noGroup == nil && os.Geteuid() == 0 {
		site.Owner = &bootstrap.Owner{User: user, Group: group}
	}
	site.State, err = filepath.Abs(f.state)
	return site, err
}

func newBootstrapBackupCommand() *cobra.Command {
	var f siteFlags
	cmd := &cobra.Command{
		Use:   "backup FILE --dir DIR",
		Short: "Back up a running bootstrap host",
		Long:  bootstrapBackupAbout,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			site, err := f.site()
			if err != nil {
				return err
			}
			file, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			done, err := site.Backup(cmd.Context(), file)
			if err != nil {
				return fmt.Errorf("no backup was written: %w", err)
			}
			var report strings.Builder
			for _, name := range done.LeftOut {
				fmt.Fprintf(&report, "Left out %s, which can be fetched again.\n", printable(name))
			}
			fmt.Fprintf(&report, "Wrote %s (nodes: %d, size: %.1f MiB). It is a secret. Keep it on another machine.\n", file, done.Nodes, float64(done.Bytes)/(1<<20))
			_, err = io.WriteString(cmd.OutOrStdout(), report.String())
			return err
		},
	}
	f.register(cmd)
	return cmd
}

func newBootstrapRestoreCommand() *cobra.Command {
	var (
		f     siteFlags
		force bool
	)
	cmd := &cobra.Command{
		Use:   "restore FILE --dir DIR",
		Short: "Restore a bootstrap host from a backup",
		Long:  bootstrapRestoreAbout,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			site, err := f.site()
			if err != nil {
				return err
			}
			if info, err := os.Stat(args[0]); err == nil && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is not a regular file, and a backup is read twice", args[0])
			}
			backup, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer backup.Close()
			done, err := site.Restore(cmd.Context(), backup, force)
			if done.Suffix != "" {
				_, _ = fmt.Fprintf(cmd.OutOrStdout(), "The files that were there now end in %s.\n", done.Suffix)
			}
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Restored the backup of %s. Start the host with:\n\n  terraform-provider-ironic bootstrap init --dir %s\n  sudo sh %s\n\n"+
				"Then plan. If a host was deployed after that time, set on_lost_host = \"adopt\" on the provider.\n",
				done.Taken.UTC().Format(time.RFC3339), bootstrap.ShellWord(site.Folder), bootstrap.ShellWord(filepath.Join(site.Folder, bootstrap.InstallScript)))
			return err
		},
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&force, "force", false, "replace a database that has nodes, and keep it under another name")
	return cmd
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

const cacheListAbout = `Show each file that the cache has published, its size, the hosts that were deployed
from it, and its users: the ID of each ironic_image_cache, and "cli" for "cache fetch".

It asks Ironic for the hosts, and takes the provider's environment variables for that.`

const cachePruneAbout = `Show the images that have no user and that no host was deployed from. With --yes,
remove them.

Give paths, as "cache list" shows them, to remove those images although they have
users, such as "cli" or a resource whose state is lost. An image that a host was
deployed from is never removed, so Ironic must answer.`

// inventoryFlags are what "cache list" and "cache prune" share.
type inventoryFlags struct {
	dir, url string
	connect  Connect
}

// cachedFile is a published file, with the hosts that were deployed from it.
type cachedFile struct {
	imagecache.Item
	hosts []string
}

func (f *inventoryFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "dir", "", "the cache's web root, a `directory` (required)")
	cmd.Flags().StringVar(&f.url, "url", "", "Ironic's `URL` (default $IRONIC_ENDPOINT)")
}

func (f *inventoryFlags) files() (files []cachedFile, err error) {
	if f.dir == "" {
		return nil, errNoDir
	}
	items, err := imagecache.Store{Dir: f.dir}.List()
	for _, item := range items {
		files = append(files, cachedFile{Item: item})
	}
	return files, err
}

func (f *inventoryFlags) addHosts(ctx context.Context, version string, files []cachedFile) error {
	client, err := f.connect(version, f.url)
	if err != nil {
		return err
	}
	nodes, _, _, err := client.ForRefresh().AllNodes(ctx, "uuid,name,instance_info")
	for i, file := range files {
		for _, node := range nodes {
			if slices.ContainsFunc(plan.ImageURLs(node.InstanceInfo()), func(url string) bool { return imagecache.HasPath(url, file.Path) }) {
				files[i].hosts = append(files[i].hosts, node.Label())
			}
		}
		slices.Sort(files[i].hosts)
	}
	return err
}

func newCacheListCommand(connect Connect) *cobra.Command {
	f := inventoryFlags{connect: connect}
	cmd := &cobra.Command{
		Use:   "list --dir DIR",
		Short: "Show what the cache holds, and who uses it",
		Long:  cacheListAbout,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			files, err := f.files()
			if len(files) == 0 && err != nil {
				return err
			}
			noHosts := "-"
			if failure := f.addHosts(cmd.Context(), cmd.Root().Version, files); failure != nil {
				noHosts = "unknown"
				cmd.PrintErrf("The hosts are unknown, because Ironic cannot be asked: %v\n", failure)
			}
			return cmp.Or(printCachedFiles(cmd.OutOrStdout(), files, noHosts), err)
		},
	}
	f.register(cmd)
	return cmd
}

func printCachedFiles(out io.Writer, files []cachedFile, noHosts string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "PATH\tSIZE\tHOSTS\tUSERS")
	for _, file := range files {
		users := strings.Join(file.Users, ",")
		if file.IsAgent() {
			users = "agent"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", file.Path, byteSize(file.Size),
			cmp.Or(printable(strings.Join(file.hosts, ",")), noHosts), cmp.Or(printable(users), "-"))
	}
	return table.Flush()
}

func newCachePruneCommand(connect Connect) *cobra.Command {
	f, confirmed := inventoryFlags{connect: connect}, false
	cmd := &cobra.Command{
		Use:   "prune --dir DIR [--yes] [PATH...]",
		Short: "Remove the images that nothing uses",
		Long:  cachePruneAbout,
		RunE: func(cmd *cobra.Command, paths []string) error {
			files, err := f.files()
			if err != nil {
				return err
			}
			if err := f.addHosts(cmd.Context(), cmd.Root().Version, files); err != nil {
				return fmt.Errorf("nothing was removed, because only Ironic knows which images the hosts were deployed from: %w", err)
			}
			if files, err = prunable(files, paths); err != nil {
				return err
			}
			return prune(cmd.Context(), imagecache.Store{Dir: f.dir}, files, confirmed, cmd.OutOrStdout())
		},
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&confirmed, "yes", false, "remove the images; without it, they are only shown")
	return cmd
}

// prunable returns the files at paths, or with no paths those that nothing uses.
func prunable(files []cachedFile, paths []string) (chosen []cachedFile, err error) {
	if len(paths) == 0 {
		return slices.DeleteFunc(files, func(file cachedFile) bool {
			return file.IsAgent() || file.Foreign || len(file.Users)+len(file.hosts) > 0
		}), nil
	}
	for _, path := range paths {
		switch at := slices.IndexFunc(files, func(file cachedFile) bool { return file.Path == "/"+strings.TrimPrefix(path, "/") }); {
		case at < 0:
			return nil, fmt.Errorf(`the cache has no %s: give a path as "cache list" shows it`, path)
		case len(files[at].hosts) > 0:
			return nil, fmt.Errorf("%s stays, because hosts were deployed from it: %s", path, printable(strings.Join(files[at].hosts, ", ")))
		case files[at].IsAgent():
			return nil, fmt.Errorf("%s stays, because hosts boot the agent from it", path)
		case files[at].Foreign:
			return nil, fmt.Errorf("%s stays, because the cache did not write it", path)
		default:
			chosen = append(chosen, files[at])
		}
	}
	return chosen, nil
}

func prune(ctx context.Context, store imagecache.Store, files []cachedFile, confirmed bool, out io.Writer) error {
	if len(files) == 0 {
		_, err := fmt.Fprintln(out, "Every image is in use, so there is nothing to remove.")
		return err
	}
	err := printCachedFiles(out, files, "-")
	if !confirmed || err != nil {
		_, _ = fmt.Fprintln(out, "Nothing was removed. To remove these, add --yes.")
		return err
	}
	removed := 0
	for _, file := range files {
		failure := store.Remove(ctx, file.Item)
		if err = errors.Join(err, failure); failure == nil {
			removed++
		}
	}
	_, _ = fmt.Fprintf(out, "Removed %d of %d.\n", removed, len(files))
	return err
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

const cacheFetchAbout = `Download an image, unpack it (gzip, xz, zstd, bzip2, or a tar with one disk), check
its digests, and publish it with its checksum files at the names that the provider
computes. A cut download resumes, and an image that is there is not fetched again.
The agent is, unless its URLs have digests, and its two files are published together.

Progress goes to standard error. Standard output gets each file's SHA-256 digest
and path, as "sha256sum --check" reads them.`

const cacheFetchExamples = `  terraform-provider-ironic cache fetch --dir /var/lib/ironic-cache https://mirror.example.com/os.qcow2.gz
  terraform-provider-ironic cache fetch --dir /var/lib/ironic-cache --layout versioned \
    --source-checksum-url https://mirror.example.com/v2/SHA512SUMS https://mirror.example.com/v2/os.raw.xz
  terraform-provider-ironic cache fetch --dir /var/lib/ironic-cache \
    --kernel https://mirror.example.com/ipa.kernel --ramdisk https://mirror.example.com/ipa.initramfs`

type cacheFetchFlags struct {
	storeFlags
	image                               imagecache.Request
	file, kernel, ramdisk, architecture string
	kernelList, ramdiskList             string
}

func newCacheFetchCommand() *cobra.Command {
	f := cacheFetchFlags{image: imagecache.Request{User: "cli"}}
	cmd := &cobra.Command{
		Use:     "fetch --dir DIR [URL]",
		Short:   "Put an image, or the agent's kernel and ramdisk, in the cache",
		Long:    cacheFetchAbout,
		Example: cacheFetchExamples,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				f.image.SourceURL = args[0]
			}
			return f.fetch(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.image.SHA256, "sha256", "", "the `digest` of the image as downloaded")
	flags.StringVar(&f.image.SHA512, "sha512", "", "the SHA-512 `digest` of the image as downloaded")
	flags.StringVar(&f.image.ChecksumListURL, "source-checksum-url", "", "the `URL` of the vendor's checksum list")
	flags.StringVar(&f.file, "source-file", "", "an image `file` on this machine, in place of a URL")
	flags.BoolVar(&f.image.MD5, "md5", false, "also write an .md5sum in the versioned layout; the others always have one")
	flags.StringVar(&f.image.UncompressedSHA256, "uncompressed-sha256", "", "the `digest` of the unpacked image")
	flags.StringVar((*string)(&f.image.Layout), "layout", "cached", "the image's `layout`: cached, compressed, versioned or firmware")
	flags.StringVar(&f.kernel, "kernel", "", "the `URL` of the agent's kernel; add ?sha256=DIGEST to check it")
	flags.StringVar(&f.ramdisk, "ramdisk", "", "the `URL` of the agent's ramdisk; add ?sha256=DIGEST to check it")
	flags.StringVar(&f.kernelList, "kernel-checksum-url", "", "the `URL` of a checksum list that has the kernel")
	flags.StringVar(&f.ramdiskList, "ramdisk-checksum-url", "", "the `URL` of a checksum list that has the ramdisk")
	flags.StringVar(&f.architecture, "arch", "", "the `architecture` of --kernel and --ramdisk, for agent_files = \"by_architecture\"")
	return cmd
}

func (f *cacheFetchFlags) fetch(ctx context.Context, stdout, stderr io.Writer) error {
	store, err := f.store()
	if err == nil && f.caCert == "" {
		// The source may be a bootstrap host's cache.
		store.HTTP, err = bootstrapClient()
	}
	switch {
	case err != nil:
		return err
	case f.image.SourceURL != "" && f.file != "":
		return errors.New("give an image's URL or --source-file, not both")
	case f.image.SourceURL+f.file+f.kernel+f.ramdisk == "":
		return errors.New("nothing to fetch: give an image's URL, --source-file, --kernel or --ramdisk")
	case f.kernel == "" && f.kernelList != "" || f.ramdisk == "" && f.ramdiskList != "":
		return errors.New("--kernel-checksum-url needs --kernel, and --ramdisk-checksum-url needs --ramdisk")
	case f.image.SourceURL+f.file == "" && f.image.SHA256+f.image.SHA512+f.image.UncompressedSHA256+f.image.ChecksumListURL != "":
		return errors.New("digests and checksum lists need an image's URL: for the kernel or ramdisk, add ?sha256=DIGEST to its URL")
	}

	architecture, err := bootimage.ParseArchitecture(f.architecture)
	if err != nil {
		return fmt.Errorf("--arch: %w", err)
	}
	show := func(entry imagecache.Entry) error {
		_, err := fmt.Fprintf(stdout, "%s  %s\n", entry.SHA256, filepath.Join(store.Dir, entry.Path))
		return err
	}
	entries, err := f.fetchAgent(ctx, store, architecture, stderr)
	for _, entry := range entries {
		err = errors.Join(err, show(entry))
	}
	if err != nil || f.image.SourceURL+f.file == "" {
		return err
	}
	// The image comes last, since the provider starts to boot hosts once it is there.
	display := newProgressDisplay(stderr, "image")
	entry, err := f.fetchImage(ctx, store, display.report)
	if display.end(); err != nil {
		return fmt.Errorf("image: %w", err)
	}
	return show(entry)
}

func (f *cacheFetchFlags) fetchAgent(ctx context.Context, store imagecache.Store, architecture bootimage.Architecture, stderr io.Writer) ([]imagecache.Entry, error) {
	var files []imagecache.AgentFile
	// One file's display ends when the next file's begins.
	endDisplay := func() {}
	add := func(label, url, list, path string) {
		display := sync.OnceValue(func() func(imagecache.Progress) {
			endDisplay()
			display := newProgressDisplay(stderr, label)
			endDisplay = display.end
			return display.report
		})
		if url != "" {
			files = append(files, imagecache.AgentFile{SourceURL: url, ChecksumListURL: list, Path: path, Report: func(progress imagecache.Progress) { display()(progress) }})
		}
	}
	kernelPath, ramdiskPath := architecture.AgentPaths()
	add("kernel", f.kernel, f.kernelList, kernelPath)
	add("ramdisk", f.ramdisk, f.ramdiskList, ramdiskPath)
	entries, err := store.PlaceAgent(ctx, files...)
	if endDisplay(); err != nil {
		return nil, fmt.Errorf("agent: %w", err)
	}
	return entries, nil
}

func (f *cacheFetchFlags) fetchImage(ctx context.Context, store imagecache.Store, report func(imagecache.Progress)) (_ imagecache.Entry, err error) {
	if f.file == "" {
		return store.Fill(ctx, f.image, report)
	}
	if f.image.SourceName = filepath.Base(f.file); f.image.SHA256 == "" {
		if f.image.SHA256, err = imagecache.FileSHA256(f.file); err != nil {
			return imagecache.Entry{}, err
		}
	}
	return store.FillFromFile(ctx, f.image, f.file, report)
}

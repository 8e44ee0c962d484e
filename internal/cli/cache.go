package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

func newCacheCommand(connect Connect) *cobra.Command {
	return newCommandGroup("cache", "Fill, serve and tidy the image cache of a bootstrap host",
		newCacheFetchCommand(), newCacheServeCommand(), newCacheListCommand(connect), newCachePruneCommand(connect))
}

var errNoDir = errors.New("--dir is required: name the cache's web root")

// storeFlags are what "cache fetch" and "cache serve" know of the store.
type storeFlags struct {
	dir, caCert  string
	maxImageSize byteSize
}

func (f *storeFlags) register(cmd *cobra.Command) {
	f.maxImageSize = byteSize(imagecache.DefaultMaxImageBytes)
	cmd.Flags().StringVar(&f.dir, "dir", "", "the cache's web root, a `directory` (required)")
	cmd.Flags().StringVar(&f.caCert, "ca-cert", "", "also trust the authorities in this PEM `file`, for an https mirror")
	cmd.Flags().Var(&f.maxImageSize, "max-image-size", "refuse an image that unpacks to more than this")
}

func (f *storeFlags) store() (imagecache.Store, error) {
	if f.dir == "" {
		return imagecache.Store{}, errNoDir
	}
	store := imagecache.Store{Dir: f.dir, MaxImageBytes: int64(f.maxImageSize)}
	if f.caCert == "" {
		return store, nil
	}
	authorities, err := web.ReadCACert("--ca-cert", f.caCert)
	if err == nil {
		store.HTTP, err = web.NewClient(web.TLS{CACert: authorities})
	}
	return store, err
}

// byteSize is a flag's value such as 1.5GiB. Every unit is a power of 1024.
type byteSize int64

const byteSizePrefixes = "KMGT"

var byteSizeForm = regexp.MustCompile(`^(\d+(?:\.\d+)?) *(?:([` + byteSizePrefixes + `])I?)?B?$`)

func (s *byteSize) Type() string { return "size" }

func (s *byteSize) Set(text string) error {
	parts := byteSizeForm.FindStringSubmatch(strings.ToUpper(usertext.Trim(text)))
	if parts == nil {
		return errors.New("write a number of bytes, or a size such as 500MiB or 20GiB")
	}
	size, err := strconv.ParseFloat(parts[1], 64)
	if parts[2] != "" {
		size *= math.Pow(1024, float64(1+strings.Index(byteSizePrefixes, parts[2])))
	}
	if err != nil || size < 1 || size >= math.MaxInt64 {
		return errors.New("the size must be at least 1 byte and under 8 EiB")
	}
	*s = byteSize(size)
	return nil
}

func (s byteSize) String() string {
	size, unit := float64(s), "B"
	for _, prefix := range byteSizePrefixes {
		if size >= 1024 {
			size, unit = size/1024, string(prefix)+"iB"
		}
	}
	return fmt.Sprintf("%.4g %s", size, unit)
}

package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/agentlog"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const cacheServeAbout = `Serve the files in a directory to Ironic and its agents, with a health check at
/healthz. Dot files, listings and anything outside the directory are not served.

With IRONIC_CACHE_TOKEN set, those who hold that token can also have the server
fetch images, as ironic_image_cache does with fill = "server".

With --tls-listen, all of that is served there over HTTPS, and --listen serves only
the files, over plain HTTP. With a certificate and no --tls-listen, --listen is HTTPS.

SIGTERM stops any fill, and gives downloads 5 seconds to finish.`

type cacheServeFlags struct {
	storeFlags
	listen, tlsListen, certFile, keyFile, agentLogs string
}

func newCacheServeCommand() *cobra.Command {
	var f cacheServeFlags
	cmd := &cobra.Command{
		Use:     "serve --dir DIR --listen ADDRESS",
		Short:   "Serve the cache over HTTP or HTTPS",
		Long:    cacheServeAbout,
		Example: "  terraform-provider-ironic cache serve --dir /var/lib/ironic-cache --listen 172.22.0.2:80",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.serve(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "", "`address` to listen on, as IP:PORT or :PORT; port 0 picks a free one (required without --tls-listen)")
	flags.StringVar(&f.tlsListen, "tls-listen", "", "`address` to serve HTTPS on; --listen then serves only files")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.StringVar(&f.agentLogs, "agent-logs", "", "give Ironic's logs of its agents in this `directory` to holders of the token, and remove old ones")
	return cmd
}

func (f *cacheServeFlags) serve(ctx context.Context, stdout, stderr io.Writer) error {
	store, err := f.store()
	if err != nil {
		return err
	}
	secure, err := f.tls()
	if err != nil {
		return err
	}
	mainAddress, filesAddress := f.listen, ""
	if f.tlsListen != "" {
		mainAddress, filesAddress = f.tlsListen, f.listen
	}
	if mainAddress == "" {
		return errors.New("--listen is required: write IP:PORT, or :PORT for every address")
	}

	ctx, stopFills := context.WithCancel(ctx)
	token := os.Getenv("IRONIC_CACHE_TOKEN")
	cache := imagecache.NewServer(ctx, store, token)
	cache.Log = slog.New(slog.NewTextHandler(stderr, nil))
	defer cache.Wait()
	defer stopFills()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", mainAddress)
	if err != nil {
		return err
	}
	defer listener.Close()
	sites := []web.Site{{Listener: listener, TLS: secure, Handler: agentlog.Serve(ctx, f.agentLogs, token, cache, cache.Log)}}
	banner := fmt.Sprintf("image cache listening on %s\n", sites[0].URL())
	if filesAddress != "" {
		plain, err := new(net.ListenConfig).Listen(ctx, "tcp", filesAddress)
		if err != nil {
			return err
		}
		defer plain.Close()
		sites = append(sites, web.Site{Listener: plain, Handler: cache.FilesOnly()})
		banner += fmt.Sprintf("its files are also on %s\n", sites[1].URL())
	}
	if err := os.MkdirAll(store.Dir, 0o755); err != nil { //nolint:gosec // A web root is public.
		return fmt.Errorf("--dir: %w", err)
	}
	if _, err := io.WriteString(stdout, banner); err != nil {
		return err
	}
	return web.Serve(ctx, cache.Log, sites...)
}

// tls returns nil without a certificate.
func (f *cacheServeFlags) tls() (config *tls.Config, err error) {
	switch {
	case (f.certFile == "") != (f.keyFile == ""):
		err = errors.New("--tls-cert and --tls-key go together")
	case f.certFile != "":
		if config, err = web.ServerTLS(f.certFile, f.keyFile); err != nil {
			err = fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	case f.tlsListen != "":
		err = errors.New("--tls-listen needs --tls-cert and --tls-key")
	}
	return config, err
}

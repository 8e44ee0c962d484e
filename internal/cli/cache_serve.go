package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/agentlog"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

const cacheServeAbout = `Serve the files in a directory to Ironic and its agents, with a health check at
/healthz. Dot files, listings and anything outside the directory are not served.

With IRONIC_CACHE_TOKEN set, those who hold that token can also have the server
fetch images, as ironic_image_cache does with fill = "server".

SIGTERM stops any fill, and gives downloads 5 seconds to finish.`

const cacheDrainTime = 5 * time.Second

type cacheServeFlags struct {
	storeFlags
	listen, certFile, keyFile, agentLogs string
}

func newCacheServeCommand() *cobra.Command {
	var f cacheServeFlags
	cmd := &cobra.Command{
		Use:     "serve --dir DIR --listen ADDRESS",
		Short:   "Serve the cache over HTTP",
		Long:    cacheServeAbout,
		Example: "  terraform-provider-ironic cache serve --dir /var/lib/ironic-cache --listen 172.22.0.2:80",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.serve(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "", "`address` to listen on, as IP:PORT or :PORT; port 0 picks a free one (required)")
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
	listener, scheme, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := os.MkdirAll(store.Dir, 0o755); err != nil { //nolint:gosec // A web root is public.
		return fmt.Errorf("--dir: %w", err)
	}
	if _, err := fmt.Fprintf(stdout, "image cache listening on %s://%s\n", scheme, listener.Addr()); err != nil {
		return err
	}

	ctx, stopFills := context.WithCancel(ctx)
	cache := imagecache.NewServer(ctx, store, os.Getenv("IRONIC_CACHE_TOKEN"))
	cache.Log = slog.New(slog.NewTextHandler(stderr, nil))
	defer cache.Wait()
	defer stopFills()

	// There is no write timeout, since an image takes as long as it takes.
	server := &http.Server{
		Handler:           agentlog.Serve(ctx, f.agentLogs, os.Getenv("IRONIC_CACHE_TOKEN"), cache, cache.Log),
		ReadHeaderTimeout: time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(cache.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), cacheDrainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		cache.Log.WarnContext(ctx, "closing the connections that are still open")
	}
	return nil
}

func (f *cacheServeFlags) open(ctx context.Context) (listener net.Listener, scheme string, err error) {
	if f.listen == "" {
		return nil, "", errors.New("--listen is required: write IP:PORT, or :PORT for every address")
	}
	if (f.certFile == "") != (f.keyFile == "") {
		return nil, "", errors.New("--tls-cert and --tls-key go together")
	}
	if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", f.listen); err != nil || f.certFile == "" {
		return listener, "http", err
	}
	certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("--tls-cert and --tls-key: %w", err), listener.Close())
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), "https", nil
}

package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/bootfiles"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/sntp"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// The commands in this file are hidden, since only the units that "bootstrap init" writes run them.

func newServeBootFilesCommand(connect Connect) *cobra.Command {
	var (
		dir, certFile, keyFile string
		addresses              []net.IP
	)
	cmd := &cobra.Command{
		Use: "serve-boot-files", Short: "Serve Ironic's boot scripts and virtual CDs", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, log := cmd.Context(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			client, err := connect(cmd.Root().Version, "")
			if err != nil {
				return err
			}
			secure, err := web.ServerTLS(certFile, keyFile)
			if err != nil {
				return fmt.Errorf("--tls-cert and --tls-key: %w", err)
			}
			server := bootfiles.NewServer(dir, imagecache.NewServer(ctx, imagecache.Store{Dir: dir}, "").FilesOnly(), client, log)
			var sites []web.Site
			for _, address := range addresses {
				for port, site := range map[int]web.Site{bootfiles.PlainPort: {Handler: server}, bootfiles.TLSPort: {Handler: server, TLS: secure}} {
					if site.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(address.String(), strconv.Itoa(port))); err != nil {
						return err
					}
					defer site.Listener.Close()
					sites = append(sites, site)
				}
			}
			return web.Serve(ctx, log, sites...)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&dir, "dir", "", "Ironic's http_root")
	flags.IPSliceVar(&addresses, "ip", nil, "the `addresses` to listen on")
	flags.StringVar(&certFile, "tls-cert", "", "the PEM `file` of the certificate")
	flags.StringVar(&keyFile, "tls-key", "", "the PEM `file` of its key")
	cmd.MarkFlagsRequiredTogether("dir", "ip", "tls-cert", "tls-key")
	return cmd
}

func newServeTimeCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use: "serve-time", Short: "Tell the time to agents, by NTP", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			conn, err := new(net.ListenConfig).ListenPacket(cmd.Context(), "udp", address)
			if errors.Is(err, syscall.EADDRINUSE) {
				// "bootstrap check" says whether that server answers.
				_, err = fmt.Fprintf(cmd.ErrOrStderr(), "Another time server has %s, so agents get their time from that one.\n", address)
				<-cmd.Context().Done()
				return err
			}
			if err != nil {
				return err
			}
			return sntp.Serve(cmd.Context(), conn)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "", "the `address` to listen on, as IP:PORT")
	return cmd
}

//go:build unix

package acceptance_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	servingClients    = 50
	servingImageBytes = 128 << 20
	servingRounds     = 5
	servingFloor      = 0.9
)

// Debian's settings for speed, without its access log. The paths keep nginx in its prefix.
const servingNginxConfig = `daemon off;
user %s;
worker_processes auto;
pid nginx.pid;
events { worker_connections 768; }
http {
	sendfile on;
	tcp_nopush on;
	access_log off;
	default_type application/octet-stream;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	uwsgi_temp_path temp;
	scgi_temp_path temp;
	server { listen %s; root %q; }
}
`

// BenchmarkCacheServe has many clients read one image at once, from "cache serve" and from nginx
// in turn. Each client compares every byte. The ratio is the median of the rounds.
func BenchmarkCacheServe(b *testing.B) {
	dir, image := b.TempDir(), make([]byte, servingImageBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image)
	if err := os.WriteFile(filepath.Join(dir, "os"), image, 0o600); err != nil {
		b.Fatal(err)
	}
	servers := []webServerProcess{startNginxProcess(b, dir), startCacheServeProcess(b, dir)}
	const nginx, ours = 0, 1

	var total [2]time.Duration
	var ratios []float64
	for b.Loop() {
		for round := range servingRounds {
			var took [2]time.Duration
			for turn := range servers {
				which := (round + turn) % len(servers)
				took[which] = readImageAtOnce(b, servers[which], image)
				total[which] += took[which]
			}
			ratios = append(ratios, took[nginx].Seconds()/took[ours].Seconds())
		}
	}

	slices.Sort(ratios)
	ratio := ratios[len(ratios)/2]
	gibibytes := float64(len(ratios)) * servingClients * servingImageBytes / (1 << 30)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(gibibytes/total[ours].Seconds(), "GiB/s")
	b.ReportMetric(gibibytes/total[nginx].Seconds(), "nginx-GiB/s")
	b.ReportMetric(ratio, "x-nginx")
	if ratio < servingFloor {
		b.Errorf("cache serve has %.2f of nginx's throughput, under the floor of %.1f; the rounds: %.2f", ratio, servingFloor, ratios)
	}
}

func startNginxProcess(b *testing.B, dir string) webServerProcess {
	b.Helper()
	// Debian keeps /usr/sbin off an ordinary user's PATH.
	b.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	program, err := exec.LookPath("nginx")
	if err != nil {
		b.Fatal("This benchmark needs nginx. On Debian 12: apt-get install --no-install-recommends nginx-light")
	}
	// Started by root, the workers would run as nobody, who cannot read dir.
	self, err := user.Current()
	if err != nil {
		b.Fatal(err)
	}
	group, err := user.LookupGroupId(self.Gid)
	if err != nil {
		b.Fatal(err)
	}
	prefix, address := b.TempDir(), testbed.ClosedAddress(b)
	config := fmt.Appendf(nil, servingNginxConfig, self.Username+" "+group.Name, address, dir)
	if err := os.WriteFile(filepath.Join(prefix, "nginx.conf"), config, 0o600); err != nil {
		b.Fatal(err)
	}
	server := webServerProcess{"http://" + address, startWebServerProcess(b, nil, program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr")}

	ctx, cancel := context.WithTimeout(b.Context(), 30*time.Second)
	defer cancel()
	if err := imagecache.Await(ctx, http.DefaultClient, server.url+"/os"); err != nil {
		b.Fatal(err)
	}
	return server
}

func readImageAtOnce(b *testing.B, server webServerProcess, image []byte) time.Duration {
	b.Helper()
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	var clients errgroup.Group
	start := time.Now()
	for range servingClients {
		clients.Go(func() error {
			response, err := server.get(b.Context(), client, "/os")
			if err != nil {
				return err
			}
			defer response.Body.Close()
			rest := unreadImage(image)
			if _, err = io.CopyBuffer(&rest, response.Body, make([]byte, 256<<10)); err == nil && len(rest) > 0 {
				err = fmt.Errorf("%d bytes are missing", len(rest))
			}
			return err
		})
	}
	if err := clients.Wait(); err != nil {
		b.Fatalf("%s: %v", server.cmd.Path, err)
	}
	return time.Since(start)
}

// unreadImage accepts only the bytes that come next.
type unreadImage []byte

func (u *unreadImage) Write(chunk []byte) (int, error) {
	rest, found := bytes.CutPrefix(*u, chunk)
	if !found {
		return 0, errors.New("the server sent wrong bytes")
	}
	*u = rest
	return len(chunk), nil
}

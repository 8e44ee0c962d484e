//go:build linux

// Room is the kubeadm lab's server room: a real Ironic, the BMCs and servers that it controls, and
// a web server for their images. "kube-lab up" runs it inside the lab's namespaces.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
)

// servers are three masters, two workers and a spare.
const servers = 6

const ironicSettings = `
[DEFAULT]
enabled_hardware_types = redfish
enabled_deploy_interfaces = lab
default_deploy_interface = lab
[conductor]
# The provider asks whether a node could boot the agent before it takes a host down. Nothing fetches these.
deploy_kernel = http://127.0.0.1:8000/agent.kernel
deploy_ramdisk = http://127.0.0.1:8000/agent.initramfs
[redfish]
auth_type = basic
`

func main() {
	dir := flag.String("dir", "", "the folder for logs and Ironic's database")
	images := flag.String("images", "", "the folder of the node images")
	scripts := flag.String("scripts", "", "the folder of the lab's scripts")
	flag.Parse()
	log.Fatal(serve(context.Background(), *dir, *images, *scripts))
}

func serve(ctx context.Context, dir, images, scripts string) error {
	for name, value := range map[string]string{"PYTHONPATH": filepath.Join(scripts, "driver"), "PYTHONDONTWRITEBYTECODE": "1"} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	ironic, err := realironic.Start(ctx, filepath.Join(dir, "ironic"), ironicSettings)
	if err != nil {
		return err
	}
	defer ironic.Stop()
	if err := os.WriteFile(filepath.Join(dir, "ironic.url"), []byte(ironic.URL), 0o600); err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("GET /images/", http.StripPrefix("/images", http.FileServer(http.Dir(images))))
	routeRedfishRoot(mux)
	for n := 1; n <= servers; n++ {
		s := &server{number: n, runDir: dir, script: filepath.Join(scripts, "server"), bridge: "br0"}
		s.routeBMC(mux)
		s.routeHands(mux)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:8000")
	if err != nil {
		return err
	}
	log.Print("the lab is up")
	return (&http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}).Serve(listener)
}

// Command bootstraphost stands in for a bootstrap host's web server in the demo. It serves a
// few bytes for the agent and for the image named by its argument, on a free loopback port.
package main

import (
	"context"
	"crypto/md5" //nolint:gosec // A bootstrap host's downloader publishes MD5.
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"testing/fstest"
	"time"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: bootstraphost IMAGE_NAME")
	}
	image := fmt.Sprintf("images/%[1]s/cached-%[1]s", os.Args[1])
	content := []byte("not an operating system\n")
	files := fstest.MapFS{
		"images/ironic-python-agent.kernel":    {Data: content},
		"images/ironic-python-agent.initramfs": {Data: content},
		image:                                  {Data: content},
		image + ".md5sum":                      {Data: fmt.Appendf(nil, "%x\n", md5.Sum(content))}, //nolint:gosec // As the import says.
	}

	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("bootstrap host listening on http://%s\n", listener.Addr())
	server := &http.Server{Handler: http.FileServerFS(files), ReadHeaderTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}

package metallab_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// The node's memory_mb is what an inspection would have stored.
const largeImageConfig = `
provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

resource "ironic_image_cache" "os" {
  source_url = %[1]q
}

resource "ironic_node" "host" {
  name              = %[2]q
  bmc               = %[3]s
  ports             = [{ address = %[4]q }]
  properties        = { memory_mb = %[5]d }
  boot_mode         = "UEFI"
  root_device_hints = { min_size_gigabytes = 8 }
  automated_clean   = false
  available         = true
}

resource "ironic_deployment" "host" {
  node_uuid     = ironic_node.host.id
  instance_info = ironic_image_cache.os.instance_info
}
`

func TestImagesLargerThanMemory(t *testing.T) {
	const memoryMiB, imageSize = 1536, "1600M"
	l := enterLab(t)
	h, w, mirror := l.hosts[0], l.workspace(), filepath.Join(l.dir, "http", "images")
	for _, args := range [][]string{
		{"convert", "-O", "raw", oldImage + ".qcow2", "large.raw"},
		{"resize", "-f", "raw", "large.raw", imageSize},
		{"convert", "-O", "raw", newImage + ".qcow2", "next.raw"},
		{"resize", "-f", "raw", "next.raw", imageSize},
		// With every cluster allocated, the file is as large as the disk in it.
		{"convert", "-O", "qcow2", "-o", "preallocation=metadata", "next.raw", "large.qcow2"},
	} {
		command := exec.CommandContext(t.Context(), "qemu-img", args...)
		command.Dir = mirror
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("qemu-img %v: %v: %s", args, err, output)
		}
	}

	for n, image := range []struct{ file, system, downloadSource string }{{"large.raw", oldImage, ""}, {"large.qcow2", newImage, "local"}} {
		if info, err := os.Stat(filepath.Join(mirror, image.file)); err != nil || info.Size() <= memoryMiB<<20 {
			t.Fatalf("%s is not larger than the host's memory: %v", image.file, err)
		}
		w.Write("main.tf", testbed.RequiredProviders+fmt.Sprintf(largeImageConfig, mirrorURL+image.file, h.Name, h.bmc(virtualMedia), h.MAC, memoryMiB))
		l.stage("cache, write and boot "+image.file, func() {
			w.Run("apply", "-auto-approve")
			l.await(h.Name+" to boot", func() bool { return len(l.boots(h)) > n })
		})
		l.equal("the system on the console", l.boots(h)[n][:len(image.system)], image.system)
		l.equal("image_disk_format", l.node(h).Text("instance_info", "image_disk_format"), "raw")
		l.equal("image_download_source", l.node(h).Text("instance_info", "image_download_source"), image.downloadSource)
		l.equal("planned changes", len(w.Changes()), 0)
	}
	w.Run("destroy", "-auto-approve")
}

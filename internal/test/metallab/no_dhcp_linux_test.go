package metallab_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const noDHCPConfig = `
provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
  agent_files               = "ironic"
}

resource "ironic_image_cache" "os" {
  source_url = %[1]q
  fill       = "server"
}

resource "ironic_node" "host" {
  name              = %[2]q
  bmc               = %[3]s
  ports             = [{ address = %[4]q }]
  network_data      = provider::ironic::network_data({ interfaces = { nic = { mac = %[4]q, addresses = ["172.22.0.21/24"] } } })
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

func TestVirtualMediaNeedsNoDHCP(t *testing.T) {
	l := enterLab(t)
	if units, _ := filepath.Glob(l.dir + "/bootstrap/units/*dhcp*"); len(units) > 0 {
		t.Fatal("this lab has DHCP")
	}
	h, w := l.hosts[0], l.workspace()
	w.Write("main.tf", testbed.RequiredProviders+fmt.Sprintf(noDHCPConfig, mirrorURL+oldImage+".qcow2", h.Name, h.bmc(virtualMedia), h.MAC))

	l.stage("deploy with no DHCP", func() {
		w.Run("apply", "-auto-approve")
		l.await(h.Name+" to boot", func() bool { return len(l.boots(h)) > 0 })
	})
	l.equal("the console shows the image", strings.HasPrefix(l.boots(h)[0], oldImage+"\n"), true)
	l.equal("the agent called from its static address", strings.Contains(l.read("ironic.log"), "172.22.0.21"), true)
	l.equal("planned changes", len(w.Changes()), 0)
	w.Run("destroy", "-auto-approve")
}

package metallab_test

import (
	"fmt"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const enrolmentConfig = `
provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

resource "ironic_image_cache" "os" {
  source_url = %[1]q
}

resource "ironic_node" "host" {
  name              = %[2]q
  bmc               = %[3]s
  boot_mode         = "UEFI"
  root_device_hints = { min_size_gigabytes = 8 }
  inspect           = true
  available         = true
  %[4]s
}

resource "ironic_deployment" "host" {
  node_uuid     = ironic_node.host.id
  instance_info = ironic_image_cache.os.instance_info
}
`

// BenchmarkEnrolment takes one host from its BMC's address to a running system, by virtual media.
func BenchmarkEnrolment(b *testing.B) {
	for _, settings := range []struct{ name, node string }{{"default", ""}, {"without fast track", `driver_info = { fast_track = "false" }`}} {
		b.Run(settings.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				l := enterLab(b)
				h, w := l.hosts[0], l.workspace()
				configure := func(node string) {
					w.Write("main.tf", testbed.RequiredProviders+fmt.Sprintf(enrolmentConfig, mirrorURL+oldImage+".qcow2", h.Name, h.bmc(virtualMedia), node))
				}
				configure(settings.node)

				b.StartTimer()
				w.Run("apply", "-auto-approve")
				l.await(h.Name+" to boot", func() bool { return len(l.boots(h)) > 0 })
				b.StopTimer()

				b.ReportMetric(float64(len(l.starts(h))), "boots/op")
				// Cleaning after the destroy would cost one more boot.
				configure(settings.node + "\nautomated_clean = false")
				w.Run("apply", "-auto-approve")
				w.Run("destroy", "-auto-approve")
				b.StartTimer()
			}
		})
	}
}

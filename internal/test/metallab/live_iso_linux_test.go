package metallab_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestLiveISOBoots(t *testing.T) {
	l := enterLab(t)
	h, w := l.hosts[2], l.example("live-iso")
	w.Write("terraform.tfvars", fmt.Sprintf("iso_url = %q\nbmc_password = %q\nhost = { name = %q, bmc = %q, mac = %q }\n",
		mirrorURL+"live.iso", h.Password, h.Name, h.address(virtualMedia), h.MAC))

	l.stage("boot a live ISO", func() {
		w.Run("apply", "-auto-approve")
		l.await(h.Name+" to boot", func() bool { return len(l.boots(h)) > 0 })
	})
	l.equal("the console shows the live system", strings.HasPrefix(l.boots(h)[0], "live\n"), true)
	l.equal("deploy interface", l.node(h).Text("deploy_interface"), "ramdisk")
	l.equal("planned changes", len(w.Changes()), 0)
	w.Run("destroy", "-auto-approve")
}

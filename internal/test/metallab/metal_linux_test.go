package metallab_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const oldImage, newImage = "target-a", "target-b"

// master is a host with what the configuration says about it.
type master struct {
	host
	bmc, bootInterface, onChange, image string
}

func (m *master) deployment() string { return fmt.Sprintf("ironic_deployment.master[%q]", m.Name) }

// cluster is examples/metal, applied to the lab.
type cluster struct {
	*lab
	w                       *testbed.Workspace
	replaced, rebuilt, kept *master
}

func (c *cluster) masters() []*master { return []*master{c.replaced, c.rebuilt, c.kept} }

// The stages share one set of hosts, because each boot of the agent takes a minute or two.
func TestMastersOnMetal(t *testing.T) {
	l := enterLab(t)
	c := &cluster{
		lab: l, w: l.example("metal"),
		replaced: &master{l.hosts[0], l.hosts[0].virtualMedia(), "redfish-virtual-media", "replace", oldImage},
		rebuilt:  &master{l.hosts[1], ipmiOfHost2, "ipxe", "rebuild", oldImage},
		kept:     &master{l.hosts[2], l.hosts[2].virtualMedia(), "redfish-virtual-media", "replace", oldImage},
	}
	l.stage("inspect, clean and deploy", c.deploy)
	l.stage("read the hardware", c.readHardware)
	l.stage("reimage, killed and resumed", c.reimage)
	l.stage("reboot", c.reboot)
	l.stage("destroy", c.destroy)
}

func (c *cluster) deploy() {
	c.configure()
	c.w.Run("apply", "-auto-approve")
	for _, m := range c.masters() {
		c.hasBooted(m, oldImage)
		node := c.node(m.host)
		c.equal(m.Name+"'s boot interface", node.Text("boot_interface"), m.bootInterface)
		c.equal(m.Name+"'s image is from the cache",
			strings.HasPrefix(node.Text("instance_info", "image_source"), "http://"+cacheAt+"/images/target-a.qcow2-"), true)
		c.equal(m.Name+"'s inspections", c.moves(node.Text("uuid"), "manageable", "inspecting"), 1)
		c.equal(m.Name+"'s cleanings", c.moves(node.Text("uuid"), "cleaning", "available"), 1)
	}
	c.plans(nil)
}

func (c *cluster) readHardware() {
	outputs := testbed.ParseObject(c.w.Run("output", "-json"))
	for n, m := range c.masters() {
		inventory, introspection := outputs.Object("inventory", "value", m.Name), outputs.Object("introspection", "value", m.Name)
		disks, nics, seen := inventory.Objects("disks"), inventory.Objects("interfaces"), introspection.Objects("interfaces")
		if len(disks) != 2 || len(nics) != 1+n/2 || len(seen) != len(nics) {
			c.t.Errorf("%s has two disks, and one NIC or, as the third host, two; but the data sources give\n%v\n%v", m.Name, inventory, introspection)
			continue
		}
		// The agent lists NICs in any order, and the one that boots has the lower MAC.
		slices.SortFunc(nics, func(a, b testbed.Object) int { return strings.Compare(a.Text("mac_address"), b.Text("mac_address")) })
		slices.SortFunc(seen, func(a, b testbed.Object) int { return strings.Compare(a.Text("mac"), b.Text("mac")) })
		c.t.Logf("%s has the disk %v and the NIC %v", m.Name, disks[0], seen[0])
		c.equal("machine", inventory.Text("system_vendor", "serial_number"), m.Name)
		c.equal("boot mode", inventory.Text("boot_mode"), "uefi")
		c.equal("disk", disks[0].Text("name"), "/dev/vda")
		c.equal("disk's serial number", disks[0].Text("serial_number"), fmt.Sprint("disk-", n+1))
		c.equal("disk's size", disks[0].Text("size_gigabytes"), "8")
		c.equal("MAC in the inventory", nics[0].Text("mac_address"), m.MAC)
		c.equal("MAC in the introspection", seen[0].Text("mac"), m.MAC)
		c.equal("address is from the lab's DHCP", strings.HasPrefix(seen[0].Text("ip"), "172.22.0.1"), true)
		c.equal("introspection's state", introspection.Text("state"), "finished")
		c.equal("architecture", introspection.Text("cpu_arch"), "x86_64")
		c.equal("memory", introspection.Text("memory_mb"), "1536")
	}
}

func (c *cluster) reimage() {
	c.replaced.image, c.rebuilt.image = newImage, newImage
	c.configure()
	c.plans(map[string]string{
		fmt.Sprintf("ironic_image_cache.os[%q]", mirrorURL+newImage+".qcow2"): "create",
		c.replaced.deployment(): "replace",
		c.rebuilt.deployment():  "update",
	})

	c.killApplyWhen(func() bool { return c.node(c.replaced.host).Text("provision_state") == "wait call-back" })
	for _, m := range c.masters() {
		c.t.Logf("at the kill, %s is %q", m.Name, c.node(m.host).Text("provision_state"))
	}
	c.w.Run("apply", "-auto-approve")

	c.hasBooted(c.replaced, oldImage, newImage)
	c.hasBooted(c.rebuilt, oldImage, newImage)
	c.hasBooted(c.kept, oldImage)
	for m, want := range map[*master]string{
		c.replaced: "2 deploys, 0 rebuilds, 1 undeploys",
		c.rebuilt:  "1 deploys, 1 rebuilds, 0 undeploys",
		c.kept:     "1 deploys, 0 rebuilds, 0 undeploys",
	} {
		node := c.node(m.host)
		uuid := node.Text("uuid")
		c.equal(m.Name+"'s history", fmt.Sprintf("%d deploys, %d rebuilds, %d undeploys",
			c.moves(uuid, "available", "deploying"), c.moves(uuid, "active", "deploying"), c.moves(uuid, "active", "deleting")), want)
		c.equal(m.Name+"'s power", node.Text("power_state"), "power on")
	}
	c.plans(nil)
}

func (c *cluster) reboot() {
	c.w.Write("reboot.tf", fmt.Sprintf(`
action "ironic_power" "reboot" {
  config {
    node_uuid = %q
    target    = "rebooting"
  }
}
`, c.kept.Name))
	out, err := c.w.Try("apply", "-auto-approve", "-invoke=action.ironic_power.reboot")
	c.t.Log(out)
	if err != nil {
		c.t.Errorf("invoking the action: %v", err)
	} else {
		c.hasBooted(c.kept, oldImage, oldImage)
	}
	if err := os.Remove(filepath.Join(c.w.Dir, "reboot.tf")); err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) destroy() {
	c.w.Run("destroy", "-auto-approve")
	// A plain list would leave out the nodes that this Ironic has made their own children.
	c.equal("nodes left", len(c.get("/nodes?include_children=true").Objects("nodes")), 0)
	c.equal("ports left", len(c.get("/ports").Objects("ports")), 0)
}

func (c *cluster) configure() {
	masters := map[string]map[string]string{}
	for _, m := range c.masters() {
		masters[m.Name] = map[string]string{
			"bmc": m.bmc, "mac": m.MAC, "image_url": mirrorURL + m.image + ".qcow2", "on_change": m.onChange,
			"user_data": c.userData(m),
		}
	}
	variables, err := json.Marshal(testbed.Object{"masters": masters, "bmc_password": c.kept.Password})
	if err != nil {
		c.t.Fatal(err)
	}
	c.w.Write("terraform.tfvars.json", string(variables))
}

// userData is for the real Ignition on one host. The others only print theirs.
func (c *cluster) userData(m *master) string {
	if m == c.kept {
		return `{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/etc/hostname","contents":{"source":"data:,` + m.Name + `"}}]}}`
	}
	return "#cloud-config\nhostname: " + m.Name
}

// hasBooted waits for the host's console, since Ironic says "active" before the image has booted.
func (c *cluster) hasBooted(m *master, images ...string) {
	c.t.Helper()
	c.await(m.Name+" to boot", func() bool { return len(c.boots(m.host)) >= len(images) })
	boots := c.boots(m.host)
	if len(boots) != len(images) {
		c.t.Errorf("%s should have booted %v, but its console shows %q", m.Name, images, boots)
		return
	}
	userData := "begin user_data\n" + c.userData(m) + "\nmetal-lab: end user_data"
	if m == c.kept && !strings.Contains(boots[0], "metal-lab: Ignition wrote "+m.Name+"\n") {
		c.t.Errorf("Ignition should have written the name of %s:\n%s", m.Name, boots[0])
	}
	for n, printed := range boots {
		if !strings.HasPrefix(printed, images[n]+"\n") || !strings.Contains(printed, userData) {
			c.t.Errorf("boot %d of %s should show %s and its own user data:\n%s", n+1, m.Name, images[n], printed)
		}
	}
	c.t.Logf("console of %s, boot %d: %q", m.Name, len(boots), boots[len(boots)-1])
}

func (c *cluster) plans(want map[string]string) {
	c.t.Helper()
	if got := c.w.Changes(); !maps.Equal(got, want) {
		c.t.Errorf("the plan is %v, want %v", got, want)
	}
}

// killApplyWhen ends Terraform and its plugin without warning, as a power cut would.
func (c *cluster) killApplyWhen(due func() bool) {
	var output strings.Builder
	cmd := c.w.Command("apply", "-auto-approve")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	c.await("the moment to kill Terraform", func() bool { return len(ended) > 0 || due() })
	if len(ended) > 0 {
		c.t.Fatalf("apply ended before the kill: %v\n%s", <-ended, &output)
	}
	if err := cmd.Cancel(); err != nil {
		c.t.Fatal(err)
	}
	<-ended
}

package metallab_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const oldImage, newImage = "target-a", "target-b"

// plantedSecret is in each host's user data.
const plantedSecret = "planted-in-the-user-data"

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
		replaced: &master{l.hosts[0], l.hosts[0].address(virtualMedia), "redfish-virtual-media", "replace", oldImage},
		rebuilt:  &master{l.hosts[1], "ipmi://" + l.hosts[1].bmcIP(), "ipxe", "rebuild", oldImage},
		kept:     &master{l.hosts[2], l.hosts[2].address(virtualMedia), "redfish-virtual-media", "replace", oldImage},
	}
	l.stage("inspect, clean and deploy", c.deploy)
	l.stage("read the hardware", c.readHardware)
	l.stage("reimage, killed and resumed", c.reimage)
	l.stage("reboot", c.reboot)
	l.stage("destroy", c.destroy)
}

func (c *cluster) deploy() {
	c.configure()
	c.keepsSecrets(plantedSecret, func() {
		// The nodes come first, so that their agents wait while they are tried with an impostor.
		enrolled := c.startApply("-target=ironic_node.master")
		c.servesCDOnlyToItsBMC(c.replaced.host, c.kept.host)
		if err := <-enrolled.ended; err != nil {
			c.t.Fatalf("enrolling: %v\n%s", err, &enrolled.output)
		}
		c.agentRefusesAnotherCA(c.replaced.host)
		c.agentRefusesAnotherCA(c.rebuilt.host)
		c.w.Run("apply", "-auto-approve")
	})
	for _, m := range c.masters() {
		c.hasBooted(m, oldImage)
		node := c.node(m.host)
		c.equal(m.Name+"'s boot interface", node.Text("boot_interface"), m.bootInterface)
		c.equal(m.Name+"'s image is from the cache",
			strings.HasPrefix(node.Text("instance_info", "image_source"), "https://"+bootstrapIP+":443/images/target-a.qcow2-"), true)
		c.equal(m.Name+"'s inspections", c.moves(node.Text("uuid"), "manageable", "inspecting"), 1)
		c.equal(m.Name+"'s cleanings", c.moves(node.Text("uuid"), "cleaning", "available"), 1)
	}
	c.hasStarted(c.replaced.host, "Cd Hdd")
	c.hasStarted(c.rebuilt.host, "Pxe Hdd")
	c.hasStarted(c.kept.host, "Cd Hdd")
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
		c.equal("switch port", nics[0].Text("switch_system_name")+" "+nics[0].Text("switch_port_id"), fmt.Sprint("lab-switch tap", n+1))
		c.equal("a virtio NIC is among the PCI devices", slices.ContainsFunc(inventory.Objects("pci_devices"), func(device testbed.Object) bool {
			return device.Text("vendor_id") == "1af4" && device.Text("class") == "020000"
		}), true)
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
	c.hasStarted(c.replaced.host, "Cd Hdd Cd Hdd")
	c.hasStarted(c.rebuilt.host, "Pxe Hdd Pxe Hdd")
	c.hasStarted(c.kept.host, "Cd Hdd")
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

// reboot restarts the two machines that prefer the network. Their BMCs have forgotten the override by now.
func (c *cluster) reboot() {
	for _, m := range []*master{c.rebuilt, c.kept} {
		c.w.Write("reboot.tf", fmt.Sprintf(`
action "ironic_power" "reboot" {
  config {
    node_uuid = %q
    target    = "rebooting"
  }
}
`, m.Name))
		c.t.Log(c.w.Run("apply", "-auto-approve", "-invoke=action.ironic_power.reboot"))
	}
	c.hasBooted(c.rebuilt, oldImage, newImage, newImage)
	c.hasBooted(c.kept, oldImage, oldImage)
	c.hasStarted(c.rebuilt.host, "Pxe Hdd Pxe Hdd Pxe")
	c.hasStarted(c.kept.host, "Cd Hdd Pxe")
	if err := os.Remove(filepath.Join(c.w.Dir, "reboot.tf")); err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) destroy() {
	// Each cleaning costs a boot, and the replacement has shown one by virtual media.
	c.w.Write("cleaning_override.tf", fmt.Sprintf("resource \"ironic_node\" \"master\" {\n  automated_clean = each.key == %q\n}\n", c.rebuilt.Name))
	c.w.Run("apply", "-auto-approve")
	c.w.Run("destroy", "-auto-approve")
	c.hasStarted(c.rebuilt.host, "Pxe Hdd Pxe Hdd Pxe Pxe")
	for _, m := range c.masters() {
		system := c.run(bmcs, "curl", "--silent", "--insecure", "--user", "admin:"+m.Password, m.BMC+m.System)
		c.equal(m.Name+"'s power, with no node left to switch it", testbed.ParseObject(system).Text("PowerState"), "Off")
	}
	// A plain list would leave out the nodes that this Ironic has made their own children.
	c.equal("nodes left", len(c.get("/nodes?include_children=true").Objects("nodes")), 0)
	c.equal("ports left", len(c.get("/ports").Objects("ports")), 0)
}

func (c *cluster) configure() {
	masters := testbed.Object{}
	for _, m := range c.masters() {
		masters[m.Name] = testbed.Object{
			"bmc": m.bmc, "bmc_self_signed": m.selfSigned(), "image_url": mirrorURL + m.image + ".qcow2", "on_change": m.onChange,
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
		return `{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/etc/hostname","contents":{"source":"data:,` + m.Name + `"}},` +
			`{"path":"/etc/secret","contents":{"source":"data:,` + plantedSecret + `"}}]}}`
	}
	return "#cloud-config\nhostname: " + m.Name + "\npassword: " + plantedSecret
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
		c.equal(m.Name+"'s clock is years slow", strings.Contains(printed, fmt.Sprint("the year is ", time.Now().UTC().Year()-2)), m.SlowClock)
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

// runningApply is an apply in the background. Its output may be read once it has ended.
type runningApply struct {
	cmd    *exec.Cmd
	output strings.Builder
	ended  chan error
}

func (c *cluster) startApply(args ...string) *runningApply {
	a := &runningApply{cmd: c.w.Command(append([]string{"apply", "-auto-approve"}, args...)...), ended: make(chan error, 1)}
	a.cmd.Stdout, a.cmd.Stderr, a.cmd.SysProcAttr = &a.output, &a.output, &syscall.SysProcAttr{Setpgid: true}
	a.cmd.Cancel = func() error { return syscall.Kill(-a.cmd.Process.Pid, syscall.SIGKILL) }
	if err := a.cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	go func() { a.ended <- a.cmd.Wait() }()
	return a
}

// killApplyWhen ends Terraform and its plugin without warning, as a power cut would.
func (c *cluster) killApplyWhen(due func() bool) {
	a := c.startApply()
	c.await("the moment to kill Terraform", func() bool { return len(a.ended) > 0 || due() })
	if len(a.ended) > 0 {
		c.t.Fatalf("apply ended before the kill: %v\n%s", <-a.ended, &a.output)
	}
	if err := a.cmd.Cancel(); err != nil {
		c.t.Fatal(err)
	}
	<-a.ended
}

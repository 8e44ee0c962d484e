package metallab_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// etcdAddresses are those of the lab's hosts. The third is on a bond, in VLAN 10.
var etcdAddresses = []string{"172.22.0.11", "172.22.0.12", "172.22.10.13"}

// packedUserData gives one host its user data as Terraform's cloudinit_config would.
const packedUserData = `
resource "ironic_deployment" "member" {
  user_data = each.key == "host-2" ? base64gzip(local.user_data[each.key]) : local.user_data[each.key]
}
`

// etcdCluster is examples/etcd, applied to the lab.
type etcdCluster struct {
	*lab
	w      *testbed.Workspace
	sshKey string
}

func TestEtcdIsUpgradedOneHostAtATime(t *testing.T) {
	l := enterLab(t)
	c := &etcdCluster{lab: l, w: l.example("etcd"), sshKey: filepath.Join(t.TempDir(), "key")}
	if out, err := exec.CommandContext(t.Context(), "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", c.sshKey).CombinedOutput(); err != nil {
		t.Fatalf("ssh-keygen: %v\n%s", err, out)
	}
	c.w.Write("packed_override.tf", packedUserData)

	l.stage("form the cluster", func() {
		c.configure("v1", "20m")
		c.w.Run("apply", "-auto-approve")
		c.allRun("v1")
		network := c.ssh(etcdAddresses[2], "cat /proc/net/bonding/* /proc/net/vlan/config; ip -brief address")
		t.Logf("the third host's network:\n%s", network)
		c.equal("members of the bond", strings.Count(network, "Slave Interface"), 2)
		c.equal("it has VLAN 10 on the bond", strings.Contains(network, "bond0.10@bond0"), true)
	})
	c.underLoad("upgrade", func() {
		c.configure("v2", "20m")
		c.w.Run("apply", "-auto-approve")
	})
	c.allRun("v2")
	c.equal("rebuilds of each host", c.rebuilds(), [3]int{1, 1, 1})

	c.underLoad("try an image that does not boot, and go back", func() {
		c.configure("rootless", "30s")
		out, err := c.w.Try("apply", "-auto-approve")
		out = strings.Join(strings.Fields(out), " ")
		if err == nil || strings.Count(out, "was not ready within") != 1 || strings.Count(out, "the turns of group etcd stopped") != 2 {
			t.Errorf("one host should fail, and two say that they were left: %v\n%s", err, out)
		}
		c.configure("v2", "20m")
		c.w.Run("apply", "-auto-approve")
	})
	c.allRun("v2")
	c.equal("rebuilds, from fewest to most", c.rebuilds(), [3]int{1, 1, 3})
	c.equal("planned changes", len(c.w.Changes()), 0)
}

// underLoad runs a stage while a client writes.
func (c *etcdCluster) underLoad(name string, run func()) {
	client := startEtcdClient(c.t.Context(), etcdAddresses)
	c.stage(name, run)
	client.end()

	c.t.Logf("%d writes acknowledged; the longest pause was %s; samples by the number of members that served: %v",
		len(client.acknowledged), client.longestPause.Round(100*time.Millisecond), client.samples)
	if len(client.acknowledged) == 0 || client.samples[0]+client.samples[1] > 0 || client.samples[2] == 0 {
		c.t.Errorf("%s: writes should go on, with one member down at times and never two", name)
	}
	for _, member := range etcdAddresses {
		if lost, err := client.lostOn(c.t.Context(), member); err != nil || len(lost) > 0 {
			c.t.Errorf("%s: %s has lost %d acknowledged writes: %v", name, member, len(lost), err)
		}
	}
}

func (c *etcdCluster) configure(image, readyTimeout string) {
	members := testbed.Object{}
	for i, h := range c.hosts {
		member := testbed.Object{
			"bmc": h.address(iPXE), "bmc_self_signed": h.selfSigned(),
			"macs": []string{h.MAC}, "address": etcdAddresses[i] + "/24", "gateway": bootstrapIP,
		}
		if i == 2 {
			member["macs"], member["vlan"], member["gateway"] = []string{h.MAC, "52:54:00:00:01:03"}, 10, "172.22.10.1"
		}
		members[h.Name] = member
	}
	publicKey, err := os.ReadFile(c.sshKey + ".pub")
	if err != nil {
		c.t.Fatal(err)
	}
	// The lab's disks are new, so erasing them would only cost a boot of the agent.
	variables, err := json.Marshal(testbed.Object{
		"members": members, "image_url": debianURL + image + "/os.qcow2.xz", "checksum_list_url": debianURL + image + "/SHA512SUMS",
		"ready_timeout": readyTimeout, "erase_disks": false,
		"ssh_public_key": strings.TrimSpace(string(publicKey)), "bmc_password": c.hosts[0].Password,
	})
	if err != nil {
		c.t.Fatal(err)
	}
	c.w.Write("terraform.tfvars.json", string(variables))
}

// ssh accepts any host key, because each new root disk has its own.
func (c *etcdCluster) ssh(address, command string) string {
	c.t.Helper()
	out, err := exec.CommandContext(c.t.Context(), "ssh", "-F", "none", "-i", c.sshKey, "-o", "BatchMode=yes", "-o", "IdentityAgent=none", "-o", "LogLevel=error",
		"-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null", "root@"+address, command).CombinedOutput()
	if err != nil {
		c.t.Errorf("ssh to %s: %v\n%s", address, err, out)
	}
	return string(out)
}

func (c *etcdCluster) allRun(image string) {
	c.t.Helper()
	for i, address := range etcdAddresses {
		c.equal("name, image and etcd's disk at "+address, c.ssh(address, "hostname; cat /etc/image-version; findmnt -no SOURCE /var/lib/etcd"),
			c.hosts[i].Name+"\n"+image+"\n/dev/vdb\n")
	}
}

func (c *etcdCluster) rebuilds() (counts [3]int) {
	for i, h := range c.hosts {
		counts[i] = c.moves(c.node(h).Text("uuid"), "active", "deploying")
	}
	slices.Sort(counts[:])
	return counts
}

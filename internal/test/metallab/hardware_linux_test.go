package metallab_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const hardwareConfig = `
provider "ironic" {
  bootstrap_provisioning_ip = "172.22.0.2"
}

resource "ironic_image_cache" "os" {
  source_url = %[1]q
  fill       = "server"
}

resource "ironic_node" "host" {
  name      = %[2]q
  bmc       = %[3]s
  ports     = [{ address = %[4]q }]
  boot_mode = "UEFI"
  available = true
  %[5]s

  automated_clean = false
}
`

const (
	// oldData goes onto the disk in the config drive.
	oldData            = "a secret of the old system"
	hardwareDeployment = `
resource "ironic_deployment" "host" {
  node_uuid     = ironic_node.host.id
  instance_info = ironic_image_cache.os.instance_info
  user_data     = "` + oldData + `"
}
`
	plainDisk = "root_device_hints = { min_size_gigabytes = 8 }\n"
)

// server is one host of the lab with a workspace of its own.
type server struct {
	*lab
	host
	scheme string
	w      *testbed.Workspace
}

// The hosts run side by side, because each boot of the agent takes a minute or two.
func TestHardware(t *testing.T) {
	enterLab(t)
	for n, stages := range []func(*server){
		func(s *server) {
			s.stage("deploy", s.deployAndPin)
			s.stage("service BIOS and firmware", s.service)
		},
		func(s *server) {
			s.stage("deploy onto software RAID 1", s.deployOntoRAID)
			s.stage("rescue and unrescue", s.rescue)
			s.stage("retire and erase", s.erase)
		},
		func(s *server) { s.stage("fail a deploy in the agent", s.failInTheAgent) },
	} {
		t.Run(fmt.Sprint("host-", n+1), func(t *testing.T) {
			t.Parallel()
			l := enterLab(t)
			// Ironic cannot rescue by Redfish virtual media, so the second host boots by iPXE.
			stages(&server{lab: l, host: l.hosts[n], scheme: []string{virtualMedia, iPXE, virtualMedia}[n], w: l.workspace()})
		})
	}
}

func (s *server) configure(node, more string) {
	s.w.Write("main.tf", testbed.RequiredProviders+fmt.Sprintf(hardwareConfig, mirrorURL+oldImage+".qcow2", s.Name, s.bmc(s.scheme), s.MAC, node)+more)
}

// awaitBoot returns what the system printed when it booted for the nth time.
func (s *server) awaitBoot(n int) string {
	s.await(s.Name+" to boot", func() bool { return len(s.boots(s.host)) >= n })
	printed := s.boots(s.host)[n-1]
	s.t.Logf("console of %s, boot %d: %q", s.Name, n, printed)
	s.equal("the system has its user data", strings.Contains(printed, oldData), true)
	return printed
}

func (s *server) deploy(node string) string {
	s.configure(node, hardwareDeployment)
	s.w.Run("apply", "-auto-approve")
	s.equal("planned changes", len(s.w.Changes()), 0)
	return s.awaitBoot(1)
}

// deployAndPin asks for no inspection, so the deployment makes its own.
func (s *server) deployAndPin() {
	s.deploy(plainDisk)
	s.equal("the root disk's pin", s.node(s.host).Text("instance_info", "root_device", "serial"), "s== disk-1")
}

func (s *server) invoke(kind, arguments string) {
	s.w.Write("action.tf", fmt.Sprintf("action %q \"host\" {\n  config {\n    node_uuid = %q\n    %s\n  }\n}\n", kind, s.Name, arguments))
	s.t.Log(s.w.Run("apply", "-auto-approve", "-invoke=action."+kind+".host"))
}

// readDisk gives each piece of a disk's file, with some overlap. It passes over the holes, which are most of the file.
func (s *server) readDisk(file string, visit func([]byte)) {
	disk, err := os.Open(filepath.Join(s.dir, s.Name, file))
	if err != nil {
		s.t.Fatal(err)
	}
	defer disk.Close()
	piece := make([]byte, 16<<20)
	for offset := int64(0); err == nil; offset += int64(len(piece) - len(oldData)) {
		if offset, err = disk.Seek(offset, unix.SEEK_DATA); err != nil {
			break
		}
		var n int
		n, err = disk.ReadAt(piece, offset)
		visit(piece[:n])
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, unix.ENXIO) {
		s.t.Fatal(err)
	}
}

func (s *server) diskDigest() string {
	digest := sha256.New()
	s.readDisk("disk.raw", func(piece []byte) { digest.Write(piece) })
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func (s *server) service() {
	var firmware bytes.Buffer
	archive := zip.NewWriter(&firmware)
	version, err := archive.Create("version")
	if err == nil {
		_, err = io.WriteString(version, "2.5")
	}
	if err != nil || archive.Close() != nil {
		s.t.Fatal("cannot make the firmware's archive:", err)
	}
	s.w.Write("bios-2.5.zip", firmware.String())
	s.equal("BIOS before", strings.Contains(s.awaitBoot(1), "BIOS 1.0, asset tag none"), true)
	before := s.diskDigest()

	s.configure(plainDisk+`
  service_when_deployed = true
  bios_settings         = jsonencode([{ name = "AssetTag", value = "rack7" }])
  firmware              = [{ component = "bios", url = ironic_image_cache.bios.image_url }]`, hardwareDeployment+`
resource "ironic_image_cache" "bios" {
  source_file = "bios-2.5.zip"
  fill        = "server"
  layout      = "firmware"
}

# A deployed host is serviced in its deployment's turn.
data "ironic_firmware" "host" {
  node_uuid  = ironic_node.host.id
  depends_on = [ironic_deployment.host]
}

data "ironic_bios_settings" "host" {
  node_uuid  = ironic_node.host.id
  depends_on = [ironic_deployment.host]
}

output "seen" { value = "${data.ironic_firmware.host.components.bios.current_version} ${data.ironic_bios_settings.host.settings.AssetTag}" }
`)
	s.equal("the plan warns", strings.Contains(s.w.Run("plan", "-out=saved"), "Host "+s.Name+" will be rebooted"), true)
	s.w.Run("apply", "saved")
	s.equal("BIOS after", strings.Contains(s.awaitBoot(2), "BIOS 2.5, asset tag rack7"), true)
	s.equal("what Ironic has recorded", s.w.Run("output", "-raw", "seen"), "2.5 rack7")
	s.equal("the disk's digest", s.diskDigest(), before)
	s.equal("planned changes", len(s.w.Changes()), 0)
}

// failInTheAgent names a disk that the host lacks. A host whose disk is named is not inspected, so only the agent can tell.
func (s *server) failInTheAgent() {
	s.configure(`root_device_hints = { serial_number = "absent" }`, hardwareDeployment)
	out, err := s.w.Try("apply", "-auto-approve")
	_, failure, _ := strings.Cut(out, "Error: ")
	s.t.Log(failure)
	_, quoted, _ := strings.Cut(strings.Join(strings.Fields(failure), " "), "From its agent's log")
	if err == nil || !strings.Contains(quoted, "No suitable device was found") {
		s.t.Errorf("the apply should fail, and quote what the agent logged of the disks: %v\n%s", err, out)
	}
}

const softwareRAID = `
  clean       = true
  raid_config = jsonencode({ softwareRAIDVolumes = [{ level = "1", sizeGibibytes = 2 }] })
  root_device = { name = "<in> /dev/md", size = ">= 1" }
`

func (s *server) deployOntoRAID() {
	arrays := regexp.MustCompile(`raid1 vd[ab]1\[\d\] vd[ab]1\[\d\]`)
	s.equal("the system runs on a mirror of both disks", arrays.MatchString(s.deploy(softwareRAID)), true)
	s.equal("RAID interface", s.node(s.host).Text("raid_interface"), "agent")
}

func (s *server) rescue() {
	s.invoke("ironic_rescue", `password = "let-me-in"`)
	s.equal("state", s.node(s.host).Text("provision_state"), "rescue")
	s.await("the rescue system", func() bool {
		return strings.Contains(s.read(s.Name+"/serial.log"), "rescued, with the password hash $")
	})
	s.equal("the plan says so", strings.Contains(s.w.Run("plan"), `Host `+s.Name+` is "rescue"`), true)
	s.equal("the provider's log has the password", strings.Contains(s.read("provider.log"), "let-me-in"), false)
	s.invoke("ironic_unrescue", "")
	s.awaitBoot(2)
	s.equal("planned changes", len(s.w.Changes()), 0)
}

func (s *server) erase() {
	holding := func() (disks []string) {
		for _, file := range []string{"disk.raw", "data.raw"} {
			found := false
			if s.readDisk(file, func(piece []byte) { found = found || bytes.Contains(piece, []byte(oldData)) }); found {
				disks = append(disks, file)
			}
		}
		return disks
	}
	s.configure("retired = true\nclean = true\nraid_config = jsonencode({ softwareRAIDVolumes = [] })", "")
	// The first undeploys, and the second takes the array apart.
	s.w.Run("apply", "-auto-approve")
	s.w.Run("apply", "-auto-approve")
	s.equal("RAID", s.node(s.host).Text("raid_config", "logical_disks"), "")
	s.equal("disks with the old data after the undeploy", fmt.Sprint(holding()), "[disk.raw data.raw]")
	s.invoke("ironic_clean", `steps = [{ interface = "deploy", step = "erase_devices" }]`)
	s.equal("disks with the old data after the erasure", fmt.Sprint(holding()), "[]")
	s.equal("planned changes", len(s.w.Changes()), 0)
}

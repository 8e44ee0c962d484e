package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// simulatedHost is what the operator wants of one host, and what that entitles the provider to.
type simulatedHost struct {
	name                                   string
	enrolled, deployed                     bool
	inspect, available                     bool
	password, rack, mac, pxe, bios, vendor int
	image, mirror, userData                int
	onChange                               string
	retries                                int

	// mayWrite and mayUndeploy count the disk events that edits have earned.
	mayWrite, mayUndeploy int
	// foreign is set while someone else's system runs on the host.
	foreign bool
}

func (h *simulatedHost) address() string {
	return fmt.Sprintf("52:54:00:00:0%s:%02x", h.name[len(h.name)-1:], h.mac)
}

func (h *simulatedHost) imageURL() string {
	return fmt.Sprintf("http://mirror-%d.invalid/os-%d.qcow2", h.mirror, h.image)
}

func (h *simulatedHost) config() (config hostConfig) {
	if !h.enrolled {
		return config
	}
	config.node = arguments{
		"name":        h.name,
		"bmc":         arguments{"address": "redfish://" + h.name + ".invalid/redfish/v1/Systems/1", "username": "admin", "password": fmt.Sprint("password-", h.password)},
		"driver_info": arguments{"deploy_kernel": "http://mirror.invalid/kernel", "deploy_ramdisk": "http://mirror.invalid/ramdisk"},
		"ports":       []arguments{{"address": h.address(), "pxe_enabled": h.pxe%2 == 0}},
		"extra":       arguments{fmt.Sprint("rack-", h.rack): "yes"},
		"boot_mode":   "UEFI",
		"inspect":     h.inspect,
		"available":   h.available,
	}
	if h.vendor%2 == 1 {
		config.node["vendor_interface"] = "no-vendor"
	}
	if h.bios > 0 {
		config.node["clean"], config.node["bios_settings"] = true, fmt.Sprintf(`[{"name": "Setting", "value": "%d"}]`, h.bios)
	}
	if h.deployed {
		config.deployment = arguments{
			"name":          h.name,
			"instance_info": arguments{"image_source": h.imageURL(), "image_checksum": h.imageURL() + ".md5sum"},
			"user_data":     fmt.Sprint("user data ", h.userData),
			"on_change":     h.onChange,
			"retries":       h.retries,
		}
	}
	return config
}

// edit changes the configuration, or does something to Ironic by hand.
func (s *simulation) edit(h *simulatedHost) {
	reimages := func() {
		if h.deployed {
			h.mayWrite++
			if h.onChange == "replace" {
				h.mayUndeploy++
			}
		}
	}
	edits := []struct {
		name     string
		possible bool
		make     func()
	}{
		{"rotate the password", true, func() { h.password++ }},
		{"rename a key", true, func() { h.rack++ }},
		{"change the MAC", true, func() { h.mac++ }},
		{"toggle PXE", true, func() { h.pxe++ }},
		{"change an interface", true, func() { h.vendor++ }},
		{"move the image", true, func() { h.mirror++ }},
		{"change the BIOS", !h.deployed, func() { h.bios++ }},
		{"change the image", true, func() { h.image++; reimages() }},
		{"change the user data", true, func() { h.userData++; reimages() }},
		{"deploy", !h.deployed, func() { h.enrolled, h.deployed = true, true; h.mayWrite++ }},
		{"undeploy", h.deployed, func() { h.deployed = false; h.mayUndeploy++ }},
		{"remove", h.enrolled, h.remove},
		{"undeploy by hand", h.deployed, func() { s.provisionByHand(h, "deleted"); h.mayWrite++ }},
		{"let someone else redeploy, then remove the deployment", h.deployed, func() {
			s.provisionByHand(h, "deleted")
			s.byHand(http.MethodPatch, "/nodes/"+h.name, `[{"op": "add", "path": "/instance_info", "value": {"image_source": "http://theirs.invalid/os", "image_checksum": "26c53f3beca4e0b02e09d335257826fd"}}]`)
			s.provisionByHand(h, "active")
			h.deployed, h.foreign = false, true
		}},
	}
	if chosen := edits[s.random.IntN(len(edits))]; chosen.possible {
		s.logf("%s: %s", h.name, chosen.name)
		chosen.make()
	}
}

func (h *simulatedHost) remove() {
	if h.deployed {
		h.mayUndeploy++
	}
	h.enrolled, h.deployed = false, false
}

func (s *simulation) byHand(method, path, body string) ironic.Document {
	request := httptest.NewRequestWithContext(s.t.Context(), method, "/v1"+path, strings.NewReader(body))
	request.Header.Set("X-OpenStack-Ironic-API-Version", "1.82")
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	if s.fake.ServeHTTP(reply, request); reply.Code >= http.StatusBadRequest {
		s.failf("%s %s by hand: %s", method, path, reply.Body)
	}
	document, _ := must(ironic.ParseValue(reply.Body.String())).(map[string]any)
	return document
}

func (s *simulation) provisionByHand(h *simulatedHost, verb string) {
	s.byHand(http.MethodPut, "/nodes/"+h.name+"/states/provision", ironic.Text(ironic.Document{"target": verb}))
	time.Sleep(time.Hour)
	s.judged = len(s.fake.DiskEvents())
}

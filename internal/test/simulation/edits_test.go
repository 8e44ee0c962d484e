package simulation

import (
	"fmt"
	"net/http"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// simulatedHost is a machine, and what the operator wants of it.
type simulatedHost struct {
	*machine
	// key is that of its resources, and the node's name.
	key                                    string
	enrolled, deployed                     bool
	inspect, available, allocated, byName  bool
	password, rack, mac, pxe, bios, vendor int
	image, mirror, userData                int
	onChange                               string
	retries                                int
	// bare has only such arguments on its deployment as an import can read.
	bare bool
	// serviced has service_when_deployed. firmware counts the files that it was given.
	serviced bool
	firmware int
	// trusted is set once Ironic has lost what it knew of the firmware.
	trusted bool
	// adopted runs a system from before Terraform, and has no deployment.
	adopted bool
	// budget, if set, is that of the rollout group. joined is set once an apply has made it a member.
	budget int
	joined bool
}

func (h *simulatedHost) at(resource string) address { return address{resource, h.key} }

func (h *simulatedHost) address() string {
	return fmt.Sprintf("52:54:00:00:%02x:%02x", h.number, h.mac)
}

func (h *simulatedHost) imageURL() string {
	return fmt.Sprintf("http://mirror-%d.invalid/os-%d.qcow2", h.mirror, h.image)
}

func (h *simulatedHost) wantedSystem() system {
	wanted := system{image: fmt.Sprintf("os-%d.qcow2", h.image)}
	if !h.bare {
		wanted.userData = fmt.Sprint("user data ", h.userData)
	}
	return wanted
}

func (h *simulatedHost) node() arguments {
	node := arguments{
		"name":        h.key,
		"bmc":         arguments{"address": "redfish://" + h.bmc() + "/redfish/v1/Systems/1", "username": "admin", "password": fmt.Sprint("password-", h.password)},
		"driver_info": arguments{"deploy_kernel": "http://mirror.invalid/kernel", "deploy_ramdisk": "http://mirror.invalid/ramdisk"},
		"ports":       []arguments{{"address": h.address(), "pxe_enabled": h.pxe%2 == 0}},
		"extra":       arguments{fmt.Sprint("rack-", h.rack): "yes"},
		"boot_mode":   "UEFI",
		"inspect":     h.inspect,
		"available":   h.available || h.allocated,
	}
	if h.allocated {
		node["resource_class"] = fmt.Sprint("class-", h.number)
	}
	if h.vendor%2 == 1 {
		node["vendor_interface"] = "no-vendor"
	}
	if h.bios > 0 {
		node["clean"], node["bios_settings"] = true, fmt.Sprintf(`[{"name": "Setting", "value": "%d"}]`, h.bios)
	}
	if h.serviced {
		node["service_when_deployed"], node["firmware"] = true, []arguments{{"component": "bios", "url": fmt.Sprint("http://mirror.invalid/bios-", h.firmware)}}
	}
	if h.adopted {
		node["adopt"], node["on_destroy"] = true, "unregister"
	}
	return node
}

func (h *simulatedHost) configure(config configuration) {
	if h.enrolled {
		config[h.at(nodeType)] = resourceBlock{set: h.node()}
	}
	if !h.deployed {
		return
	}
	deployment := resourceBlock{
		set:      arguments{"instance_info": arguments{"image_source": h.imageURL(), "image_checksum": h.imageURL() + ".md5sum"}},
		nodeUUID: reference{nodeType, "id"},
	}
	if !h.bare {
		deployment.set["user_data"], deployment.set["retries"] = h.wantedSystem().userData, h.retries
	}
	if h.onChange != "" {
		deployment.set["on_change"] = h.onChange
	}
	if h.budget > 0 {
		deployment.set["ready"], deployment.set["rollout"] = arguments{"tcp": h.bmc() + ":22"}, arguments{"group": "all", "max_unavailable": fmt.Sprint(h.budget)}
	}
	if h.allocated {
		config[h.at(allocationType)] = resourceBlock{set: arguments{"name": fmt.Sprint("allocation-", h.number), "resource_class": h.node()["resource_class"]}}
		deployment.nodeUUID = reference{allocationType, "node_uuid"}
	} else if h.byName {
		deployment.nodeUUID.attribute = "name"
	}
	config[h.at(deploymentType)] = deployment
}

// option is something that an operator may do next.
type option struct {
	name     string
	possible bool
	take     func()
}

func (s *simulation) choose(h *simulatedHost, options []option) {
	if chosen := options[s.random.IntN(len(options))]; chosen.possible {
		s.logf("%s: %s", h.key, chosen.name)
		chosen.take()
	}
}

// edit makes an ordinary change to the configuration, or does something to Ironic by hand.
func (s *simulation) edit(h *simulatedHost) {
	reimages := func() {
		if h.deployed {
			h.mayWrite++
			if h.onChange != "rebuild" {
				h.mayUndeploy++
			}
		}
	}
	s.choose(h, []option{
		{"rotate the password", true, func() { h.password++ }},
		{"rename a key of extra", true, func() { h.rack++ }},
		{"change the MAC", true, func() { h.mac++ }},
		{"toggle PXE", true, func() { h.pxe++ }},
		{"change an interface", true, func() { h.vendor++ }},
		{"move the image", true, func() { h.mirror++ }},
		{"change the BIOS", !h.deployed || h.serviced, func() { h.bios++; h.mayService++ }},
		{"change the firmware", h.serviced, func() { h.firmware++; h.mayService++ }},
		{"change the firmware and the image", h.serviced && h.onChange == "rebuild", func() { h.firmware++; h.mayService++; h.image++; reimages() }},
		{"change the image", true, func() { h.image++; reimages() }},
		{"change the user data", !h.bare, func() { h.userData++; reimages() }},
		{"deploy", !h.deployed && !h.adopted, func() { h.enrolled, h.deployed = true, true; h.mayWrite++ }},
		{"undeploy", h.deployed, func() { h.deployed = false; h.mayUndeploy++ }},
		{"remove", h.enrolled, h.remove},
		{"undeploy by hand", h.deployed, func() { s.provisionByHand(h, "deleted"); h.mayWrite++ }},
		{"let someone else redeploy, then remove the deployment", h.deployed, func() { s.redeployByHand(h); h.deployed = false }},
	})
}

func (s *simulation) upgrade() {
	for _, h := range s.hosts {
		if h.image++; h.deployed {
			h.mayWrite++
			h.mayUndeploy++
		}
	}
}

func (s *simulation) flash() {
	for _, h := range s.hosts {
		if h.serviced {
			h.firmware++
			h.mayService++
		}
	}
}

func (h *simulatedHost) remove() {
	if h.deployed {
		h.mayUndeploy++
	}
	h.enrolled, h.deployed = false, false
}

func (s *simulation) byHand(method, path, body string) ironic.Document {
	reply := s.room.call(s.t.Context(), method, path, body)
	if reply.Code >= http.StatusBadRequest {
		s.failf("%s %s by hand: %s", method, path, reply.Body)
	}
	document, _ := must(ironic.ParseValue(reply.Body.String())).(map[string]any)
	return document
}

func (s *simulation) provisionByHand(h *simulatedHost, verb string) {
	s.byHand(http.MethodPut, "/nodes/"+h.key+"/states/provision", ironic.Text(ironic.Document{"target": verb}))
	time.Sleep(time.Hour)
	for _, event := range s.room.takeEvents() {
		event.machine.undergo(event)
	}
}

func (s *simulation) redeployByHand(h *simulatedHost) {
	s.provisionByHand(h, "deleted")
	s.byHand(http.MethodPatch, "/nodes/"+h.key,
		`[{"op": "add", "path": "/instance_info", "value": {"image_source": "http://theirs.invalid/os", "image_checksum": "26c53f3beca4e0b02e09d335257826fd"}}]`)
	s.provisionByHand(h, "active")
	h.foreign = true
}

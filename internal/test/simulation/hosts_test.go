package simulation

import (
	"fmt"
)

// simulatedHost is a machine, and what the operator wants of it.
type simulatedHost struct {
	*machine
	account
	workspace *workspace
	// key is that of its resources, and the node's name.
	key string
	nodeSettings
	deploymentSettings
}

type nodeSettings struct {
	enrolled, inspect, available           bool
	password, rack, mac, pxe, bios, vendor int
	// serviced has service_when_deployed. firmware counts the files that it was given.
	serviced bool
	firmware int
	// power is target_power_state.
	power string
	// adopted runs a system from before Terraform, and has no deployment.
	adopted bool
}

type deploymentSettings struct {
	deployed, allocated, byName bool
	image, mirror, userData     int
	// imageFlaw is that of the configured image.
	imageFlaw    flaw
	finalNewline bool
	onChange     string
	retries      int
	// bare has no user data and no retries, which an import cannot read.
	bare bool
	// check is the kind of its ready, if it has one: tcp, url or command, or clusterAddress for a tcp that is not its own.
	check string
	// patient leaves ready.timeout at its default, which makes a long wait costly to simulate.
	patient bool
	// budget, if set, is that of the rollout group.
	budget              int
	hasBefore, hasAfter bool
}

func (h *simulatedHost) at(resource string) address { return address{resource: resource, key: h.key} }

func (h *simulatedHost) address() string {
	return fmt.Sprintf("52:54:00:00:%02x:%02x", h.number, h.mac)
}

func (h *simulatedHost) bmcPassword() string { return fmt.Sprint("password-", h.password) }

func imageName(image int) string { return fmt.Sprintf("os-%d.qcow2", image) }

func (h *simulatedHost) imageURL() string {
	port := ""
	if h.imageFlaw == portRefuses {
		port = ":81"
	}
	return fmt.Sprintf("http://mirror-%d.invalid%s/%s", h.mirror, port, imageName(h.image))
}

func (h *simulatedHost) wantedSystem() system {
	wanted := system{image: imageName(h.image)}
	if !h.bare {
		wanted.userData = fmt.Sprintf(`{"ignition":{"version":"3.4.0"},"passwd":{"users":[{"name":"user-%d"}]}}`, h.userData)
	}
	return wanted
}

func (h *simulatedHost) node() arguments {
	node := arguments{
		"name":        h.key,
		"bmc":         arguments{"address": "redfish://" + h.bmc() + "/redfish/v1/Systems/1", "username": "admin", "password": h.bmcPassword()},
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
	if h.power != "" {
		node["target_power_state"] = h.power
	}
	if h.adopted {
		node["adopt"], node["on_destroy"] = true, "unregister"
	}
	return node
}

func (h *simulatedHost) deployment() arguments {
	checksumKey := "image_checksum"
	if h.imageFlaw == misspeltKey {
		checksumKey = "image_cheksum"
	}
	deployment := arguments{"instance_info": arguments{"image_source": h.imageURL(), checksumKey: h.imageURL() + ".sha256sum"}}
	if userData := h.wantedSystem().userData; !h.bare {
		if h.finalNewline {
			userData += "\n"
		}
		deployment["user_data"], deployment["retries"] = userData, h.retries
	}
	if h.onChange != "" {
		deployment["on_change"] = h.onChange
	}
	if h.check != "" {
		deployment["ready"] = h.ready()
	}
	if h.budget > 0 {
		deployment["rollout"] = h.rollout()
	}
	return deployment
}

func (h *simulatedHost) ready() arguments {
	ready := map[string]arguments{
		"tcp":          {"tcp": h.bmc() + ":22"},
		"url":          {"url": "http://" + h.bmc() + "/health"},
		"command":      {"command": commandLine(checkCommand)},
		clusterAddress: {"tcp": clusterAddress + ":6443"},
	}[h.check]
	if !h.patient {
		ready["timeout"] = "5m"
	}
	return ready
}

func (h *simulatedHost) rollout() arguments {
	rollout := arguments{"group": "all", "max_unavailable": fmt.Sprint(h.budget)}
	if h.hasBefore {
		rollout["before"] = commandLine(beforeHook)
	}
	if h.hasAfter {
		rollout["after"] = commandLine(afterHook)
	}
	return rollout
}

func (h *simulatedHost) configure(blocks map[address]resourceBlock) {
	if h.enrolled {
		blocks[h.at(nodeType)] = resourceBlock{set: h.node()}
	}
	if !h.deployed {
		return
	}
	deployment := resourceBlock{set: h.deployment(), nodeUUID: reference{nodeType, "id"}}
	if h.allocated {
		blocks[h.at(allocationType)] = resourceBlock{set: arguments{"name": fmt.Sprint("allocation-", h.number), "resource_class": h.node()["resource_class"]}}
		deployment.nodeUUID = reference{allocationType, "node_uuid"}
	} else if h.byName {
		deployment.nodeUUID.attribute = "name"
	}
	blocks[h.at(deploymentType)] = deployment
}

// hostList is some of the hosts.
type hostList []*simulatedHost

func (l hostList) that(are func(*simulatedHost) bool) (found hostList) {
	for _, h := range l {
		if are(h) {
			found = append(found, h)
		}
	}
	return found
}

func (l hostList) deployed() hostList {
	return l.that(func(h *simulatedHost) bool { return h.deployed })
}

func (l hostList) keys() (keys []string) {
	for _, h := range l {
		keys = append(keys, h.key)
	}
	return keys
}

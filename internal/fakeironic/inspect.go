package fakeironic

import (
	"crypto/sha256"
	"net"
	"net/http"
	"strconv"
	"strings"
)

// The hardware that RichInspection finds.
const (
	foundCPUs     = 32
	foundArch     = "x86_64"
	foundMemoryMB = 65536
	foundRootGB   = 480
	foundDataGB   = 4000
)

func (s *Server) inspect(n *node) error {
	if err := firstError(validatePower(n), n.checkSupports("inspect")); err != nil {
		return err
	}
	n.InspectionStartedAt, n.InspectionFinishedAt = s.stampAfter(n.InspectionStartedAt), timestamp{}
	n.loseAgent()
	n.dropToken()
	var noAgent error
	// Without the option, "redfish" is the default of most nodes, and users' tests rely on a full inventory from it.
	asksBMC := s.options.Bootstrap && strings.HasSuffix(string(n.InspectInterface), "redfish")
	if !asksBMC {
		noAgent = s.bootAgent(n)
		n.host.heardFrom = s.now.Add(s.duration(StepInspect) + firstHeartbeatDelay)
	}
	s.start(n, job{operation: inspectOperation, target: manageable, finish: func() error {
		if noAgent != nil {
			return noAgent
		}
		n.InspectionFinishedAt = s.stampAfter(n.InspectionStartedAt)
		if !asksBMC {
			s.releaseAgent(n)
		}
		if s.options.RichInspection {
			s.discoverHardware(n)
		}
		if s.options.RichInspection && asksBMC {
			n.inventory = asBMCSeesIt(n.inventory)
		}
		return nil
	}})
	return nil
}

func (s *Server) discoverHardware(n *node) {
	n.Properties["cpus"], n.Properties["cpu_arch"] = foundCPUs, foundArch
	n.Properties["memory_mb"], n.Properties["local_gb"] = foundMemoryMB, foundRootGB-1
	capabilities := stringAt(n.Properties, "capabilities")
	for _, key := range []string{"cpu_vt", "cpu_aes"} {
		if !strings.Contains(capabilities, key+":") {
			capabilities += "," + key + ":true"
		}
	}
	n.Properties["capabilities"] = strings.TrimPrefix(capabilities, ",")

	// The address follows from the UUID, so that a second inspection finds the same NIC.
	digest := sha256.Sum256([]byte(n.UUID))
	address := text(net.HardwareAddr(append([]byte{0x02}, digest[:5]...)).String())
	if find(s.ports, func(p *port) bool { return p.Address == address }) == nil {
		p := s.newPort()
		p.NodeUUID, p.Address, p.PXEEnabled = n.UUID, address, false
		s.ports = append(s.ports, p)
	}
	n.inventory = s.takeInventory(n)
}

func (s *Server) takeInventory(n *node) object {
	var nics []object
	for _, p := range s.ports {
		if p.NodeUUID == n.UUID {
			nics = append(nics, object{
				"name": "eno" + strconv.Itoa(len(nics)+1), "mac_address": p.Address, "has_carrier": true, "speed_mbps": 25000,
				"ipv4_address": "192.0.2." + strconv.Itoa(len(nics)+10), "ipv6_address": nil, "vendor": "0x8086", "product": "0x158b",
			})
		}
	}
	serial := strings.ToUpper(string(n.UUID[:8]))
	disk := func(name, model string, gigabytes int64, rotational bool) object {
		return object{
			"name": "/dev/" + name, "model": model, "vendor": "Fake", "size": gigabytes << 30,
			"rotational": rotational, "serial": serial + "-" + name, "wwn": nil, "hctl": nil, "by_path": nil,
		}
	}
	return object{
		"hostname":      n.Name,
		"bmc_address":   "192.0.2.1",
		"cpu":           object{"architecture": foundArch, "count": foundCPUs, "model_name": "Fake CPU", "frequency": "2400.000", "flags": []string{"aes", "vmx"}},
		"memory":        object{"physical_mb": foundMemoryMB, "total": int64(foundMemoryMB) << 20},
		"disks":         []object{disk("sda", "Fake SSD", foundRootGB, false), disk("sdb", "Fake HDD", foundDataGB, true)},
		"interfaces":    nics,
		"system_vendor": object{"manufacturer": "Fake", "product_name": "Fake Server", "serial_number": serial},
		"boot":          object{"current_boot_mode": "uefi", "pxe_interface": nics[0]["mac_address"]},
	}
}

// asBMCSeesIt cuts an inventory down to what Redfish tells.
func asBMCSeesIt(full object) object {
	var disks, nics []object
	found, _ := full["disks"].([]object)
	for i, disk := range found {
		disks = append(disks, object{"name": "Physical Disk 0:1:" + strconv.Itoa(i), "size": disk["size"]})
	}
	found, _ = full["interfaces"].([]object)
	for _, nic := range found {
		nics = append(nics, object{"mac_address": nic["mac_address"]})
	}
	return object{
		"cpu":    object{"architecture": foundArch, "count": foundCPUs, "model_name": "Fake CPU", "frequency": 2400},
		"memory": object{"physical_mb": foundMemoryMB}, "boot": object{"current_boot_mode": "uefi"},
		"disks": disks, "interfaces": nics, "system_vendor": full["system_vendor"],
	}
}

func getInventory(_ *request, n *node) (any, error) {
	if n.inventory == nil {
		return nil, failure(http.StatusNotFound, "Node inventory record for node %s could not be found.", n.UUID)
	}
	if n.inventory["bmc_address"] == nil {
		return object{"inventory": n.inventory, "plugin_data": nil}, nil // Only the agent's inventory has any.
	}
	return object{"inventory": n.inventory, "plugin_data": pluginData(n)}, nil
}

// pluginData is what the inspector derives from an inventory.
func pluginData(n *node) object {
	nics, _ := n.inventory["interfaces"].([]object)
	byName, macs := object{}, []any{}
	for i, nic := range nics {
		byName[stringAt(nic, "name")] = object{"mac": nic["mac_address"], "ip": nic["ipv4_address"], "pxe": i == 0}
		macs = append(macs, nic["mac_address"])
	}
	return object{
		"cpus": foundCPUs, "cpu_arch": foundArch, "memory_mb": foundMemoryMB, "local_gb": foundRootGB - 1,
		"interfaces": byName, "all_interfaces": byName, "macs": macs,
	}
}

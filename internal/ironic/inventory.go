package ironic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Inventory is the hardware that the agent found. A field that the agent could not find out is zero.
type Inventory struct {
	Hostname   string `json:"hostname"`
	BMCAddress string `json:"bmc_address"`
	CPU        struct {
		Architecture string   `json:"architecture"`
		Count        int64    `json:"count"`
		Model        string   `json:"model_name"`
		Flags        []string `json:"flags"`
	} `json:"cpu"`
	Memory struct {
		PhysicalMB int64 `json:"physical_mb"`
		UsableSize int64 `json:"total"`
	} `json:"memory"`
	Disks  []InventoryDisk `json:"disks"`
	NICs   []InventoryNIC  `json:"interfaces"`
	System struct {
		Manufacturer string `json:"manufacturer"`
		Product      string `json:"product_name"`
		Serial       string `json:"serial_number"`
	} `json:"system_vendor"`
	Boot struct {
		Mode string `json:"current_boot_mode"`
	} `json:"boot"`
	// PCIDevices is empty unless the agent ran its collector pci-devices.
	PCIDevices []PCIDevice `json:"-"`
}

// InventoryDisk is a block device.
type InventoryDisk struct {
	Name               string `json:"name"`
	ByPath             string `json:"by_path"`
	HCTL               string `json:"hctl"`
	Model              string `json:"model"`
	Vendor             string `json:"vendor"`
	Serial             string `json:"serial"`
	WWN                string `json:"wwn"`
	WWNWithExtension   string `json:"wwn_with_extension"`
	WWNVendorExtension string `json:"wwn_vendor_extension"`
	Size               int64  `json:"size"`
	Rotational         bool   `json:"rotational"`
}

// IsFromBMC reports whether the BMC listed the disk, and not the agent. It then has only a size and the BMC's own name.
func (d InventoryDisk) IsFromBMC() bool { return !strings.HasPrefix(d.Name, "/dev/") }

// InventoryNIC is a network interface.
type InventoryNIC struct {
	Name       string `json:"name"`
	MAC        string `json:"mac_address"`
	IPv4       string `json:"ipv4_address"`
	IPv6       string `json:"ipv6_address"`
	Vendor     string `json:"vendor"`
	Product    string `json:"product"`
	HasCarrier *bool  `json:"has_carrier"`
	SpeedMbps  *int64 `json:"speed_mbps"`
	// Switch is zero unless the agent ran its collector lldp, Ironic ran its hook parse-lldp, and the switch sends LLDP.
	Switch SwitchPort `json:"-"`
}

// SwitchPort is the other end of a NIC's cable.
type SwitchPort struct{ ChassisID, SystemName, PortID, PortDescription string }

// PCIDevice has its numbers in hex, without 0x.
type PCIDevice struct{ Bus, Class, VendorID, ProductID string }

// addPluginData takes what optional collectors and hooks have found. A site's own hooks may store anything there, so
// a value of another shape counts as missing.
func (i *Inventory) addPluginData(data Document) {
	for n, nic := range i.NICs {
		lldp := data.Object("parsed_lldp").Object(nic.Name)
		i.NICs[n].Switch = SwitchPort{
			ChassisID: lldp.Text("switch_chassis_id"), SystemName: lldp.Text("switch_system_name"),
			PortID: lldp.Text("switch_port_id"), PortDescription: lldp.Text("switch_port_description"),
		}
	}
	for _, device := range data.Objects("pci_devices") {
		i.PCIDevices = append(i.PCIDevices, PCIDevice{Bus: device.Text("bus"), Class: device.Text("class"), VendorID: device.Text("vendor_id"), ProductID: device.Text("product_id")})
	}
	// The agent lists them in the order of a directory, which may differ at each boot.
	slices.SortStableFunc(i.PCIDevices, func(a, b PCIDevice) int { return cmp.Compare(a.Bus, b.Bus) })
}

// MemoryMB is the installed memory, or the usable where the firmware lists none.
func (i *Inventory) MemoryMB() int64 {
	if i.Memory.PhysicalMB > 0 {
		return i.Memory.PhysicalMB
	}
	return i.Memory.UsableSize >> 20
}

const inspectFirst = "Set inspect = true on its ironic_node, and take uuid from that resource's id so that the read waits for it"

// NoInventoryError says why Ironic has no inventory of a node.
type NoInventoryError struct{ reason string }

func (e *NoInventoryError) Error() string { return e.reason }

func noInventory(format string, args ...any) error {
	return &NoInventoryError{fmt.Sprintf(format, args...)}
}

// InventoryOf returns what the last inspection of a node found.
func (c *Client) InventoryOf(ctx context.Context, node *Node) (*Inventory, error) {
	var reply struct {
		Inventory  Inventory `json:"inventory"`
		PluginData Document  `json:"plugin_data"`
	}
	err := c.call(ctx, request{
		method: http.MethodGet, path: []string{"nodes", node.UUID, "inventory"},
		needs: map[string]Version{"reading a node's inventory": versionInventory},
	}, &reply)
	switch {
	case err == nil:
		reply.Inventory.addPluginData(reply.PluginData)
		return &reply.Inventory, nil
	case !answered404(err):
		return nil, err
	case node.State == Inspecting || node.State == InspectWait:
		return nil, noInventory("node %s is still being inspected. Read it again once that has ended", node.Label())
	case node.State == InspectFailed:
		return nil, noInventory("node %s has no inventory, because its inspection failed: %s. Fix that and inspect it again", node.Label(), node.LastError)
	case node.InspectedAt == "":
		return nil, noInventory("node %s has no inventory, because it was never inspected. %s", node.Label(), inspectFirst)
	default:
		return nil, noInventory("node %s was inspected, but Ironic kept no inventory. Inspect it with an inspect_interface that boots the agent "+
			"(agent or inspector; it has %q), and check that [inventory] data_backend in ironic.conf is not none",
			node.Label(), node.Fields.Text("inspect_interface"))
	}
}

// DisksOf returns the disks that a node's last inspection found, or none if this user cannot know them.
func (c *Client) DisksOf(ctx context.Context, node *Node) ([]InventoryDisk, error) {
	if node.InspectedAt == "" {
		return nil, nil
	}
	inventory, err := c.InventoryOf(ctx, node)
	switch {
	case err == nil:
		return inventory.Disks, nil
	case IsDown(err) || ctx.Err() != nil:
		return nil, err
	default:
		return nil, nil
	}
}

// answered404 looks at the status and not the message, because each store of inspection data has its own words for
// missing data.
func answered404(err error) bool {
	var failed *Error
	return errors.As(err, &failed) && failed.Status == http.StatusNotFound && failed.Kind != Denied
}

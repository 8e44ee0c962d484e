package provider

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

type inventoryModel struct {
	ID         types.String          `tfsdk:"id"`
	UUID       types.String          `tfsdk:"uuid"`
	Inspected  types.Bool            `tfsdk:"inspected"`
	Hostname   types.String          `tfsdk:"hostname"`
	BMCAddress types.String          `tfsdk:"bmc_address"`
	BootMode   types.String          `tfsdk:"boot_mode"`
	MemoryMB   types.Int64           `tfsdk:"memory_mb"`
	CPU        *inventoryCPUModel    `tfsdk:"cpu"`
	System     *inventorySystemModel `tfsdk:"system_vendor"`
	Disks      []inventoryDiskModel  `tfsdk:"disks"`
	Interfaces []inventoryNICModel   `tfsdk:"interfaces"`
	PCIDevices []inventoryPCIModel   `tfsdk:"pci_devices"`
}

type inventoryCPUModel struct {
	Architecture types.String `tfsdk:"architecture"`
	Count        int64        `tfsdk:"count"`
	Model        types.String `tfsdk:"model"`
	Flags        []string     `tfsdk:"flags"`
}

type inventorySystemModel struct {
	Manufacturer types.String `tfsdk:"manufacturer"`
	Product      types.String `tfsdk:"product_name"`
	Serial       types.String `tfsdk:"serial_number"`
}

type inventoryDiskModel struct {
	Name               types.String `tfsdk:"name"`
	ByPath             types.String `tfsdk:"by_path"`
	HCTL               types.String `tfsdk:"hctl"`
	Model              types.String `tfsdk:"model"`
	Vendor             types.String `tfsdk:"vendor"`
	Serial             types.String `tfsdk:"serial_number"`
	WWN                types.String `tfsdk:"wwn"`
	WWNWithExtension   types.String `tfsdk:"wwn_with_extension"`
	WWNVendorExtension types.String `tfsdk:"wwn_vendor_extension"`
	SizeBytes          int64        `tfsdk:"size_bytes"`
	SizeGigabytes      int64        `tfsdk:"size_gigabytes"`
	Rotational         *bool        `tfsdk:"rotational"`
}

type inventoryNICModel struct {
	Name       types.String `tfsdk:"name"`
	MAC        types.String `tfsdk:"mac_address"`
	IPv4       types.String `tfsdk:"ipv4_address"`
	IPv6       types.String `tfsdk:"ipv6_address"`
	Vendor     types.String `tfsdk:"vendor"`
	Product    types.String `tfsdk:"product"`
	HasCarrier *bool        `tfsdk:"has_carrier"`
	SpeedMbps  *int64       `tfsdk:"speed_mbps"`

	SwitchChassisID       types.String `tfsdk:"switch_chassis_id"`
	SwitchSystemName      types.String `tfsdk:"switch_system_name"`
	SwitchPortID          types.String `tfsdk:"switch_port_id"`
	SwitchPortDescription types.String `tfsdk:"switch_port_description"`
}

type inventoryPCIModel struct {
	Bus       types.String `tfsdk:"bus"`
	Class     types.String `tfsdk:"class"`
	VendorID  types.String `tfsdk:"vendor_id"`
	ProductID types.String `tfsdk:"product_id"`
}

func newInventoryDataSource() datasource.DataSource {
	return &ironicDataSource[inventoryModel]{name: "ironic_inventory", read: (*inventoryModel).read, schema: schema.Schema{
		MarkdownDescription: "The hardware that a node's last inspection found. Needs API version 1.81, and an inspection that booted the agent. " +
			"Text that the agent could not tell is null. While a plan changes the `ironic_node` that `uuid` refers to, the whole result is unknown, " +
			"so guard a deployment that uses it with `ignore_changes`, as the example does. " +
			"Switch ports and PCI devices are there only if [inspection collects them](../guides/bootstrap-host.md#switch-ports-and-pci-devices).",
		Attributes: map[string]schema.Attribute{
			"uuid":        dataNodeArgument(),
			"id":          dataString("UUID of the node."),
			"inspected":   dataBool("Whether the node has an inventory. If not, the read gives a warning, and all that follows from an inspection is null."),
			"hostname":    dataString("Host name under the agent."),
			"bmc_address": dataString("IPv4 address of the BMC, as the host sees it."),
			"boot_mode":   dataString("How the agent was booted: `uefi` or `bios`."),
			"memory_mb":   dataNumber("Memory in MiB."),
			"cpu": dataObject("The processors.", map[string]schema.Attribute{
				"architecture": dataString("Such as `x86_64`."),
				"count":        dataNumber("Number of logical CPUs."),
				"model":        dataString("Model name."),
				"flags":        dataStringSet("Features, such as `vmx`."),
			}),
			"system_vendor": dataObject("The machine's make.", map[string]schema.Attribute{
				"manufacturer":  dataString("Manufacturer."),
				"product_name":  dataString("Product name."),
				"serial_number": dataString("Serial number."),
			}),
			"disks": dataObjects("Disks, in the agent's order.", map[string]schema.Attribute{
				"name":                 dataString("Such as `/dev/sda`. It can change between boots: prefer `serial_number` or `wwn` as a root device hint."),
				"by_path":              dataString("Link under `/dev/disk/by-path`."),
				"hctl":                 dataString("SCSI address."),
				"model":                dataString("Model."),
				"vendor":               dataString("Vendor."),
				"serial_number":        dataString("Serial number."),
				"wwn":                  dataString("World Wide Name."),
				"wwn_with_extension":   dataString("World Wide Name with the vendor's extension."),
				"wwn_vendor_extension": dataString("The vendor's extension alone."),
				"size_bytes":           dataNumber("Size in bytes."),
				"size_gigabytes":       dataNumber("Size in whole GiB, the unit of root device hints."),
				"rotational":           dataBool("True for a spinning disk. Null after a `redfish` inspection."),
			}),
			"interfaces": dataObjects("Network interfaces, in the agent's order.", map[string]schema.Attribute{
				"name":         dataString("Name under the agent."),
				"mac_address":  dataString("MAC address."),
				"ipv4_address": dataString("IPv4 address during inspection."),
				"ipv6_address": dataString("IPv6 address during inspection."),
				"vendor":       dataString("PCI vendor ID."),
				"product":      dataString("PCI device ID."),
				"has_carrier":  dataBool("Whether the link was up."),
				"speed_mbps":   dataNumber("Link speed in Mbit/s. Null with older agents."),

				"switch_chassis_id":       dataString("ID of the switch that the cable leads to, usually a MAC address."),
				"switch_system_name":      dataString("That switch's name."),
				"switch_port_id":          dataString("That switch's port, such as `Ethernet1/7`."),
				"switch_port_description": dataString("That port's description."),
			}),
			"pci_devices": dataObjects("PCI devices, by address. Numbers are in hex, without `0x`.", map[string]schema.Attribute{
				"bus":        dataString("Address, such as `0000:3b:00.0`."),
				"class":      dataString("Class, such as `030200` for a GPU with no display."),
				"vendor_id":  dataString("Vendor ID."),
				"product_id": dataString("Device ID."),
			}),
		},
	}}
}

func (m *inventoryModel) read(ctx context.Context, diags *diag.Diagnostics, client *ironic.Client) {
	id := dataNodeID(diags, m.UUID)
	if diags.HasError() {
		return
	}
	node, err := client.Nodes().Get(ctx, id)
	if err != nil {
		report(diags, "Could not read the inventory", id, err)
		return
	}
	found, err := client.InventoryOf(ctx, node)
	m.ID, m.Inspected = types.StringValue(node.UUID), types.BoolValue(err == nil)
	// An error would fail the reads of all other nodes too. The lists stay null, so that nothing takes the host to have no disks.
	if missing := new(ironic.NoInventoryError); errors.As(err, &missing) {
		diags.AddWarning("Node "+node.Label()+" has no inventory", convert.Sentence(err)+"\n\nUntil then, inspected is false and the other attributes are null.")
		return
	}
	if err != nil {
		report(diags, "Could not read the inventory", node.Label(), err)
		return
	}
	m.Hostname, m.BMCAddress = convert.TextOrNull(found.Hostname), convert.TextOrNull(found.BMCAddress)
	m.BootMode, m.MemoryMB = convert.TextOrNull(found.Boot.Mode), types.Int64Value(found.MemoryMB())
	m.CPU = &inventoryCPUModel{
		Architecture: convert.TextOrNull(found.CPU.Architecture), Count: found.CPU.Count, Model: convert.TextOrNull(found.CPU.Model),
		Flags: append([]string{}, slices.Compact(slices.Sorted(slices.Values(found.CPU.Flags)))...),
	}
	m.System = &inventorySystemModel{
		Manufacturer: convert.TextOrNull(found.System.Manufacturer), Product: convert.TextOrNull(found.System.Product), Serial: convert.TextOrNull(found.System.Serial),
	}
	m.Disks, m.Interfaces = convert.List(found.Disks, encodeInventoryDisk), convert.List(found.NICs, encodeInventoryNIC)
	m.PCIDevices = convert.List(found.PCIDevices, encodeInventoryPCI)
}

func encodeInventoryDisk(disk ironic.InventoryDisk) inventoryDiskModel {
	var rotational *bool
	if !disk.IsFromBMC() {
		rotational = &disk.Rotational
	}
	return inventoryDiskModel{
		Name: convert.TextOrNull(disk.Name), ByPath: convert.TextOrNull(disk.ByPath), HCTL: convert.TextOrNull(disk.HCTL),
		Model: convert.TextOrNull(disk.Model), Vendor: convert.TextOrNull(disk.Vendor), Serial: convert.TextOrNull(disk.Serial),
		WWN: convert.TextOrNull(disk.WWN), WWNWithExtension: convert.TextOrNull(disk.WWNWithExtension), WWNVendorExtension: convert.TextOrNull(disk.WWNVendorExtension),
		SizeBytes: disk.Size, SizeGigabytes: disk.Size >> 30, Rotational: rotational,
	}
}

func encodeInventoryNIC(nic ironic.InventoryNIC) inventoryNICModel {
	return inventoryNICModel{
		Name: convert.TextOrNull(nic.Name), MAC: convert.TextOrNull(nic.MAC), IPv4: convert.TextOrNull(nic.IPv4), IPv6: convert.TextOrNull(nic.IPv6),
		Vendor: convert.TextOrNull(nic.Vendor), Product: convert.TextOrNull(nic.Product), HasCarrier: nic.HasCarrier, SpeedMbps: nic.SpeedMbps,
		SwitchChassisID: convert.TextOrNull(nic.Switch.ChassisID), SwitchSystemName: convert.TextOrNull(nic.Switch.SystemName),
		SwitchPortID: convert.TextOrNull(nic.Switch.PortID), SwitchPortDescription: convert.TextOrNull(nic.Switch.PortDescription),
	}
}

func encodeInventoryPCI(device ironic.PCIDevice) inventoryPCIModel {
	return inventoryPCIModel{
		Bus: convert.TextOrNull(device.Bus), Class: convert.TextOrNull(device.Class), VendorID: convert.TextOrNull(device.VendorID), ProductID: convert.TextOrNull(device.ProductID),
	}
}

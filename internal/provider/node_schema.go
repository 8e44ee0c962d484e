package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/rootdevice"
)

var parseNodeOnDestroy = oneOf(plan.NodeDelete, plan.NodeForget, plan.NodeUnregister)

func (r *nodeResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	driverInfo := optionalMap("How Ironic reaches the BMC and boots the agent. It wins over what `bmc` and the bootstrap IP supply.")
	driverInfo.Sensitive = true

	attributes := map[string]schema.Attribute{
		"id":   stableString("The node's UUID."),
		"name": optionalString("A unique name."),
		"driver": schema.StringAttribute{
			Optional: true, Computed: true,
			MarkdownDescription: "Hardware type, such as `ipmi` or `redfish`. Required unless `bmc` supplies it.",
		},
		"bmc":         bmcAttribute(),
		"driver_info": driverInfo,
		"properties":  optionalMap("Hardware properties, such as `cpu_arch`. `capabilities` is `key:value,key:value`, and is owned entry by entry."),
		"root_device": optionalMap("Root device hints in Ironic's own form, such as `{ name = \"/dev/sda\" }`."),

		"root_device_hints": rootdevice.Attribute(),
		"boot_mode": optionalString("`UEFI`, `UEFISecureBoot` or `legacy`. Secure boot is turned on by the next deploy, " +
			"unless its `instance_info` has `capabilities = \"secure_boot:false\"`. With any value, secure boot is turned off for the bootstrap host's agent."),
		"extra": optionalMap("Free-form notes. Ironic does not mask them."),
		"ports": schema.ListNestedAttribute{
			Optional:            true,
			MarkdownDescription: "Network interfaces to create with the node. Other ports of the node are left alone.",
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"address":     schema.StringAttribute{Required: true, MarkdownDescription: "MAC address, in any letter case, with colons or dashes."},
				"pxe_enabled": optionalBool("Whether the host may boot from this port. Ironic's default is true."),
			}},
		},
		"traits": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Traits such as `CUSTOM_MASTER`. Other traits of the node are left alone.",
			Validators:          []validator.Set{setvalidator.SizeAtMost(50)},
		},
		"resource_class":  optionalString("The class that allocations ask for. Ironic refuses to change it on a deployed node.", stringvalidator.UTF8LengthAtMost(80)),
		"owner":           optionalString("The project that owns the node.", stringvalidator.UTF8LengthAtMost(255)),
		"lessee":          optionalString("The project that leases the node. Needs API 1.65.", stringvalidator.UTF8LengthAtMost(255)),
		"description":     optionalString("A description for people.", stringvalidator.UTF8LengthAtMost(4096)),
		"conductor_group": optionalString("The group of conductors that serves the node."),
		"shard":           optionalString("A key by which large sites divide their nodes among services. Needs API 1.82.", stringvalidator.UTF8LengthAtMost(255)),
		"retired":         optionalBool("Keeps the node from being deployed again: it stops at `manageable`, whatever `available` says. A deployed host keeps running. Needs API 1.61."),
		"retired_reason":  optionalString("Why the node is retired."),
		"network_data": optionalString("The agent's addresses where there is no DHCP, as JSON from the function `network_data`. Ironic puts it on the " +
			"virtual CD, and the agent's image must be one that reads it. It never reaches the deployed system. Needs API 1.66."),
		"automated_clean": optionalBool("Whether Ironic cleans the disks when the node becomes available. That often removes only partition tables. Default: Ironic's own setting."),
		"maintenance":     optionalBool("Whether the node is in maintenance. Unset leaves that to Ironic and its operators."),

		"maintenance_reason": optionalString("Why the node is in maintenance."),

		"manage":    optionalBool("Verify the BMC, which makes the node `manageable`. The next three flags imply it."),
		"clean":     optionalBool("Apply `raid_config` and `bios_settings`, which destroys data. With neither, nothing runs."),
		"inspect":   optionalBool("Inspect the hardware, unless it has been inspected. That also finds the ports of a node that names none. On a bootstrap host, a node whose root disk is not named is inspected anyway before it is first erased, so that its deploy can pin that disk."),
		"available": optionalBool("Make the node `available`, which runs automated cleaning."),
		"adopt":     optionalBool("Take a running host into Ironic as `active`, with no inspection, cleaning or reboot."),
		"raid_config": optionalString("JSON of a BareMetalHost's `spec.raid`, applied by `clean`. Unset leaves RAID alone; an empty list of volumes clears it. " +
			"On a deployed host, a change waits until the host is undeployed. Software volumes choose the `agent` RAID interface."),
		"bios_settings": schema.StringAttribute{
			Optional: true, Sensitive: true,
			MarkdownDescription: "JSON list of `{name, value}`, applied by `clean` as `raid_config` is, or under `service_when_deployed`. " +
				"A setting that changes afterwards shows in `bios_drift`, and is applied again. Plans hide the list, because it may hold a password.",
		},
		"firmware": firmwareAttribute(),
		"service_when_deployed": optionalBool("Applies `firmware` and `bios_settings` to a deployed host too, by servicing. That reboots it, in its turn if it is in a rollout group, " +
			"and leaves its disks alone. Needs API 1.87."),
		"target_power_state": optionalString("`power on`, `power off`, `rebooting`, `soft power off` or `soft rebooting`. " +
			"It is sent at create and when it changes, and is not enforced in between. A deployed host goes down in its deployment's turn."),
		"skip_hooks": optionalBool("Services the host, or changes its power, without its deployment's `rollout.before`, `rollout.after` and `ready.command`. " +
			"It is for a node whose deployment is in another configuration, or that has none."),
		"power_state_timeout": schema.Int64Attribute{
			Optional:            true,
			MarkdownDescription: "Seconds that Ironic waits for the BMC to reach `target_power_state`.",
			Validators:          []validator.Int64{int64validator.Between(0, maxSeconds)},
		},
		"on_destroy": optionalString("`delete` (default) removes the node, and fails if it is deployed. `unregister` removes it in any state and leaves the host running. "+
			"`forget` leaves it in Ironic. Apply a change of this before the destroy.", parses("on_destroy", parseNodeOnDestroy)),

		"derived_driver_info": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "What `bmc` and the bootstrap IP add to `driver_info`, apart from credentials.",
		},
		"bios_drift": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "Ironic's value of each applied BIOS setting that is no longer as configured. Null if there is none.",
		},
		"disk_action":     diskActionAttribute("`none`, `clean`, or `reimage` if a replacement undeploys an unfinished deployment"),
		"downtime":        downtimeAttribute("`service`, `reboot` or `power off`"),
		"claim":           computedString("A random value that ties this resource to the marker on the node."),
		"instance_uuid":   computedString("The instance or allocation that holds the node."),
		"provision_state": computedString("Ironic's provision state."),
		"power_state":     computedString("Ironic's power state."),
	}
	for kind := range new(nodeModel).interfaces() {
		attributes[kind+"_interface"] = schema.StringAttribute{
			Optional: true, Computed: true,
			MarkdownDescription: "Implementation of the " + kind + " interface. Default: what `bmc` implies, else Ironic's default.",
		}
	}

	resp.Schema = schema.Schema{
		Version: stateVersion,
		MarkdownDescription: secondNameNote(r.typeName) + "A bare-metal host in Ironic. It is enrolled, given its ports, verified, cleaned, inspected and made available, " +
			"in that order and as far as the flags ask. The flags are minimums: a deployed node has met them. No argument replaces a node, " +
			"and only the keys, ports and traits that the configuration names are managed.",
		Attributes: attributes,
		Blocks:     map[string]schema.Block{"timeouts": waitTimeouts(ctx)},
	}
}

func waitTimeouts(ctx context.Context) schema.Block {
	const description = "A duration such as `90m`. Default: `4h`."
	return timeouts.Block(ctx, timeouts.Opts{
		Create: true, Update: true, Delete: true,
		CreateDescription: description, UpdateDescription: description, DeleteDescription: description,
	})
}

func bmcAttribute() schema.Attribute {
	return schema.SingleNestedAttribute{
		Optional:            true,
		MarkdownDescription: "The BMC, as in an install-config. It supplies the driver, interfaces and `driver_info` wherever the configuration does not set them.",
		Attributes: map[string]schema.Attribute{
			"address": schema.StringAttribute{
				Required:            true,
				MarkdownDescription: "Such as `ipmi://192.0.2.10` or `redfish-virtualmedia://192.0.2.10/redfish/v1/Systems/1`.",
			},
			"username": optionalString("The BMC's user name."),
			"password": schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "The BMC's password. It is kept in state."},
			"password_wo": schema.StringAttribute{
				Optional: true, Sensitive: true, WriteOnly: true,
				MarkdownDescription: "The password, kept out of state and plans. Needs Terraform or OpenTofu 1.11.",
			},
			"password_wo_version":              optionalString("Change this to send `password_wo` again."),
			"disable_certificate_verification": optionalBool("Lets Ironic accept any certificate from the BMC."),
		},
	}
}

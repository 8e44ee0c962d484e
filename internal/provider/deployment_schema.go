package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

const forget = "forget"

var (
	parseOnChange            = oneOf(plan.ChangeReplace, plan.ChangeReimage, plan.ChangeRebuild, plan.ChangeIgnore)
	parseDeploymentOnDestroy = oneOf("undeploy", forget)
)

func (r *deploymentResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	writeOnly := secret("`user_data`, kept out of state and plans. Needs Terraform or OpenTofu 1.11.")
	writeOnly.WriteOnly = true
	headers := optionalMap("Headers for the request to `user_data_url`.")
	headers.Sensitive = true

	resp.Schema = schema.Schema{
		Version: stateVersion,
		MarkdownDescription: "The operating system on a node. Only a configured change to `node_uuid`, `instance_info`, `deploy_steps` or " +
			"the config drive's content writes the host's disk, and the plan then warns with the host's name. " +
			"The same image at another scheme, host or port, or with another signature, is an update in place.",
		Attributes: map[string]schema.Attribute{
			"id":        computedString("The node's UUID."),
			"node_uuid": schema.StringAttribute{Required: true, MarkdownDescription: "UUID or name of the node. It must not be deployed yet; it is made available if need be."},
			"name":      optionalString("A label for the deployment. It is not sent to Ironic."),
			"instance_info": optionalMap("What to deploy, such as `image_source` and `image_checksum`. `capabilities` is `key:value,key:value`. " +
				"It may be empty if `deploy_steps` install the system."),
			"deploy_steps": schema.StringAttribute{
				Optional: true, Sensitive: true,
				MarkdownDescription: "JSON list of `{interface, step, args, priority}`. Plans hide it, because it may hold a password. Needs API 1.69.",
			},

			"user_data": secret("User data for the config drive, such as Ignition or cloud-config: UTF-8 text of at most 16 MiB. " +
				"The results of `base64gzip`, `base64encode` and `cloudinit_config` are unpacked, within the same limit. " +
				"Data in a known format is [checked](../guides/linux-host.md#user-data) before a host is written."),
			"user_data_wo":         writeOnly,
			"user_data_wo_version": optionalString("Change this when `user_data_wo` changes. That is a change of content."),
			"user_data_url": secret("An http or https URL to fetch user data from before the node is touched: at most 16 MiB, within a minute. " +
				"It wins over `user_data`. Another URL is a change of content, and other data at the same URL is not. " +
				"A plan that takes the host down fetches it too, so that no host goes down for data that cannot be had."),
			"user_data_url_ca_cert":  optionalString("Certificates to trust for `user_data_url`, as PEM or base64 of PEM. Default: the file that `IRONIC_CACERT` names."),
			"user_data_url_headers":  headers,
			"user_data_url_insecure": optionalBool("Skips the verification of the certificate of `user_data_url`."),
			"metadata":               schema.DynamicAttribute{Optional: true, MarkdownDescription: "The config drive's `meta_data.json`: an object of any depth, or its JSON. Its `hostname` [defaults to the node's name](../guides/linux-host.md#the-host-name)."},
			"network_data":           schema.DynamicAttribute{Optional: true, MarkdownDescription: "The config drive's `network_data.json`: an object of any depth, or its JSON."},
			"vendor_data":            schema.DynamicAttribute{Optional: true, MarkdownDescription: "The config drive's `vendor_data2.json`: an object of any depth, or its JSON. Needs API 1.59."},
			"vifs": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "IDs of Neutron ports to attach before each deploy, for a node whose `network_interface` is `flat` or `neutron`. " +
					"A change attaches in place, and detaches in the host's turn. Other VIFs of the node are left alone.",
			},

			"protected": optionalBool("Makes Ironic itself refuse to undeploy, rebuild or delete the node."),
			"retries": schema.Int64Attribute{
				Optional:            true,
				MarkdownDescription: "How often to try a failed deploy again. Default: 0.",
				Validators:          []validator.Int64{int64validator.Between(0, 100)},
			},
			"on_change": optionalString("What a change of content does, in the host's turn. `rebuild` (default) writes the root disk anew and keeps data disks. "+
				"`reimage` cleans every disk and deploys. `replace` does the same as a replacement, which `prevent_destroy` stops. "+
				"`ignore` leaves the host as it is, and the change is planned once `ignore` is removed. "+
				"Content that is not known until apply is judged then, and the host is left alone if it is the same.", parses("on_change", parseOnChange)),
			"ready":   readyAttribute(),
			"rollout": rolloutAttribute(),
			"on_destroy": optionalString("`undeploy` (default), or `forget`, which leaves the host as it is, running or not yet cleaned. Apply a change of this before the destroy.",
				parses("on_destroy", parseDeploymentOnDestroy)),

			"disk_action":     diskActionAttribute("`none`, `deploy`, `rebuild` or `reimage`"),
			"downtime":        downtimeAttribute("`service`, `reboot` or `power off` for the work of its node, and `service` for the loss of a VIF"),
			"takeover":        computedString("Set if this resource found its system already running, from the same configuration, and took it over."),
			"node_name":       computedString("The node's name."),
			"claim":           computedString("A random value that ties this resource to the marker on the node."),
			"deployed_at":     computedString("When this resource last deployed or rebuilt the host. A plan leaves it unknown only if it may do so again."),
			"provision_state": computedString("Ironic's provision state."),
			"last_error":      computedString("Ironic's last error on the node."),
		},
		Blocks: map[string]schema.Block{"timeouts": waitTimeouts(ctx)},
	}
}

package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

func (ironicProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	plain := func(description string, validators ...validator.String) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
	}
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Enrols, inspects and deploys bare-metal hosts through OpenStack Ironic.",
		Attributes: map[string]schema.Attribute{
			"bootstrap_provisioning_ip": plain("IPv4 or IPv6 address of the bootstrap host. It gives the default `url` (port 6385 of that address), "+
				"hosts the image cache, and gives a `deploy_kernel` and `deploy_ramdisk` to each node whose `driver_info` has none.",
				parses("IP address", bootimage.ParseIP)),
			"bootstrap_http_port": schema.Int64Attribute{
				Optional:            true,
				MarkdownDescription: "Port of the bootstrap host's web server. Default: 80, or 443 under `https`. If that scheme is from `IRONIC_BOOTSTRAP_SCHEME`, 80 means 443.",
				Validators:          []validator.Int64{int64validator.Between(1, 65535)},
			},
			"bootstrap_scheme": plain("`http` or `https`, for every URL that the provider computes, Ironic's too. Default: `IRONIC_BOOTSTRAP_SCHEME`, else `http`.",
				parses("scheme", bootimage.ParseScheme)),
			"agent_files": plain("Where a node gets its agent from, unless its `driver_info` says. `generic` (the default): "+
				"`/images/ironic-python-agent.kernel` and `.initramfs` on the bootstrap host. `by_architecture`: `ironic-python-agent_ARCH.kernel` "+
				"and `.initramfs`, for a node whose `properties` have `cpu_arch`, and else the generic one. `ironic`: from Ironic's own settings.",
				parses("agent_files", parseAgentFiles)),
			"url": plain("Ironic's URL, with or without `/v1`. Default: `IRONIC_ENDPOINT`, unless `bootstrap_provisioning_ip` or `cloud` is set. "+
				"Under `keystone`, the catalogue supplies it.",
				parses("URL", ironic.ParseEndpoint)),
			"inspector": plain("URL of ironic-inspector, for `ironic_introspection`. Default: `IRONIC_INSPECTOR_ENDPOINT`.",
				parses("URL", ironic.ParseEndpoint)),
			"microversion": plain("API version to use, 1.52 or later. Default: `IRONIC_MICROVERSION`, else the highest that both sides know. "+
				"Under a pin of 1.52 to 1.55, the request that carries a config drive uses 1.56.",
				parses("microversion", ironic.ParseVersion)),
			"timeout": schema.Int64Attribute{
				Optional: true,
				MarkdownDescription: "Seconds that a create waits for the API to come up, and for the node's driver. Default: 300. " +
					"A refresh gives up within a minute.",
				Validators: []validator.Int64{int64validator.Between(0, maxSeconds)},
			},
			"auth_strategy": plain("`noauth`, `http_basic` or `keystone`. Default: what the entry of `cloud` says, else `IRONIC_AUTH_STRATEGY`, "+
				"else `http_basic` if there is a user name, else `noauth`.",
				parses("authentication strategy", parseAuthStrategy)),
			"cloud":              plain("Entry of `clouds.yaml` to log in with, by Keystone, `http_basic` or `none`. Default under `keystone`: `OS_CLOUD`, else the other `OS_*` variables."),
			"ironic_username":    plain("User name for `http_basic`. Default: `IRONIC_HTTP_BASIC_USERNAME`."),
			"ironic_password":    secret("Password for `http_basic`. Default: `IRONIC_HTTP_BASIC_PASSWORD`."),
			"inspector_username": plain("The inspector's user name for `http_basic`. Default: `INSPECTOR_HTTP_BASIC_USERNAME`."),
			"inspector_password": secret("The inspector's password for `http_basic`. Default: `INSPECTOR_HTTP_BASIC_PASSWORD`."),
			"ca_cert": plain("PEM certificates to trust beside the system's, also for the mirrors that this machine downloads images from. "+
				"Those in the file that `IRONIC_CACERT` names are trusted as well.", parses("CA certificate", web.ParseCACert)),
			"client_cert": plain("PEM certificate to present to Ironic. Image mirrors never get it."),
			"client_key":  secret("PEM key of `client_cert`."),
			"insecure":    schema.BoolAttribute{Optional: true, MarkdownDescription: "Skips the verification of server certificates, except those of image mirrors. Default: false."},
			"cache_token": secret("The token of `cache serve` on the bootstrap host, for an `ironic_image_cache` with `fill = \"server\"`. " +
				"It travels in the clear unless `bootstrap_scheme` is `https`. Default: `IRONIC_CACHE_TOKEN`."),
			"wait_for_images": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Before a host boots, wait until the URLs that the provider computed are served. " +
					"Before a running host is undeployed for a new deployment, check that its image and agent are served. " +
					"Set it to false where this machine cannot reach the provisioning network. Default: true.",
			},
			"on_lost_host": plain("What to do with a host that state holds as deployed, and that Ironic no longer knows. "+
				"`adopt` enrols it again as it runs, with no wipe and no reboot. `redeploy` plans it anew, which wipes it. "+
				"Unset, the plan fails, because the host may still run.",
				parses("on_lost_host", parseOnLostHost)),
			"allow_wipe": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "False makes every plan that would clean, reimage or undeploy a host an error: a lock for a running cluster. Default: true.",
			},
		},
	}
}

package openshift

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/provider/rootdevice"
)

func requiredText(description string) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description}
}

func optionalText(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func optionalNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description}
}

func requiredTexts(description string) schema.ListAttribute {
	return schema.ListAttribute{Required: true, ElementType: types.StringType, MarkdownDescription: description}
}

func optionalTexts(description string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

// installConfigAttribute declares a clusterModel, with hosts and further attributes.
func installConfigAttribute(host, attributes map[string]schema.Attribute) schema.SingleNestedAttribute {
	for name, attribute := range map[string]schema.Attribute{
		"cluster_name":     requiredText("The cluster's name."),
		"base_domain":      requiredText("The domain that holds the cluster's own."),
		"platform":         optionalText("`BareMetal` (default) or `OpenStack`."),
		"cloud_name":       optionalText("On OpenStack, the cluster's entry in `clouds.yaml`."),
		"load_balancer":    optionalText("`OpenShiftManagedDefault` (default) or `UserManaged`."),
		"machine_networks": requiredTexts("The hosts' networks in CIDR form, the primary one first."),
		"api_vips":         requiredTexts("The API's address, or one of each IP family."),
		"ingress_vips":     requiredTexts("The applications' address, or one of each IP family."),
		"dns_vip":          optionalText("An address for the cluster's own DNS."),
		"worker_replicas":  optionalNumber("The size of the worker pool."),
		"masters": schema.MapNestedAttribute{
			Optional: true, MarkdownDescription: "The control plane's hosts, by name.", NestedObject: schema.NestedAttributeObject{Attributes: host},
		},
		"workers": schema.MapNestedAttribute{
			Optional: true, MarkdownDescription: "All other hosts, by name.", NestedObject: schema.NestedAttributeObject{Attributes: host},
		},
	} {
		attributes[name] = attribute
	}
	return schema.SingleNestedAttribute{
		Required: true, Attributes: attributes,
		MarkdownDescription: "The result of `parse_install_config`, which `merge` can alter, or an object written by hand.",
	}
}

func hostAddressesAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"index":     optionalNumber("Orders the masters, which are numbered from 0. Default: by name."),
		"addresses": optionalTexts("The host's static addresses on the machine networks."),
	}
}

// addressesConfigAttribute declares an addressesConfigModel.
func addressesConfigAttribute() schema.SingleNestedAttribute {
	return installConfigAttribute(hostAddressesAttributes(), map[string]schema.Attribute{
		"bootstrap_addresses": optionalTexts("The bootstrap host's static addresses on the machine networks."),
	})
}

// hostsConfigAttribute declares a hostsConfigModel.
func hostsConfigAttribute() schema.SingleNestedAttribute {
	hints := map[string]schema.Attribute{}
	for name, hint := range rootdevice.Attribute().Attributes {
		hints[name] = hint
	}
	host := hostAddressesAttributes()
	host["name"] = optionalText("Not read: the key is the host's name.")
	host["role"] = optionalText("`master`, `arbiter` or `worker`. A master or arbiter among the workers is a spare, which no Machine selects by default.")
	host["boot_mode"] = optionalText("`UEFI` (default), `UEFISecureBoot` or `legacy`.")
	host["network_config"] = optionalText("The host's nmstate, as YAML.")
	host["root_device_hints"] = schema.SingleNestedAttribute{Optional: true, MarkdownDescription: "As in `ironic_node`.", Attributes: hints}
	host["bmc"] = schema.SingleNestedAttribute{Optional: true, MarkdownDescription: "As in `ironic_node`. Every host has one, or none does.", Attributes: map[string]schema.Attribute{
		"address":                          requiredText("The BMC's address."),
		"username":                         requiredText("The BMC's user name."),
		"disable_certificate_verification": schema.BoolAttribute{Optional: true, MarkdownDescription: "Accept any certificate from the BMC."},
	}}
	host["ports"] = schema.ListNestedAttribute{
		Required: true, MarkdownDescription: "As in `ironic_node`. The host boots from the first.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"address":     requiredText("MAC address."),
			"pxe_enabled": schema.BoolAttribute{Optional: true, MarkdownDescription: "Not read."},
		}},
	}
	return installConfigAttribute(host, map[string]schema.Attribute{
		"bootstrap_provisioning_ip": optionalText("The bootstrap host's address on the provisioning network."),
		"dns_records_type":          optionalText("`Internal`, or `External` if the site's DNS serves the VIPs' names to the hosts too."),
		"cpu_partitioning":          optionalText("`None` (default) or `AllNodes`."),
		"master_replicas":           optionalNumber("The number of masters, if none is listed. Default: 3."),
		"arbiter_replicas":          optionalNumber("The number of arbiters, if no master is listed."),
		"fencing":                   schema.BoolAttribute{Optional: true, MarkdownDescription: "Two masters can power each other off."},
		"arbiters": schema.MapNestedAttribute{
			Optional: true, MarkdownDescription: "etcd's further members beside two masters, by name.", NestedObject: schema.NestedAttributeObject{Attributes: host},
		},
		"bmc_passwords": schema.MapAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: "Each host's BMC password, by name.",
		},
	})
}

package openshift

import (
	"net/netip"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

type controlPlaneServicesModel struct {
	APIVIPs            []types.String            `tfsdk:"api_vips"`
	InstallConfig      *addressesConfigModel     `tfsdk:"install_config"`
	Images             types.Map                 `tfsdk:"images"`
	Addresses          map[string][]types.String `tfsdk:"addresses"`
	BootstrapAddresses []types.String            `tfsdk:"bootstrap_addresses"`
	Interface          types.String              `tfsdk:"interface"`
	Interfaces         map[string]types.String   `tfsdk:"interfaces"`
	BootstrapInterface types.String              `tfsdk:"bootstrap_interface"`
	VRRP               types.String              `tfsdk:"vrrp"`
	Revision           types.Int64               `tfsdk:"revision"`
	IngressHosts       []types.String            `tfsdk:"ingress_hosts"`
	IngressHealthURL   types.String              `tfsdk:"ingress_health_url"`
	DNSUpstreams       []types.String            `tfsdk:"dns_upstreams"`
	EtcdSRVRecords     types.Bool                `tfsdk:"etcd_srv_records"`
	CAPEM              types.String              `tfsdk:"ca_pem"`

	EveryMaster *filesModel                  `tfsdk:"every_master"`
	Bootstrap   *hostServicesModel           `tfsdk:"bootstrap"`
	Masters     map[string]nodeServicesModel `tfsdk:"masters"`
	Workers     map[string]nodeServicesModel `tfsdk:"workers"`
}

type filesModel struct {
	Files map[string]string `tfsdk:"files"`
}

type hostServicesModel struct {
	Files      map[string]string `tfsdk:"files"`
	StaticPods map[string]string `tfsdk:"static_pods"`
	Ignition   string            `tfsdk:"ignition"`
}

type nodeServicesModel struct {
	hostServicesModel
	UserData types.String `tfsdk:"user_data"`
}

func newControlPlaneServicesDataSource() datasource.DataSource {
	hostAttributes := func() map[string]schema.Attribute {
		return map[string]schema.Attribute{
			"files":       computedTextMap("The services' configuration, by absolute path."),
			"static_pods": computedTextMap("The pods that run them, as YAML by absolute path."),
			"ignition":    computedText("An Ignition 3.2.0 config that writes both and nothing else, to merge with another."),
		}
	}
	node := hostAttributes()
	node["user_data"] = computedText("`ignition` merged with the pointer of the host's role, or null without `ca_pem`. " +
		"Any change of the arguments may change it, so give its deployment `on_change = \"ignore\"`.")

	installConfig := addressesConfigAttribute()
	installConfig.Required, installConfig.Optional = false, true

	return &renderingDataSource[controlPlaneServicesModel]{
		name: "ironic_control_plane_services", render: (*controlPlaneServicesModel).render, independent: []string{"ca_pem"},
		schema: schema.Schema{
			MarkdownDescription: "The services that run before a cluster has a network: with `api_vips`, keepalived for the API VIP alone; with " +
				"`install_config` and `images`, keepalived, haproxy and CoreDNS. They are for a control plane with no machine-config-operator, " +
				"such as kubeadm's: OpenShift runs its own. See the [cluster guide](../guides/cluster.md#control-plane-services). It needs no Ironic.",
			Attributes: map[string]schema.Attribute{
				"api_vips": optionalTexts("The API's address, or one of each IP family, to get `every_master` and nothing else. " +
					"Only `revision` and `interface` go with it."),
				"install_config": installConfig,
				"images": schema.MapAttribute{
					Optional: true, ElementType: types.StringType,
					MarkdownDescription: "The pull specs of `keepalived`, `haproxy` and `coredns`, which `install_config` needs. The result of `release_images` fits too.",
				},
				// The schema's own error for a required argument could not give the upgrade step.
				"revision": optionalNumber("Must be set, to `3`. It pins the rendered bytes: a release of the provider that renders " +
					"others fails the plan, and so never plans a rebuild by itself."),
				"ingress_hosts": optionalTexts("The masters and workers that may hold the ingress VIP, by name, at most 64. Default: the masters."),
				"ingress_health_url": optionalText("What a host asks to see whether it may hold the ingress VIP, such as " +
					"`http://localhost:10254/healthz`. Default: the checks of OpenShift's router."),
				"addresses": schema.MapAttribute{
					Optional: true, ElementType: types.ListType{ElemType: types.StringType},
					MarkdownDescription: "Hosts' addresses on the machine networks, by name. A master needs one in each family that has a VIP; " +
						"its default is what its `networkConfig` sets. A worker gets a DNS name only if it is listed here or in `ingress_hosts`.",
				},
				"bootstrap_addresses": optionalTexts("The same for the bootstrap host, which unicast VRRP needs. Unicast " +
					"without them means that there is no such host. Default: `bootstrapExternalStaticIP`."),
				"interface": optionalText("The interface that has the hosts' addresses when the kubelet runs. On masters with " +
					"OVN-Kubernetes that is `br-ex`. With `api_vips`, the default is the one whose network holds the VIP. " +
					"With `install_config`, keepalived needs it, or else `interfaces` and `bootstrap_interface`."),
				"interfaces": schema.MapAttribute{
					Optional: true, ElementType: types.StringType, MarkdownDescription: "Hosts' interfaces that differ from `interface`, by name.",
				},
				"bootstrap_interface": optionalText("The bootstrap host's, if it differs from `interface`."),
				"vrrp":                optionalText("`unicast` (default) or `multicast`."),
				"dns_upstreams": optionalTexts("The site's DNS servers, in order, at most 15. With them, NetworkManager is told to ask the " +
					"host's own CoreDNS first. Without, hosts keep their resolvers, and CoreDNS forwards to those."),
				"etcd_srv_records": schema.BoolAttribute{
					Optional: true, MarkdownDescription: "Serve `etcd-N` and `_etcd-server-ssl._tcp`, as OpenShift needed before 4.5.",
				},
				"ca_pem": optionalText("The cluster's root CA, as for `pointer_ignition`."),

				"every_master": schema.SingleNestedAttribute{
					Computed: true, MarkdownDescription: "What all masters run, with `api_vips`.",
					Attributes: map[string]schema.Attribute{
						"files": computedTextMap("The unit `control-plane-vip.service` and what it reads, by absolute path. None is executable."),
					},
				},
				"bootstrap": schema.SingleNestedAttribute{
					Computed: true, MarkdownDescription: "What the bootstrap host runs, if there is one.", Attributes: hostAttributes(),
				},
				"masters": schema.MapNestedAttribute{
					Computed: true, MarkdownDescription: "What each master runs, by name.", NestedObject: schema.NestedAttributeObject{Attributes: node},
				},
				"workers": schema.MapNestedAttribute{
					Computed: true, MarkdownDescription: "What each worker in `ingress_hosts` runs, by name.", NestedObject: schema.NestedAttributeObject{Attributes: node},
				},
			},
		},
	}
}

func (m *controlPlaneServicesModel) render(diags *diag.Diagnostics, _ netip.Addr) {
	switch {
	case m.APIVIPs != nil:
		m.renderAPIVIP(diags)
	case m.InstallConfig != nil:
		m.renderServices(diags)
	default:
		diags.AddError("Nothing to render", "Set api_vips for the API VIP alone, or install_config and images for all services.")
	}
}

func (m *controlPlaneServicesModel) renderAPIVIP(diags *diag.Diagnostics) {
	in := cluster.APIVIPInput{
		Revision: argumentPath("revision").number(m.Revision), VIPs: argumentPath("api_vips").list(m.APIVIPs), Interface: argumentPath("interface").text(m.Interface),
	}
	for name, isSet := range map[string]bool{
		"install_config": m.InstallConfig != nil, "images": !m.Images.IsNull(), "addresses": m.Addresses != nil, "interfaces": m.Interfaces != nil,
		"bootstrap_addresses": m.BootstrapAddresses != nil, "bootstrap_interface": !m.BootstrapInterface.IsNull(), "vrrp": !m.VRRP.IsNull(),
		"ingress_hosts": m.IngressHosts != nil, "ingress_health_url": !m.IngressHealthURL.IsNull(), "dns_upstreams": m.DNSUpstreams != nil,
		"etcd_srv_records": !m.EtcdSRVRecords.IsNull(), "ca_pem": !m.CAPEM.IsNull(),
	} {
		if isSet {
			in.Others = append(in.Others, name)
		}
	}
	files, err := cluster.RenderAPIVIP(in)
	reportProblems(diags, nil, err)
	m.EveryMaster = &filesModel{files}
}

func (m *controlPlaneServicesModel) renderServices(diags *diag.Diagnostics) {
	config, at := m.InstallConfig, installConfigPath.field
	in := cluster.ServicesInput{
		Cluster:            config.decode(),
		Masters:            eachEntry(at("masters"), config.Masters, decodeHostAddresses),
		Workers:            eachEntry(at("workers"), config.Workers, decodeHostAddresses),
		MastersPath:        string(at("masters")),
		Addresses:          hostSettings("addresses", m.Addresses, argumentPath.list),
		BootstrapAddresses: argumentPath("bootstrap_addresses").list(m.BootstrapAddresses),
		Interface:          argumentPath("interface").text(m.Interface),
		Interfaces:         hostSettings("interfaces", m.Interfaces, argumentPath.text),
		BootstrapInterface: argumentPath("bootstrap_interface").text(m.BootstrapInterface),
		VRRP:               argumentPath("vrrp").text(m.VRRP),
		Revision:           argumentPath("revision").number(m.Revision),
		IngressHealthURL:   argumentPath("ingress_health_url").text(m.IngressHealthURL),
		WorkerReplicas:     at("worker_replicas").number(config.WorkerReplicas),
		Images:             convert.Entries(m.Images),
		ImagesPath:         "images",
		DNSUpstreams:       argumentPath("dns_upstreams").list(m.DNSUpstreams),
		EtcdRecords:        m.EtcdSRVRecords.ValueBool(),
		CAPEM:              argumentPath("ca_pem").text(m.CAPEM),
	}
	if len(m.BootstrapAddresses) == 0 && len(config.BootstrapAddresses) > 0 {
		in.BootstrapAddresses = at("bootstrap_addresses").list(config.BootstrapAddresses)
	}
	if m.IngressHosts != nil {
		hosts := argumentPath("ingress_hosts").list(m.IngressHosts)
		in.IngressHosts = &hosts
	}

	rendered, err := cluster.RenderServices(in)
	reportProblems(diags, rendered.Warnings, err)
	if rendered.Bootstrap != nil {
		m.Bootstrap = encodeHostServices(*rendered.Bootstrap)
	}
	m.Masters, m.Workers = encodeNodeServices(rendered.Masters), encodeNodeServices(rendered.Workers)
}

func encodeHostServices(host cluster.HostServices) *hostServicesModel {
	return &hostServicesModel{Files: host.Files, StaticPods: host.StaticPods, Ignition: host.Ignition}
}

func encodeNodeServices(hosts map[string]cluster.HostServices) map[string]nodeServicesModel {
	encoded := map[string]nodeServicesModel{}
	for name, host := range hosts {
		encoded[name] = nodeServicesModel{*encodeHostServices(host), convert.TextOrNull(host.UserData)}
	}
	return encoded
}

package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

type controlPlaneServicesModel struct {
	InstallConfig      addressesConfigModel      `tfsdk:"install_config"`
	Images             types.Map                 `tfsdk:"images"`
	Addresses          map[string][]types.String `tfsdk:"addresses"`
	BootstrapAddresses []types.String            `tfsdk:"bootstrap_addresses"`
	Interface          types.String              `tfsdk:"interface"`
	Interfaces         map[string]types.String   `tfsdk:"interfaces"`
	BootstrapInterface types.String              `tfsdk:"bootstrap_interface"`
	VRRP               types.String              `tfsdk:"vrrp"`
	DNSUpstreams       []types.String            `tfsdk:"dns_upstreams"`
	EtcdSRVRecords     types.Bool                `tfsdk:"etcd_srv_records"`
	CAPEM              types.String              `tfsdk:"ca_pem"`

	Bootstrap *hostServicesModel             `tfsdk:"bootstrap"`
	Masters   map[string]masterServicesModel `tfsdk:"masters"`
}

type hostServicesModel struct {
	Files      map[string]string `tfsdk:"files"`
	StaticPods map[string]string `tfsdk:"static_pods"`
	Ignition   string            `tfsdk:"ignition"`
}

type masterServicesModel struct {
	hostServicesModel
	UserData types.String `tfsdk:"user_data"`
}

func newControlPlaneServicesDataSource() datasource.DataSource {
	hostAttributes := func() map[string]schema.Attribute {
		return map[string]schema.Attribute{
			"files":       dataTextMap("The services' configuration, by absolute path."),
			"static_pods": dataTextMap("The pods that run them, as YAML by absolute path."),
			"ignition":    dataString("An Ignition 3.2.0 config that writes both and nothing else, to merge with another."),
		}
	}
	master := hostAttributes()
	master["user_data"] = dataString("`ignition` merged with the masters' pointer, or null without `ca_pem`. " +
		"Any change of the arguments may change it, so give its deployment `on_change = \"ignore\"`.")

	return &renderingDataSource[controlPlaneServicesModel]{
		name: "ironic_control_plane_services", render: (*controlPlaneServicesModel).render, independent: []string{"ca_pem"},
		schema: schema.Schema{
			MarkdownDescription: "keepalived, haproxy and CoreDNS for the bootstrap host and each master, which run before the cluster has " +
				"a network. With a `UserManaged` load balancer there is only CoreDNS. They replace the machine-config-operator's own pods, " +
				"and must not run beside them: see [Control-plane services](../guides/control-plane-services.md). It needs no Ironic.",
			Attributes: map[string]schema.Attribute{
				"install_config": addressesConfigAttribute(),
				"images": schema.MapAttribute{
					Required: true, ElementType: types.StringType,
					MarkdownDescription: "The result of `release_images`, for the tags `keepalived-ipfailover`, `haproxy-router` and `coredns`.",
				},
				"addresses": schema.MapAttribute{
					Optional: true, ElementType: types.ListType{ElemType: types.StringType},
					MarkdownDescription: "Hosts' addresses on the machine networks, by name. A master needs one in each family that has a VIP; " +
						"its default is what its `networkConfig` sets. A worker gets a DNS name only if it is listed here.",
				},
				"bootstrap_addresses": optionalTexts("The same for the bootstrap host, which unicast VRRP needs. Default: `bootstrapExternalStaticIP`."),
				"interface": optionalText("The interface that has the hosts' addresses when the kubelet runs. On masters with " +
					"OVN-Kubernetes that is `br-ex`. keepalived needs it, or else the next two."),
				"interfaces": schema.MapAttribute{
					Optional: true, ElementType: types.StringType, MarkdownDescription: "Masters' interfaces that differ from `interface`, by name.",
				},
				"bootstrap_interface": optionalText("The bootstrap host's, if it differs from `interface`."),
				"vrrp":                optionalText("`unicast` (default) or `multicast`."),
				"dns_upstreams": optionalTexts("The site's DNS servers, in order, at most 15. With them, NetworkManager is told to ask the " +
					"host's own CoreDNS first. Without, hosts keep their resolvers, and CoreDNS forwards to those."),
				"etcd_srv_records": schema.BoolAttribute{
					Optional: true, MarkdownDescription: "Serve `etcd-N` and `_etcd-server-ssl._tcp`, as OpenShift needed before 4.5.",
				},
				"ca_pem": optionalText("The cluster's root CA, as for `pointer_ignition`."),

				"bootstrap": dataObject("What the bootstrap host runs.", hostAttributes()),
				"masters": schema.MapNestedAttribute{
					Computed: true, MarkdownDescription: "What each master runs, by name.", NestedObject: schema.NestedAttributeObject{Attributes: master},
				},
			},
		},
	}
}

func (m *controlPlaneServicesModel) render(diags *diag.Diagnostics, _ *services) {
	config, at := m.InstallConfig, installConfigPlace.field
	in := cluster.ServicesInput{
		Cluster:            config.decode(),
		Masters:            eachEntry(at("masters"), config.Masters, decodeHostAddresses),
		Workers:            eachEntry(at("workers"), config.Workers, decodeHostAddresses),
		MastersPath:        string(at("masters")),
		Addresses:          hostSettings("addresses", m.Addresses, place.list),
		BootstrapAddresses: place("bootstrap_addresses").list(m.BootstrapAddresses),
		Interface:          place("interface").text(m.Interface),
		Interfaces:         hostSettings("interfaces", m.Interfaces, place.text),
		BootstrapInterface: place("bootstrap_interface").text(m.BootstrapInterface),
		VRRP:               place("vrrp").text(m.VRRP),
		Images:             entries(m.Images),
		ImagesPath:         "images",
		DNSUpstreams:       place("dns_upstreams").list(m.DNSUpstreams),
		EtcdRecords:        m.EtcdSRVRecords.ValueBool(),
		CAPEM:              place("ca_pem").text(m.CAPEM),
	}
	if len(m.BootstrapAddresses) == 0 && len(config.BootstrapAddresses) > 0 {
		in.BootstrapAddresses = at("bootstrap_addresses").list(config.BootstrapAddresses)
	}

	rendered, err := cluster.RenderServices(in)
	reportProblems(diags, err)
	encode := func(host cluster.HostServices) hostServicesModel {
		return hostServicesModel{Files: host.Files, StaticPods: host.StaticPods, Ignition: host.Ignition}
	}
	bootstrap := encode(rendered.Bootstrap)
	m.Bootstrap, m.Masters = &bootstrap, map[string]masterServicesModel{}
	for name, host := range rendered.Masters {
		m.Masters[name] = masterServicesModel{encode(host), textOrNull(host.UserData)}
	}
}

package openshift

import (
	"net/netip"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

type clusterManifestsModel struct {
	InstallConfig      hostsConfigModel                   `tfsdk:"install_config"`
	OpenShiftVersion   types.String                       `tfsdk:"openshift_version"`
	Addresses          map[string][]types.String          `tfsdk:"addresses"`
	InfrastructureName types.String                       `tfsdk:"infrastructure_name"`
	WorkerReplicas     types.Int64                        `tfsdk:"worker_replicas"`
	Image              *machineImageModel                 `tfsdk:"image"`
	CustomDeploy       types.String                       `tfsdk:"custom_deploy"`
	HostSelector       *hostSelectorModel                 `tfsdk:"host_selector"`
	HostLabels         map[string]map[string]types.String `tfsdk:"host_labels"`

	Manifests map[string]string `tfsdk:"manifests"`
	Secrets   map[string]string `tfsdk:"secrets"`
}

type machineImageModel struct {
	URL      types.String `tfsdk:"url"`
	Checksum types.String `tfsdk:"checksum"`
}

type hostSelectorModel struct {
	MatchLabels      map[string]types.String `tfsdk:"match_labels"`
	MatchExpressions []hostExpressionModel   `tfsdk:"match_expressions"`
}

type hostExpressionModel struct {
	Key      types.String   `tfsdk:"key"`
	Operator types.String   `tfsdk:"operator"`
	Values   []types.String `tfsdk:"values"`
}

func newClusterManifestsDataSource() datasource.DataSource {
	secrets := computedTextMap("The hosts' Secrets, as YAML by file name. Like all values, they are in Terraform's state.")
	secrets.Sensitive = true

	return &renderingDataSource[clusterManifestsModel]{
		name: "ironic_cluster_manifests", render: (*clusterManifestsModel).render, independent: []string{"image"},
		schema: schema.Schema{
			MarkdownDescription: "The manifests that tell an OpenShift cluster of its addresses and hosts. Masters are externally provisioned " +
				"and belong to their Machines, so the cluster neither claims nor reimages them. It needs no Ironic. " +
				"See the [cluster guide](../guides/cluster.md).",
			Attributes: map[string]schema.Attribute{
				"install_config": hostsConfigAttribute(),
				"openshift_version": optionalText("The release, such as `\"4.19\"`, from 4.8. With it, the files take the place of the installer's: " +
					"each has its path in the installer's directory, workers are paused, and masters have hardware details."),
				"addresses": schema.MapAttribute{
					Optional: true, ElementType: types.ListType{ElemType: types.StringType},
					MarkdownDescription: "The masters' and arbiters' addresses on the machine networks, by name, for their hardware details. " +
						"Default: what each one's `networkConfig` sets. It needs `openshift_version`.",
				},
				"infrastructure_name": optionalText("Starts the names of Machines. With the installer, give its infrastructure ID. " +
					"Default: the cluster's name."),
				"worker_replicas": schema.Int64Attribute{
					Optional: true,
					MarkdownDescription: "The MachineSet's size. More than the free hosts is a warning. Default: the install-config's, " +
						"or else the number of free hosts.",
				},
				"image": schema.SingleNestedAttribute{
					Optional: true, MarkdownDescription: "The image that the cluster writes to hosts, which it needs before OpenShift 4.10. " +
						"The cluster caches only its install-config's `clusterOSImage`. One on the bootstrap host is an error.",
					Attributes: map[string]schema.Attribute{
						"url":      requiredText("An image cache's `cluster_image_url`."),
						"checksum": requiredText("Its `cluster_checksum_url`, or a digest."),
					},
				},
				"custom_deploy": optionalText("The deploy method of Machines that have no `image`. Default: `install_coreos`, as from OpenShift 4.10."),
				"host_selector": hostSelectorAttribute(),
				"host_labels": schema.MapAttribute{
					Optional: true, ElementType: types.MapType{ElemType: types.StringType},
					MarkdownDescription: "More labels for BareMetalHosts, by host name.",
				},

				"manifests": computedTextMap("The Infrastructure, BareMetalHosts, Machines and MachineSet, as YAML by file name. " +
					"Without `openshift_version`, and sorted by name together with `secrets`, they are in an order in which to create them."),
				"secrets": secrets,
			},
		},
	}
}

func hostSelectorAttribute() schema.Attribute {
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "The hosts that the MachineSet may claim, and so wipe. A host must match all of it. " +
			"Default: those with the label `installer.openshift.io/role: worker`.",
		Attributes: map[string]schema.Attribute{
			"match_labels": schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Labels that a host must have."},
			"match_expressions": schema.ListNestedAttribute{
				Optional: true, MarkdownDescription: "Tests of a host's labels.",
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"key":      requiredText("The label's key."),
					"operator": requiredText("`in`, `notin`, `exists`, `!` (or `DoesNotExist`), `=`, `==`, `!=`, `gt` or `lt`."),
					"values":   optionalTexts("What the operator compares the label with."),
				}},
			},
		},
	}
}

func (m *clusterManifestsModel) render(diags *diag.Diagnostics, bootstrapIP netip.Addr) {
	config, at := m.InstallConfig, installConfigPath.field
	in := cluster.ManifestsInput{
		Cluster:            config.decode(),
		Masters:            eachEntry(at("masters"), config.Masters, config.decodeHost),
		Workers:            eachEntry(at("workers"), config.Workers, config.decodeHost),
		Arbiters:           eachEntry(at("arbiters"), config.Arbiters, config.decodeHost),
		MastersPath:        string(at("masters")),
		ArbitersPath:       string(at("arbiters")),
		MasterReplicas:     at("master_replicas").number(config.MasterReplicas),
		ArbiterReplicas:    at("arbiter_replicas").number(config.ArbiterReplicas),
		WorkerReplicas:     at("worker_replicas").number(config.WorkerReplicas),
		Fencing:            config.Fencing.ValueBool(),
		Version:            argumentPath("openshift_version").text(m.OpenShiftVersion),
		Addresses:          hostSettings("addresses", m.Addresses, argumentPath.list),
		InfrastructureName: argumentPath("infrastructure_name").text(m.InfrastructureName),
		CustomDeploy:       argumentPath("custom_deploy").text(m.CustomDeploy),
		BootstrapIPs:       []cluster.Text{at("bootstrap_provisioning_ip").text(config.BootstrapProvisioningIP)},
		HostLabels:         hostSettings("host_labels", m.HostLabels, decodeLabels),
	}
	if !m.WorkerReplicas.IsNull() {
		in.WorkerReplicas = argumentPath("worker_replicas").number(m.WorkerReplicas)
	}
	if bootstrapIP.IsValid() {
		in.BootstrapIPs = append(in.BootstrapIPs, cluster.Text{Value: bootstrapIP.String()})
	}
	if m.Image != nil {
		in.Image = &cluster.ImageInput{URL: argumentPath("image.url").text(m.Image.URL), Checksum: argumentPath("image.checksum").text(m.Image.Checksum)}
	}
	if m.HostSelector != nil {
		in.HostSelector = m.HostSelector.decode("host_selector")
	}

	rendered, err := cluster.RenderManifests(in)
	reportProblems(diags, rendered.Warnings, err)
	m.Manifests, m.Secrets = rendered.Public, rendered.Secrets
}

func (m hostSelectorModel) decode(at argumentPath) *cluster.SelectorInput {
	selector := &cluster.SelectorInput{Path: string(at), Labels: decodeLabels(at.field("match_labels"), m.MatchLabels)}
	for i, expression := range m.MatchExpressions {
		at := at.field("match_expressions").item(i).field
		selector.Expressions = append(selector.Expressions, cluster.ExpressionInput{
			Key: at("key").text(expression.Key), Operator: at("operator").text(expression.Operator), Values: at("values").list(expression.Values),
		})
	}
	return selector
}

func decodeLabels(at argumentPath, labels map[string]types.String) []cluster.LabelInput {
	return eachEntry(at, labels, func(at argumentPath, key string, value types.String) cluster.LabelInput {
		return cluster.LabelInput{Key: at.literal(key), Value: at.text(value)}
	})
}

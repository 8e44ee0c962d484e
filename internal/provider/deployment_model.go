package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/net/http/httpguts"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/deployment"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

type deploymentModel struct {
	ID           types.String `tfsdk:"id"`
	NodeUUID     types.String `tfsdk:"node_uuid"`
	Name         types.String `tfsdk:"name"`
	InstanceInfo types.Map    `tfsdk:"instance_info"`
	DeploySteps  types.String `tfsdk:"deploy_steps"`

	UserData            types.String  `tfsdk:"user_data"`
	UserDataWO          types.String  `tfsdk:"user_data_wo"`
	UserDataWOVersion   types.String  `tfsdk:"user_data_wo_version"`
	UserDataURL         types.String  `tfsdk:"user_data_url"`
	UserDataURLCACert   types.String  `tfsdk:"user_data_url_ca_cert"`
	UserDataURLHeaders  types.Map     `tfsdk:"user_data_url_headers"`
	UserDataURLInsecure types.Bool    `tfsdk:"user_data_url_insecure"`
	Metadata            types.Dynamic `tfsdk:"metadata"`
	NetworkData         types.Dynamic `tfsdk:"network_data"`
	VendorData          types.Dynamic `tfsdk:"vendor_data"`
	VIFs                types.List    `tfsdk:"vifs"`

	Protected types.Bool     `tfsdk:"protected"`
	Retries   types.Int64    `tfsdk:"retries"`
	OnChange  types.String   `tfsdk:"on_change"`
	OnDestroy types.String   `tfsdk:"on_destroy"`
	Ready     types.Object   `tfsdk:"ready"`
	Rollout   types.Object   `tfsdk:"rollout"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`

	DiskAction     types.String `tfsdk:"disk_action"`
	Downtime       types.String `tfsdk:"downtime"`
	Takeover       types.String `tfsdk:"takeover"`
	NodeName       types.String `tfsdk:"node_name"`
	Claim          types.String `tfsdk:"claim"`
	DeployedAt     types.String `tfsdk:"deployed_at"`
	ProvisionState types.String `tfsdk:"provision_state"`
	LastError      types.String `tfsdk:"last_error"`
}

// deployment decodes the model, and reports each bad value on its attribute.
// Unknown values count as unset. Data from user_data_url is not fetched yet.
func (m *deploymentModel) deployment(ctx context.Context, diags *diag.Diagnostics, writeOnly types.String) deployment.Spec {
	content := plan.Content{
		InstanceInfo: m.instanceInfo(diags),
		Steps:        argument(diags, path.Root("deploy_steps"), m.DeploySteps, hardware.ParseDeploySteps),
		UserData:     cmp.Or(m.UserData.ValueString(), writeOnly.ValueString()),
		UserDataURL:  m.userDataSource(diags).URL,
	}
	if content.UserDataURL != "" || m.UserDataURL.IsUnknown() {
		content.UserData = "" // The URL wins.
	}
	if writeOnly.ValueString() != "" {
		content.UserDataVersion = text(m.UserDataWOVersion)
	}
	invalid(diags, path.Root("user_data"), userdata.Check(m.UserData.ValueString()))
	invalid(diags, path.Root("user_data_wo"), userdata.Check(writeOnly.ValueString()))
	if m.UserData.ValueString() != "" && writeOnly.ValueString() != "" {
		invalid(diags, path.Root("user_data_wo"), errors.New("set either user_data or user_data_wo, not both"))
	}
	var err error
	content.Metadata, err = jsonObject(m.Metadata)
	invalid(diags, path.Root("metadata"), cmp.Or(err, plan.CheckMetadata(content.Metadata)))
	content.NetworkData, err = jsonObject(m.NetworkData)
	invalid(diags, path.Root("network_data"), err)

	content.VendorData, err = jsonObject(m.VendorData)
	invalid(diags, path.Root("vendor_data"), err)
	vifs := members(diags, path.Root("vifs"), m.VIFs.Elements(), parseRecordUUID)
	if !diags.HasError() && len(slices.Compact(slices.Sorted(slices.Values(vifs)))) < len(vifs) {
		invalid(diags, path.Root("vifs"), errors.New("a port is listed twice"))
	}
	return deployment.Spec{
		Content: content, VIFs: vifs, Retries: int(m.Retries.ValueInt64()), Protected: convert.KnownBool(m.Protected),
		Party: provision.Party{Rollout: m.rolloutSettings(ctx, diags)},
	}
}

// settings decodes what a plan decides from. Validation has reported any bad value.
func (m *deploymentModel) settings(ctx context.Context, writeOnly types.String) plan.Settings {
	spec := m.deployment(ctx, lenient(), writeOnly)
	return plan.Settings{
		Rollout: spec.Rollout, Content: spec.Content, Node: m.nodeID(lenient()), Name: text(m.Name), VIFs: spec.VIFs,
		WriteOnly: writeOnly.IsUnknown() || writeOnly.ValueString() != "", Version: text(m.UserDataWOVersion),
		OnChange: argument(lenient(), path.Root("on_change"), m.OnChange, parseOnChange),
		Forgets:  keyword(m.OnDestroy, parseDeploymentOnDestroy) == forget, Protected: m.Protected.ValueBool(),
		Unknown: unknownAmong(ctx, map[string]attr.Value{
			"instance_info": m.InstanceInfo, "deploy_steps": m.DeploySteps, "metadata": m.Metadata, "network_data": m.NetworkData,
			"user_data": m.UserData, "user_data_url": m.UserDataURL, "user_data_wo": writeOnly, "user_data_wo_version": m.UserDataWOVersion,
			"on_change": m.OnChange, "on_destroy": m.OnDestroy, "ready": m.Ready, "rollout": m.Rollout, "vendor_data": m.VendorData, "vifs": m.VIFs,
		}),
	}
}

func (m *deploymentModel) wanted(ctx context.Context, writeOnly types.String) planner.Wanted {
	wanted := planner.Wanted{Settings: m.settings(ctx, writeOnly)}
	if fullyKnown(ctx, m.UserDataURLCACert, m.UserDataURLHeaders, m.UserDataURLInsecure) {
		wanted.Source = m.userDataSource(lenient())
	}
	return wanted
}

// deployed decodes a deployment in state.
func (m *deploymentModel) deployed(ctx context.Context, notes plan.Notes) plan.Deployed {
	notes.State = cmp.Or(notes.State, ironic.State(text(m.ProvisionState)))
	return plan.Deployed{
		Settings: m.settings(ctx, types.StringNull()), Notes: notes,
		UUID: text(m.ID), NodeName: text(m.NodeName), Claim: text(m.Claim), DeployedAt: text(m.DeployedAt),
	}
}

// warnOfCredentials is for URLs that Ironic and plans both show as they are.
func (m *deploymentModel) warnOfCredentials(diags *diag.Diagnostics) {
	for key, value := range convert.Entries(m.InstanceInfo) {
		if web.HasCredentials(usertext.Trim(value)) {
			diags.AddAttributeWarning(path.Root("instance_info"), "Credentials in instance_info."+key,
				"The URL holds a password, a token or a signature. Plans show it, and so does Ironic to everyone who may read the node. "+
					"To keep it secret, give it to an ironic_image_cache as source_url.")
		}
	}
}

// warnOfNetworkData is for data that cloud-init would pass over in silence.
func (m *deploymentModel) warnOfNetworkData(diags *diag.Diagnostics) {
	data, _ := jsonObject(m.NetworkData) // Decoding reports a bad one.
	members, _ := data.(map[string]any)
	if format := hardware.ForeignNetworkFormat(members); format != "" {
		diags.AddAttributeWarning(path.Root("network_data"), "network_data looks like "+format,
			"The config drive's network_data.json is in OpenStack's format, with links, networks and services, and the host will ignore anything else. "+
				"The function provider::ironic::network_data makes that format.")
	}
}

func (m *deploymentModel) instanceInfo(diags *diag.Diagnostics) ironic.Document {
	return document(diags, path.Root("instance_info"), m.InstanceInfo, deployment.ParseInstanceValue)
}

func (m *deploymentModel) nodeID(diags *diag.Diagnostics) string {
	if !m.NodeUUID.IsUnknown() && text(m.NodeUUID) == "" {
		invalid(diags, path.Root("node_uuid"), errors.New("it is empty; give the node's UUID or name"))
	}
	return argument(diags, path.Root("node_uuid"), m.NodeUUID, ironic.ParseID)
}

func (m *deploymentModel) userDataSource(diags *diag.Diagnostics) userdata.Source {
	headers := convert.Entries(m.UserDataURLHeaders)
	for name, value := range headers {
		if headers[name] = usertext.Trim(value); !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(headers[name]) {
			invalid(diags, path.Root("user_data_url_headers").AtMapKey(name), errors.New("the name or the value holds a character that HTTP forbids, such as a line break"))
		}
	}
	return userdata.Source{
		URL:      argument(diags, path.Root("user_data_url"), m.UserDataURL, userdata.ParseURL),
		CACert:   argument(diags, path.Root("user_data_url_ca_cert"), m.UserDataURLCACert, userdata.ParseCA),
		Insecure: m.UserDataURLInsecure.ValueBool(),
		Headers:  headers,
	}
}

// fetched is deployment, with the data from user_data_url in place.
func (m *deploymentModel) fetched(ctx context.Context, diags *diag.Diagnostics, writeOnly types.String) deployment.Spec {
	spec := m.deployment(ctx, diags, writeOnly)
	if spec.UserDataURL != "" && !diags.HasError() {
		var err error
		if spec.UserData, err = m.userDataSource(diags).Fetch(ctx); err != nil {
			diags.AddAttributeError(path.Root("user_data_url"), "Unable to fetch user data", convert.Sentence(err))
		} else {
			tell(diags, plan.Settings{Content: spec.Content}.DriveWarnings())
		}
	}
	return spec
}

func (m *deploymentModel) label() string { return cmp.Or(text(m.NodeName), text(m.ID)) }

// complete fills in what the plan left unknown, and returns what later plans need to know of the host.
func (m *deploymentModel) complete(diags *diag.Diagnostics, node *ironic.Node, claim string) plan.Observation {
	seen, err := plan.Observe(node, claim)
	report(diags, "Unable to read deployment", node.Label(), err)
	fill(&m.Takeover, types.StringNull())
	fill(&m.Downtime, types.StringNull())
	fill(&m.ID, types.StringValue(node.UUID))
	fill(&m.NodeName, types.StringValue(node.Name))
	fill(&m.Claim, convert.TextOrNull(claim))
	fill(&m.DeployedAt, types.StringValue(cmp.Or(seen.FinishedAt, node.StateChangedAt)))
	fill(&m.ProvisionState, types.StringValue(string(node.State)))
	fill(&m.LastError, types.StringValue(node.LastError))
	return seen
}

// refresh leaves the content alone: a difference in Ironic must never reimage.
func (m *deploymentModel) refresh(node *ironic.Node) {
	m.NodeName = types.StringValue(node.Name)
	m.ProvisionState = types.StringValue(string(node.State))
	m.LastError = types.StringValue(node.LastError)
	m.Protected = refreshBool(m.Protected, &node.Protected)
}

// refreshVIFs drops those that the node lacks, so that the next update attaches them again.
func (m *deploymentModel) refreshVIFs(attached []string) {
	if !m.VIFs.IsNull() {
		m.VIFs = types.ListValueMust(types.StringType, slices.DeleteFunc(m.VIFs.Elements(), func(element attr.Value) bool {
			id, _ := element.(types.String)
			return text(id) != "" && !slices.Contains(attached, keyword(id, parseRecordUUID))
		}))
	}
}

// describe fills a blank model from a deployed node, for an import.
func (m *deploymentModel) describe(diags *diag.Diagnostics, node *ironic.Node) {
	claim, err := plan.ClaimOn(node)
	report(diags, "Unable to read deployment", node.Label(), err)
	m.DeployedAt = types.StringUnknown()
	m.complete(diags, node, claim)
	m.NodeUUID, m.Claim = types.StringValue(node.UUID), convert.TextOrNull(claim)
	m.InstanceInfo = stringMap(deployment.ConfigurableInfo(node))
	if node.Protected {
		m.Protected = types.BoolValue(true)
	}
	m.refresh(node)
}

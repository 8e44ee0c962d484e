package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/net/http/httpguts"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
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

	Protected types.Bool     `tfsdk:"protected"`
	Retries   types.Int64    `tfsdk:"retries"`
	OnChange  types.String   `tfsdk:"on_change"`
	OnDestroy types.String   `tfsdk:"on_destroy"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`

	NodeName       types.String `tfsdk:"node_name"`
	Claim          types.String `tfsdk:"claim"`
	DeployedAt     types.String `tfsdk:"deployed_at"`
	ProvisionState types.String `tfsdk:"provision_state"`
	LastError      types.String `tfsdk:"last_error"`
}

// deploymentNotes is a deployment's private state.
type deploymentNotes struct {
	// Imported is set from an import until the first update.
	Imported bool `json:"imported,omitempty"`
	// WriteOnlyUserData is a fingerprint of user_data_wo, if that is in use.
	WriteOnlyUserData string `json:"write_only_user_data,omitempty"`
	UnfinishedRebuild bool   `json:"unfinished_rebuild,omitempty"`
	// Taken is set if the host now runs a system with another claim.
	Taken bool `json:"taken,omitempty"`
}

// deployment decodes the model, and reports each bad value on its attribute.
// Unknown values count as unset. Data from user_data_url is not fetched yet.
func (m *deploymentModel) deployment(diags *diag.Diagnostics, writeOnly types.String) provision.Deployment {
	content := provision.Content{
		InstanceInfo: m.instanceInfo(diags),
		Steps:        argument(diags, path.Root("deploy_steps"), m.DeploySteps, hardware.ParseDeploySteps),
		UserData:     cmp.Or(m.UserData.ValueString(), writeOnly.ValueString()),
		UserDataURL:  m.userDataSource(diags).URL,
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
	invalid(diags, path.Root("metadata"), err)
	content.NetworkData, err = jsonObject(m.NetworkData)
	invalid(diags, path.Root("network_data"), err)

	return provision.Deployment{Content: content, Retries: int(m.Retries.ValueInt64()), Protected: knownBool(m.Protected)}
}

func (m *deploymentModel) instanceInfo(diags *diag.Diagnostics) ironic.Document {
	return document(diags, path.Root("instance_info"), m.InstanceInfo, provision.ParseInstanceValue)
}

func (m *deploymentModel) nodeID(diags *diag.Diagnostics) string {
	if !m.NodeUUID.IsUnknown() && text(m.NodeUUID) == "" {
		invalid(diags, path.Root("node_uuid"), errors.New("it is empty; give the node's UUID or name"))
	}
	return argument(diags, path.Root("node_uuid"), m.NodeUUID, ironic.ParseID)
}

func (m *deploymentModel) userDataSource(diags *diag.Diagnostics) userdata.Source {
	headers := entries(m.UserDataURLHeaders)
	for name, value := range headers {
		if headers[name] = strings.TrimSpace(value); !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(headers[name]) {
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
func (m *deploymentModel) fetched(ctx context.Context, diags *diag.Diagnostics, writeOnly types.String) provision.Deployment {
	deployment := m.deployment(diags, writeOnly)
	if deployment.UserDataURL != "" && !diags.HasError() {
		var err error
		if deployment.UserData, err = m.userDataSource(diags).Fetch(ctx); err != nil {
			diags.AddAttributeError(path.Root("user_data_url"), "Unable to fetch user data", sentence(err))
		}
	}
	return deployment
}

// fingerprint stands for user data in private state; "" stands for none.
func (m *deploymentModel) fingerprint(userData types.String) string {
	if userData.ValueString() == "" {
		return ""
	}
	return provision.Fingerprint(m.ID.ValueString(), userdata.Identity(userData.ValueString()))
}

func (m *deploymentModel) label() string { return cmp.Or(text(m.NodeName), text(m.ID)) }

// complete fills in what the plan left unknown.
func (m *deploymentModel) complete(node *ironic.Node, claim string) {
	fill(&m.ID, types.StringValue(node.UUID))
	fill(&m.NodeName, types.StringValue(node.Name))
	fill(&m.Claim, textOrNull(claim))
	fill(&m.DeployedAt, types.StringValue(node.StateChangedAt))
	fill(&m.ProvisionState, types.StringValue(string(node.State)))
	fill(&m.LastError, types.StringValue(node.LastError))
}

// refresh leaves the content alone: a difference in Ironic must never reimage.
func (m *deploymentModel) refresh(node *ironic.Node) {
	m.NodeName = types.StringValue(node.Name)
	m.ProvisionState = types.StringValue(string(node.State))
	m.LastError = types.StringValue(node.LastError)
	m.Protected = refreshBool(m.Protected, &node.Protected)
}

// describe fills a blank model from a deployed node, for an import.
func (m *deploymentModel) describe(node *ironic.Node, claim string) {
	m.NodeUUID, m.Claim = types.StringValue(node.UUID), textOrNull(claim)
	m.InstanceInfo = stringMap(provision.ConfigurableInfo(node))
	if node.Protected {
		m.Protected = types.BoolValue(true)
	}
	m.refresh(node)
}

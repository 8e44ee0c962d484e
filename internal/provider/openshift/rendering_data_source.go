package openshift

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

// renderingDataSource is a data source with model M that computes files from its arguments alone.
type renderingDataSource[M any] struct {
	name   string
	schema schema.Schema
	// render completes a model that holds the arguments. It also gets the provider's bootstrap IP, which may be unset.
	render func(*M, *diag.Diagnostics, netip.Addr)
	// independent names optional arguments that may be unknown at plan time without putting off the checks of the
	// others.
	independent []string
	bootstrapIP netip.Addr
}

func (d *renderingDataSource[M]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.name
}

func (d *renderingDataSource[M]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.schema
}

func (d *renderingDataSource[M]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	if data, configured := req.ProviderData.(ProviderData); configured {
		d.bootstrapIP = data.BootstrapIP()
	}
}

// ValidateConfig renders once at plan time, so that errors and warnings show even if Terraform puts the read off
// until the apply.
func (d *renderingDataSource[M]) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	config := req.Config
	known, err := tftypes.Transform(config.Raw, func(at *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if name, _ := at.LastStep().(tftypes.AttributeName); len(at.Steps()) == 1 && slices.Contains(d.independent, string(name)) && !value.IsFullyKnown() {
			return tftypes.NewValue(value.Type(), nil), nil
		}
		return value, nil
	})
	if err != nil || !known.IsFullyKnown() {
		return
	}
	config.Raw = known
	var model M
	if resp.Diagnostics.Append(config.Get(ctx, &model)...); !resp.Diagnostics.HasError() {
		d.render(&model, &resp.Diagnostics, d.bootstrapIP)
	}
}

func (d *renderingDataSource[M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model M
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	var diags diag.Diagnostics
	d.render(&model, &diags, d.bootstrapIP)
	// Terraform validates before each read, so the warnings have been given.
	if resp.Diagnostics.Append(diags.Errors()...); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
	}
}

// reportProblems adds the warnings of package cluster, and its error on the arguments that it names.
func reportProblems(diags *diag.Diagnostics, warnings cluster.Warnings, err error) {
	for _, warning := range warnings {
		diags.AddWarning(warning.Summary, warning.Detail)
	}
	var problems cluster.Problems
	if err != nil && !errors.As(err, &problems) {
		diags.AddError("Unable to render", convert.Sentence(err))
	}
	for _, problem := range problems {
		argument := problem.Path[:strings.IndexAny(problem.Path+".", ".[")]
		diags.AddAttributeError(path.Root(argument), "Invalid "+problem.Path, convert.Sentence(problem.Err))
	}
}

func computedText(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func computedTextMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

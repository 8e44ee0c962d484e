package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// ironicDataSource is a data source with model M that reads from Ironic.
type ironicDataSource[M any] struct {
	name   string
	schema schema.Schema
	// read completes a model that holds the arguments.
	read     func(*M, context.Context, *diag.Diagnostics, *ironic.Client)
	services *services
}

func (d *ironicDataSource[M]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.name
}

func (d *ironicDataSource[M]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.schema
}

func (d *ironicDataSource[M]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.services, _ = req.ProviderData.(*services)
}

func (d *ironicDataSource[M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model M
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() || !d.services.requireKnown(&resp.Diagnostics) {
		return
	}
	readCtx, client, cancel := d.services.forRefresh(ctx)
	defer cancel()
	if d.read(&model, readCtx, &resp.Diagnostics, client); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
	}
}

// Shorthands for the attributes of data sources.

func dataNodeArgument() schema.StringAttribute {
	return schema.StringAttribute{
		Required: true, MarkdownDescription: "UUID or name of the node.",
		Validators: []validator.String{parses("node UUID or name", ironic.ParseID)},
	}
}

// dataNodeID decodes a dataNodeArgument.
func dataNodeID(diags *diag.Diagnostics, uuid types.String) string {
	if text(uuid) == "" {
		invalid(diags, path.Root("uuid"), errors.New("it is empty; give a node's UUID or name"))
	}
	return argument(diags, path.Root("uuid"), uuid, ironic.ParseID)
}

func dataString(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func dataNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

func dataBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func dataStringSet(description string) schema.SetAttribute {
	return schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func dataObject(description string, attributes map[string]schema.Attribute) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Computed: true, MarkdownDescription: description, Attributes: attributes}
}

func dataObjects(description string, attributes map[string]schema.Attribute) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Computed: true, MarkdownDescription: description, NestedObject: schema.NestedAttributeObject{Attributes: attributes}}
}

package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// recordModel is the model of a plain Ironic record, such as a port. Only
// validate reports bad arguments: the other methods run after it has passed.
type recordModel[M any] interface {
	*M
	recordMethods[M]
}

var (
	_ recordMethods[portModel]       = (*portModel)(nil)
	_ recordMethods[portGroupModel]  = (*portGroupModel)(nil)
	_ recordMethods[allocationModel] = (*allocationModel)(nil)
)

type recordMethods[M any] interface {
	schema(ctx context.Context, typeName string) schema.Schema
	common() *recordFields
	label() string
	validate(diags *diag.Diagnostics)

	// create and importFrom set the ID.
	create(ctx context.Context, run *provision.Run) error
	importFrom(ctx context.Context, client *ironic.Client, id string) error
	read(ctx context.Context, client *ironic.Client, planner *planner.Planner) error
	// update may remove what prior set only if a configuration set it.
	update(ctx context.Context, run *provision.Run, prior *M, configured bool) error
	remove(ctx context.Context, run *provision.Run) error
}

// recordFields are the attributes that every record has.
type recordFields struct {
	ID       types.String   `tfsdk:"id"`
	Timeouts timeouts.Value `tfsdk:"timeouts"`
	// createdAt is kept in the notes, by the kinds that need it.
	createdAt string
}

func (f *recordFields) common() *recordFields { return f }

// recordNotes is a record's private state.
type recordNotes struct {
	// Applied is false after an import or an upgrade, when state holds values
	// that no configuration set, and that an update must therefore not remove.
	Applied bool `json:"applied,omitempty"`
	// CreatedAt is Ironic's created_at, which tells a record that a restored database lacks from one that was deleted.
	CreatedAt string `json:"created_at,omitempty"`
}

// recordResource is the resource of any recordModel.
type recordResource[M any, P recordModel[M]] struct {
	configured
	identifiedByUUID
	migrating
	// noun names the record in messages.
	noun string
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithValidateConfig
	migratable
} = (*recordResource[portModel, *portModel])(nil)

func newRecordResource[M any, P recordModel[M]](typeName, noun string) func() resource.Resource {
	return func() resource.Resource { return &recordResource[M, P]{migrating: migrating{typeName}, noun: noun} }
}

func (r *recordResource[M, P]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = P(new(M)).schema(ctx, r.typeName)
}

func (r *recordResource[M, P]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := P(new(M))
	if resp.Diagnostics.Append(req.Config.Get(ctx, config)...); !resp.Diagnostics.HasError() {
		config.validate(&resp.Diagnostics)
	}
}

func (r *recordResource[M, P]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags, planned := &resp.Diagnostics, P(new(M))
	diags.Append(req.Plan.Get(ctx, planned)...)
	planned.validate(diags)
	ctx, cancel := withTimeout(ctx, diags, planned.common().Timeouts.Create)
	defer cancel()
	if diags.HasError() {
		return
	}

	err := planned.create(ctx, r.run)
	if report(diags, "Unable to create "+r.noun, planned.label(), err); err != nil {
		return
	}
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true, CreatedAt: planned.common().createdAt})
	setIdentity(ctx, diags, resp.Identity, planned.common().ID)
	diags.Append(resp.State.Set(ctx, planned)...)
}

func (r *recordResource[M, P]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags, state := &resp.Diagnostics, P(new(M))
	diags.Append(req.State.Get(ctx, state)...)
	if setIdentity(ctx, diags, resp.Identity, state.common().ID); diags.HasError() || r.unknown {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	notes := loadNotes[recordNotes](ctx, diags, req.Private)
	state.common().createdAt = notes.CreatedAt
	err := state.read(ctx, client, r.planner)
	if notes.CreatedAt != state.common().createdAt {
		notes.CreatedAt = state.common().createdAt
		saveNotes(ctx, diags, resp.Private, notes)
	}
	if ironic.KindOf(err) == ironic.NotFound {
		resp.State.RemoveResource(ctx)
		return
	}
	if reportRefresh(diags, "Unable to read "+r.noun, state.label(), err); err == nil {
		diags.Append(resp.State.Set(ctx, state)...)
	}
}

func (r *recordResource[M, P]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags, prior, planned := &resp.Diagnostics, P(new(M)), P(new(M))
	diags.Append(req.State.Get(ctx, prior)...)
	diags.Append(req.Plan.Get(ctx, planned)...)
	setIdentity(ctx, diags, resp.Identity, prior.common().ID)
	planned.validate(diags)
	notes := loadNotes[recordNotes](ctx, diags, req.Private)
	ctx, cancel := withTimeout(ctx, diags, planned.common().Timeouts.Update)
	defer cancel()
	if diags.HasError() {
		return
	}

	err := planned.update(ctx, r.run, prior, notes.Applied)
	if report(diags, "Unable to update "+r.noun, prior.label(), err); err != nil {
		return
	}
	saveNotes(ctx, diags, resp.Private, recordNotes{Applied: true, CreatedAt: notes.CreatedAt})
	diags.Append(resp.State.Set(ctx, planned)...)
}

func (r *recordResource[M, P]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags, state := &resp.Diagnostics, P(new(M))
	diags.Append(req.State.Get(ctx, state)...)
	ctx, cancel := withTimeout(ctx, diags, state.common().Timeouts.Delete)
	defer cancel()
	if !diags.HasError() {
		report(diags, "Unable to delete "+r.noun, state.label(), state.remove(ctx, r.run))
	}
}

func (r *recordResource[M, P]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id := importID(ctx, diags, req)
	if diags.HasError() || !r.requireKnown(diags) {
		return
	}
	ctx, client, cancel := r.forRefresh(ctx)
	defer cancel()

	state := blankModel[M](ctx, diags, &resp.State, id)
	err := P(&state).importFrom(ctx, client, id)
	if report(diags, "Unable to import "+r.noun, id, err); err != nil {
		return
	}
	setIdentity(ctx, diags, resp.Identity, P(&state).common().ID)
	diags.Append(resp.State.Set(ctx, state)...)
}

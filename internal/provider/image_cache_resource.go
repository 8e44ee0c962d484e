package provider

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

const (
	defaultCacheFillTimeout = time.Hour
	cacheLookTimeout        = 55 * time.Second
	cacheReleaseTimeout     = 2 * time.Minute
)

type imageCacheResource struct{ configured }

var (
	_ resource.ResourceWithConfigure      = (*imageCacheResource)(nil)
	_ resource.ResourceWithValidateConfig = (*imageCacheResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*imageCacheResource)(nil)
)

func newImageCacheResource() resource.Resource { return &imageCacheResource{} }

func (r *imageCacheResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "ironic_image_cache"
}

func (r *imageCacheResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var cache imageCacheModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &cache)...); resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(r.fill(ctx, &cache, nil, cache.Timeouts.Create)...); resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &cache)...)
}

func (r *imageCacheResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var cache imageCacheModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &cache)...); resp.Diagnostics.HasError() {
		return
	}
	if r.unknown && cache.fill() == imagecache.ByServer {
		// The provider's configuration is not known yet, and that may include the token.
		return
	}
	lookCtx, cancel := context.WithTimeout(ctx, cacheLookTimeout)
	defer cancel()

	notes := loadNotes[imageCacheNotes](ctx, &resp.Diagnostics, req.Private)
	use := cache.storedUse(notes)
	contents, err := r.caches.Look(lookCtx, use)
	switch {
	case err == nil:
		cache.setContents(contents)
		r.planner.SawImage(use.Image.URL, contents)
	case errors.Is(err, imagecache.ErrNotCached):
		tflog.Info(ctx, "The cache needs a refill", map[string]any{"reason": err.Error()})
		cache.setEmpty()
		if use.Filler != imagecache.ByDownloader {
			notes.Checksum = use.Checksum
			saveNotes(ctx, &resp.Diagnostics, resp.Private, notes)
		}
	case !imagecache.IsUnreachable(err):
		// A cache that cannot be asked must not stop the plan for the hosts.
		resp.Diagnostics.AddWarning("Unable to check image cache", convert.Sentence(err)+"\n\nThe cache keeps its last known values.")
	case !r.caches.Outside || cache.fill() != imagecache.ByDownloader:
		resp.Diagnostics.AddWarning("Unable to reach image cache", err.Error()+
			"\n\nThis is expected once the bootstrap host is gone. The cache keeps its last known values, and no host changes.")
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &cache)...)
}

func (r *imageCacheResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var cache, prior imageCacheModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &cache)...)
	if resp.Diagnostics.Append(req.State.Get(ctx, &prior)...); resp.Diagnostics.HasError() {
		return
	}
	notes := loadNotes[imageCacheNotes](ctx, &resp.Diagnostics, req.Private)
	if before := prior.storedUse(notes); cache.Checksum.IsUnknown() || cache.use().NeedsNewUser(before) {
		if resp.Diagnostics.Append(r.fill(ctx, &cache, &before, cache.Timeouts.Update)...); resp.Diagnostics.HasError() {
			return
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &cache)...)

	ctx, cancel := context.WithTimeout(ctx, cacheReleaseTimeout)
	defer cancel()
	kept, err := r.caches.Retire(ctx, cache.use(), prior.use(), notes.Kept, r.planner.HostImageURLs)
	if err != nil {
		resp.Diagnostics.AddWarning("Old image left in the cache", convert.Sentence(err))
	}
	saveNotes(ctx, &resp.Diagnostics, resp.Private, imageCacheNotes{Kept: kept})
}

func (r *imageCacheResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var cache imageCacheModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &cache)...); resp.Diagnostics.HasError() {
		return
	}
	releaseCtx, cancel := context.WithTimeout(ctx, cacheReleaseTimeout)
	defer cancel()
	notes := loadNotes[imageCacheNotes](ctx, &resp.Diagnostics, req.Private)
	switch left, err := r.caches.Release(releaseCtx, cache.use(), notes.Kept, r.planner.HostImageURLs); {
	case len(left) > 0:
		resp.Diagnostics.AddWarning("Image left in the cache", strings.Join(left, "\n")+
			"\n\nA resource with the same source uses it again. Once nothing uses it, \"cache prune\" removes it.")
	case err == nil:
	case imagecache.IsUnreachable(err) && ctx.Err() == nil:
		resp.Diagnostics.AddWarning("Unable to reach image cache", err.Error()+
			"\n\nThis is expected once the bootstrap host is gone. The image was only removed from state.")
	default:
		resp.Diagnostics.AddError("Unable to remove image", convert.Sentence(err))
	}
}

// fill gets no prior use at create.
func (r *imageCacheResource) fill(
	ctx context.Context, cache *imageCacheModel, prior *imagecache.Use, timeout func(context.Context, time.Duration) (time.Duration, diag.Diagnostics),
) diag.Diagnostics {
	limit, diags := timeout(ctx, defaultCacheFillTimeout)
	if diags.HasError() {
		return diags
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	fill(&cache.ID, types.StringValue(uuid.NewString()))
	use := cache.use()
	if prior != nil {
		use = use.HeldTo(*prior)
	}
	contents, err := r.caches.Fill(ctx, use, prior == nil || use.MovedFrom(*prior))
	if err != nil {
		diags.AddError("Unable to cache image", convert.Sentence(err))
		return diags
	}
	cache.setContents(contents)
	r.planner.SawImage(use.Image.URL, contents)
	return diags
}

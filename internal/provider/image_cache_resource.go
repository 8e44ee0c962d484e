package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

const (
	defaultCacheFill        = "external"
	defaultCacheFillTimeout = time.Hour
)

// cacheFill is one way for an image to get into the cache.
type cacheFill struct {
	defaultAlgorithm bootimage.Algorithm
	// run returns once the cache holds the image.
	run func(context.Context, *services, *imageCacheModel) (imagecache.Contents, error)
}

var cacheFills = map[string]cacheFill{
	// OpenShift's downloader writes only an .md5sum.
	defaultCacheFill: {defaultAlgorithm: bootimage.MD5, run: awaitExternalFill},
}

func parseCacheFill(name string) (cacheFill, error) {
	fill, known := cacheFills[cmp.Or(strings.ToLower(strings.TrimSpace(name)), defaultCacheFill)]
	if !known {
		return cacheFill{}, fmt.Errorf("unknown fill %q: use %s", name, strings.Join(slices.Sorted(maps.Keys(cacheFills)), " or "))
	}
	return fill, nil
}

func awaitExternalFill(ctx context.Context, provider *services, cache *imageCacheModel) (imagecache.Contents, error) {
	image := cache.image()
	if !provider.waitForImages {
		if _, err := image.Look(ctx, provider.web); isUnreachable(err) {
			// This machine is outside the provisioning network, and can know no more.
			return imagecache.Contents{Size: -1}, nil
		}
	}
	tflog.Info(ctx, "Waiting for the cache to serve the image", map[string]any{"url": image.URL})
	contents, err := image.Await(ctx, provider.web)
	if err != nil {
		return contents, fmt.Errorf("%w\n\nCheck that the bootstrap host's downloader fetches this image, and that layout and "+
			"checksum_algorithm match the files that it writes. If it is only slow, raise the resource's timeouts", err)
	}
	if want := cache.wantedSHA256(); want != "" {
		if err := image.VerifySHA256(ctx, provider.web, want); err != nil {
			return contents, fmt.Errorf("checking uncompressed_sha256: %w", err)
		}
	}
	return contents, nil
}

func isUnreachable(err error) bool {
	var notServed *imagecache.NotServedError
	return errors.As(err, &notServed) && notServed.Unreachable
}

type imageCacheResource struct{ configured }

var (
	_ resource.ResourceWithConfigure  = (*imageCacheResource)(nil)
	_ resource.ResourceWithModifyPlan = (*imageCacheResource)(nil)
)

func newImageCacheResource() resource.Resource { return &imageCacheResource{} }

func (r *imageCacheResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "ironic_image_cache"
}

// ModifyPlan runs again during apply, once every value is known, so Create and Update always get known URLs.
func (r *imageCacheResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var (
		cache imageCacheModel
		prior *imageCacheModel
	)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &cache)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("checksum_algorithm"), &cache.ChecksumAlgorithm)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(cache.plan(r.services, prior)...); resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, &cache)...)
}

func (r *imageCacheResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var cache imageCacheModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &cache)...); resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(r.fill(ctx, &cache, cache.Timeouts.Create)...); resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &cache)...)
}

func (r *imageCacheResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var cache imageCacheModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &cache)...); resp.Diagnostics.HasError() {
		return
	}

	contents, err := cache.image().Look(ctx, r.web)
	switch {
	case isUnreachable(err) && !r.waitForImages:
	case isUnreachable(err):
		resp.Diagnostics.AddWarning("Unable to reach image cache", err.Error()+
			"\n\nThis is expected once the bootstrap host is gone. The cache keeps its last known values, and no host changes.")
	case err != nil:
		tflog.Info(ctx, "The cache needs a refill", map[string]any{"reason": err.Error()})
		cache.setEmpty()
	case cache.wantedSHA256() != "" && contents.Checksum != cache.Checksum.ValueString():
		// This is not the image that was verified, and only an apply may take the time to read it.
		cache.setEmpty()
	default:
		cache.setContents(contents)
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &cache)...)
}

func (r *imageCacheResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var cache imageCacheModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &cache)...); resp.Diagnostics.HasError() {
		return
	}
	if cache.Checksum.IsUnknown() {
		if resp.Diagnostics.Append(r.fill(ctx, &cache, cache.Timeouts.Update)...); resp.Diagnostics.HasError() {
			return
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &cache)...)
}

// Delete leaves the files, which belong to the bootstrap host's downloader.
func (r *imageCacheResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
}

func (r *imageCacheResource) fill(
	ctx context.Context, cache *imageCacheModel, timeout func(context.Context, time.Duration) (time.Duration, diag.Diagnostics),
) diag.Diagnostics {
	limit, diags := timeout(ctx, defaultCacheFillTimeout)
	fill := cacheArgument(&diags, "fill", cache.Fill, parseCacheFill)
	if diags.HasError() {
		return diags
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	contents, err := fill.run(ctx, r.services, cache)
	if err != nil {
		diags.AddError("Unable to cache image", err.Error()+".")
		return diags
	}
	cache.setContents(contents)
	return diags
}

package provider

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
)

func (r *imageCacheResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var cache imageCacheModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &cache)...); resp.Diagnostics.HasError() {
		return
	}
	if given := []string{text(cache.SourceURL), text(cache.SourceFile)}; !slices.Contains(given, "") || (given[0] == given[1] && !cache.sourceUnknown()) {
		resp.Diagnostics.AddAttributeError(path.Root("source_url"), "Invalid source", "Set exactly one of source_url and source_file.")
	}
	invalid(&resp.Diagnostics, path.Root("source_url"), cache.source().CheckDigests())
	if !cache.Fill.IsNull() && cache.fill() == imagecache.ByDownloader {
		cache.refuseUnseenSources(&resp.Diagnostics)
	}
	if cache.Fill.IsUnknown() {
		return
	}
	if cache.fill() == imagecache.ByDirectory {
		if !cache.Directory.IsUnknown() && text(cache.Directory) == "" {
			resp.Diagnostics.AddAttributeError(path.Root("fill"), "Missing directory",
				`fill = "directory" needs directory: the web root on this machine to write the image into.`)
		}
		return
	}
	for name, set := range map[string]bool{"directory": text(cache.Directory) != "", "max_size_bytes": cache.MaxSizeBytes.ValueInt64() != 0} {
		if set {
			resp.Diagnostics.AddAttributeError(path.Root(name), "Invalid "+name, name+` applies only to fill = "directory". With any other fill, the bootstrap host decides it.`)
		}
	}
}

// refuseUnseenSources is for fill = "external".
func (m *imageCacheModel) refuseUnseenSources(diags *diag.Diagnostics) {
	for name, value := range map[string]types.String{"source_file": m.SourceFile, "source_checksum_url": m.SourceChecksumURL} {
		if text(value) != "" {
			diags.AddAttributeError(path.Root(name), "Invalid "+name,
				name+` needs fill = "server" or "directory", because with "external" the provider never sees the source. `+
					`An unset fill is "external" if the provider has no cache_token, or IRONIC_CACHE_TOKEN, when the resource is created.`)
		}
	}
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
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("fill"), &cache.Fill)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("layout"), &cache.Layout)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(cache.plan(r.services, prior)...); resp.Diagnostics.HasError() {
		return
	}
	if r.services != nil && fullyKnown(ctx, cache.ChecksumURL, cache.Fill, cache.Directory) {
		change := planner.ImageChange{Use: cache.use(), Fills: cache.Checksum.IsUnknown()}
		if prior != nil {
			before := prior.storedUse(loadNotes[imageCacheNotes](ctx, &resp.Diagnostics, req.Private))
			change.Use, change.Prior, change.Undecided = change.Use.HeldTo(before), &before, cache.digestUnknown()
		}
		tell(&resp.Diagnostics, r.planner.PlanImage(ctx, change))
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, &cache)...)
}

// plan computes all that follows from the configuration. Fill, Layout and ChecksumAlgorithm
// must be as they are configured, and so null if they are unset. prior is nil at create.
func (m *imageCacheModel) plan(provider *services, prior *imageCacheModel) (diags diag.Diagnostics) {
	m.planFileDigest(&diags, prior)
	m.planFill(provider, prior)
	m.planLayout(prior)
	if m.fill() == imagecache.ByDownloader {
		m.refuseUnseenSources(&diags)
	}
	algorithm := m.planAlgorithm(&diags, prior)
	bootstrap := m.bootstrapHost(&diags, provider)
	cluster := m.clusterHost(&diags, provider)
	layout := cacheArgument(&diags, "layout", m.Layout, bootimage.ParseLayout)
	source := m.source()
	if prior != nil && m.use().KeepsVersionOf(prior.use()) {
		// An earlier release may have worked out another version for this source.
		source.Version = prior.use().Source.Version
	}

	urls := func(host *bootimage.Host) (image, checksum types.String) {
		if host == nil || m.sourceUnknown() || m.Layout.IsUnknown() || (layout.IsVersioned() && m.digestUnknown()) {
			return types.StringUnknown(), types.StringUnknown()
		}
		image = types.StringValue(host.ImageURL(source, layout))
		if algorithm == "" {
			return image, types.StringUnknown()
		}
		return image, types.StringValue(host.ChecksumURL(source, layout, algorithm))
	}
	m.ImageURL, m.ChecksumURL = urls(bootstrap)
	m.ClusterImageURL, m.ClusterChecksumURL = types.StringNull(), types.StringNull()
	if m.ClusterIP.IsUnknown() || text(m.ClusterIP) != "" {
		m.ClusterImageURL, m.ClusterChecksumURL = urls(cluster)
	}
	m.InstanceInfo = types.MapValueMust(types.StringType, map[string]attr.Value{
		"image_source": m.ImageURL, "image_checksum": m.ChecksumURL,
	})

	m.ID, m.Checksum, m.SizeBytes = types.StringUnknown(), types.StringUnknown(), types.Int64Unknown()
	if prior != nil && m.isFilledBy(prior) {
		m.ID, m.Checksum, m.SizeBytes = prior.ID, prior.Checksum, prior.SizeBytes
		return diags
	}
	if prior != nil && !prior.ID.IsNull() {
		m.ID = prior.ID
	}
	if m.fill() == imagecache.ByServer && provider != nil && !provider.unknown && provider.caches.Token == "" {
		diags.AddAttributeError(path.Root("fill"), "Missing cache_token",
			`fill = "server" needs the token that "cache serve" was started with. Set cache_token on the provider, or IRONIC_CACHE_TOKEN.`)
	}
	return diags
}

// planFill gives an unset fill its default. That is fixed at create, so that a run without the token changes nothing.
func (m *imageCacheModel) planFill(provider *services, prior *imageCacheModel) {
	switch {
	case !m.Fill.IsNull():
	case prior != nil && prior.fill() != "" && prior.fill() != imagecache.ByDirectory:
		m.Fill = prior.Fill
	case provider == nil || provider.tokenUnknown:
		m.Fill = types.StringUnknown()
	case provider.caches.Token != "":
		m.Fill = types.StringValue(string(imagecache.ByServer))
	default:
		m.Fill = types.StringValue(string(imagecache.ByDownloader))
	}
}

// planLayout gives an unset layout its default. A resource keeps the one that it has, since another would move the
// image under deployed hosts. Only when it names another image does one that we fill move to the versioned layout.
func (m *imageCacheModel) planLayout(prior *imageCacheModel) {
	external := m.fill() == imagecache.ByDownloader
	switch {
	case !m.Layout.IsNull():
	case prior != nil && (external || prior.use().Layout.IsVersioned()):
		m.Layout = prior.Layout
	case m.Fill.IsUnknown() || (prior != nil && (m.sourceUnknown() || m.digestUnknown())):
		m.Layout = types.StringUnknown()
	case prior != nil && !m.use().NamesOtherImage(prior.use()):
		m.Layout = prior.Layout
	case external:
		m.Layout = types.StringValue(string(bootimage.LayoutCached))
	default:
		m.Layout = types.StringValue(string(bootimage.LayoutVersioned))
	}
}

// planFileDigest reads source_file, unless sha256 says what it holds.
func (m *imageCacheModel) planFileDigest(diags *diag.Diagnostics, prior *imageCacheModel) {
	m.SourceFileSHA256 = types.StringNull()
	switch name := text(m.SourceFile); {
	case m.SourceFile.IsUnknown() || (name != "" && m.SHA256.IsUnknown()):
		m.SourceFileSHA256 = types.StringUnknown()
	case name != "" && text(m.SHA256) != "":
		m.SourceFileSHA256 = types.StringValue(keyword(m.SHA256, bootimage.ParseSHA256))
	case name != "":
		digest, err := imagecache.FileSHA256(name)
		if errors.Is(err, fs.ErrNotExist) && prior != nil && text(prior.SourceFile) == name && !prior.Checksum.IsNull() {
			diags.AddWarning("Image file is missing", name+" does not exist here, so the cache keeps the image that it has. Set sha256, and no plan needs the file.")
			digest, err = text(prior.SourceFileSHA256), nil
		}
		invalid(diags, path.Root("source_file"), err)
		m.SourceFileSHA256 = types.StringValue(digest)
	}
}

// isFilledBy is false while a value that decides it is unknown.
func (m *imageCacheModel) isFilledBy(prior *imageCacheModel) bool {
	unknown := m.ChecksumURL.IsUnknown() || m.UncompressedSHA256.IsUnknown() ||
		(m.fill() != imagecache.ByDownloader && (m.Directory.IsUnknown() || m.digestUnknown() || m.SourceChecksumURL.IsUnknown()))
	return !unknown && !prior.Checksum.IsNull() && m.use().FilledBy(prior.use())
}

// planAlgorithm returns "" while the algorithm is unknown. The default is fixed
// at create, since a change would move the checksum's URL under deployed hosts.
func (m *imageCacheModel) planAlgorithm(diags *diag.Diagnostics, prior *imageCacheModel) bootimage.Algorithm {
	var algorithm bootimage.Algorithm
	switch {
	case m.ChecksumAlgorithm.IsUnknown():
	case text(m.ChecksumAlgorithm) != "":
		algorithm = cacheArgument(diags, "checksum_algorithm", m.ChecksumAlgorithm, bootimage.ParseAlgorithm)
	case prior != nil:
		algorithm = prior.image().Algorithm
	case keyword(m.Layout, bootimage.ParseLayout).IsVersioned():
		algorithm = bootimage.SHA256
	case m.Layout.IsUnknown() && m.fill() == imagecache.ByDownloader:
	case m.fill() == imagecache.ByDownloader:
		// OpenShift's downloader writes only an .md5sum.
		algorithm = bootimage.MD5
	case m.fill() != "":
		algorithm = bootimage.SHA256
	}

	if m.ChecksumAlgorithm.IsNull() {
		m.ChecksumAlgorithm = types.StringUnknown()
		if algorithm != "" {
			m.ChecksumAlgorithm = types.StringValue(string(algorithm))
		}
	}
	return algorithm
}

// bootstrapHost returns nil while the host is unknown.
func (m *imageCacheModel) bootstrapHost(diags *diag.Diagnostics, provider *services) *bootimage.Host {
	ownIP, ownPort := text(m.BootstrapIP) != "", !m.BootstrapPort.IsNull()
	if m.BootstrapIP.IsUnknown() || m.BootstrapPort.IsUnknown() || provider == nil || provider.schemeUnknown || (provider.bootstrapUnknown && (!ownIP || !ownPort)) {
		return nil
	}

	host := &bootimage.Host{Port: provider.cachePort(m.BootstrapPort), Scheme: provider.bootstrapScheme}
	if !ownPort {
		host.Port = cmp.Or(provider.bootstrapPort, bootimage.DefaultBootstrapPort)
	}
	switch {
	case ownIP:
		host.IP = cacheArgument(diags, "bootstrap_provisioning_ip", m.BootstrapIP, bootimage.ParseIP)
	case provider.bootstrap != nil:
		host.IP = provider.bootstrap.IP
	default:
		diags.AddAttributeError(path.Root("bootstrap_provisioning_ip"), "Missing bootstrap_provisioning_ip",
			"The image's URLs follow from the address of the host that serves the cache. "+
				"Set bootstrap_provisioning_ip on the provider or on this resource.")
	}
	return host
}

// clusterHost returns nil while the host is unknown or unset.
func (m *imageCacheModel) clusterHost(diags *diag.Diagnostics, provider *services) *bootimage.Host {
	if text(m.ClusterIP) == "" || m.ClusterPort.IsUnknown() || provider == nil || provider.schemeUnknown {
		return nil
	}
	return &bootimage.Host{
		IP:   cacheArgument(diags, "cluster_provisioning_ip", m.ClusterIP, bootimage.ParseIP),
		Port: int(m.ClusterPort.ValueInt64()),
		// The environment describes the bootstrap host alone. The cluster's cache has not gained TLS with it.
		Scheme: provider.schemeArgument,
	}
}

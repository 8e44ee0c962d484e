package provider

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

type imageCacheModel struct {
	SourceURL          types.String   `tfsdk:"source_url"`
	SHA256             types.String   `tfsdk:"sha256"`
	UncompressedSHA256 types.String   `tfsdk:"uncompressed_sha256"`
	Fill               types.String   `tfsdk:"fill"`
	Layout             types.String   `tfsdk:"layout"`
	BootstrapIP        types.String   `tfsdk:"bootstrap_provisioning_ip"`
	BootstrapPort      types.Int64    `tfsdk:"bootstrap_http_port"`
	ClusterIP          types.String   `tfsdk:"cluster_provisioning_ip"`
	ClusterPort        types.Int64    `tfsdk:"cluster_http_port"`
	ChecksumAlgorithm  types.String   `tfsdk:"checksum_algorithm"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`

	ImageURL           types.String `tfsdk:"image_url"`
	ChecksumURL        types.String `tfsdk:"checksum_url"`
	ClusterImageURL    types.String `tfsdk:"cluster_image_url"`
	ClusterChecksumURL types.String `tfsdk:"cluster_checksum_url"`
	InstanceInfo       types.Map    `tfsdk:"instance_info"`
	Checksum           types.String `tfsdk:"checksum"`
	SizeBytes          types.Int64  `tfsdk:"size_bytes"`
}

// cacheArgument parses one argument, and reports a failure on its attribute.
func cacheArgument[T any](diags *diag.Diagnostics, name string, value types.String, parse func(string) (T, error)) T {
	parsed, err := parse(text(value))
	invalid(diags, path.Root(name), err)
	return parsed
}

// plan computes all that follows from the configuration, which m must hold in
// ChecksumAlgorithm too. prior is nil at create.
func (m *imageCacheModel) plan(provider *services, prior *imageCacheModel) (diags diag.Diagnostics) {
	algorithm := m.planAlgorithm(&diags, prior)
	bootstrap := m.bootstrapHost(&diags, provider)
	cluster := m.clusterHost(&diags)
	layout := cacheArgument(&diags, "layout", m.Layout, bootimage.ParseLayout)
	var source bootimage.Source
	if !m.SourceURL.IsUnknown() {
		source = cacheArgument(&diags, "source_url", m.SourceURL, m.parseSource)
	}

	urls := func(host *bootimage.Host) (image, checksum types.String) {
		if host == nil || m.SourceURL.IsUnknown() || m.Layout.IsUnknown() {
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

	m.Checksum, m.SizeBytes = types.StringUnknown(), types.Int64Unknown()
	if prior != nil && m.isFilledBy(prior) {
		m.Checksum, m.SizeBytes = prior.Checksum, prior.SizeBytes
	}
	return diags
}

// isFilledBy says that the cache already holds what m asks for, so that an
// update needs no bootstrap host: it may be long gone.
func (m *imageCacheModel) isFilledBy(prior *imageCacheModel) bool {
	wanted := m.wantedSHA256()
	return !prior.Checksum.IsNull() && m.ChecksumURL.Equal(prior.ChecksumURL) &&
		!m.UncompressedSHA256.IsUnknown() && (wanted == "" || wanted == prior.wantedSHA256())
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
	case !m.Fill.IsUnknown():
		algorithm = cacheArgument(diags, "fill", m.Fill, parseCacheFill).defaultAlgorithm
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
	providerUnknown := provider == nil || provider.bootstrapUnknown
	if m.BootstrapIP.IsUnknown() || m.BootstrapPort.IsUnknown() || providerUnknown && (!ownIP || !ownPort) {
		return nil
	}

	host := &bootimage.Host{Port: int(m.BootstrapPort.ValueInt64())}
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
func (m *imageCacheModel) clusterHost(diags *diag.Diagnostics) *bootimage.Host {
	if text(m.ClusterIP) == "" || m.ClusterPort.IsUnknown() {
		return nil
	}
	return &bootimage.Host{
		IP:   cacheArgument(diags, "cluster_provisioning_ip", m.ClusterIP, bootimage.ParseIP),
		Port: int(m.ClusterPort.ValueInt64()),
	}
}

// parseSource also refuses a digest in the URL that fits neither form of the file.
func (m *imageCacheModel) parseSource(url string) (bootimage.Source, error) {
	source, err := bootimage.ParseSource(url)
	digests := []string{knownSHA256(m.SHA256), m.wantedSHA256()}
	if source.SHA256 != "" && !slices.Contains(digests, "") && !slices.Contains(digests, source.SHA256) {
		return source, errors.New("the URL's sha256 parameter equals neither sha256 nor uncompressed_sha256")
	}
	return source, err
}

// wantedSHA256 is the digest that the served image must have, or "".
func (m *imageCacheModel) wantedSHA256() string { return knownSHA256(m.UncompressedSHA256) }

// knownSHA256 returns "" for a digest that is unset or unknown. The schema's validators refuse a malformed one.
func knownSHA256(value types.String) string {
	digest, _ := bootimage.ParseSHA256(text(value))
	return digest
}

// image takes the algorithm from the checksum's URL, as checksum_algorithm may be "".
func (m *imageCacheModel) image() imagecache.Image {
	image := imagecache.Image{URL: m.ImageURL.ValueString(), Algorithm: bootimage.MD5}
	if strings.HasSuffix(m.ChecksumURL.ValueString(), bootimage.SHA256.Suffix()) {
		image.Algorithm = bootimage.SHA256
	}
	return image
}

func (m *imageCacheModel) setContents(contents imagecache.Contents) {
	m.Checksum, m.SizeBytes = types.StringValue(contents.Checksum), types.Int64Null()
	if contents.Size >= 0 {
		m.SizeBytes = types.Int64Value(contents.Size)
	}
}

// setEmpty makes the next plan a refill. Dropping the resource from state
// instead would also lose the algorithm that was fixed at create.
func (m *imageCacheModel) setEmpty() {
	m.Checksum, m.SizeBytes = types.StringNull(), types.Int64Null()
}

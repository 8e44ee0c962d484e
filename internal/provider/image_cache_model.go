package provider

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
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
	Directory          types.String   `tfsdk:"directory"`
	MaxSizeBytes       types.Int64    `tfsdk:"max_size_bytes"`
	Layout             types.String   `tfsdk:"layout"`
	BootstrapIP        types.String   `tfsdk:"bootstrap_provisioning_ip"`
	BootstrapPort      types.Int64    `tfsdk:"bootstrap_http_port"`
	ClusterIP          types.String   `tfsdk:"cluster_provisioning_ip"`
	ClusterPort        types.Int64    `tfsdk:"cluster_http_port"`
	ChecksumAlgorithm  types.String   `tfsdk:"checksum_algorithm"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`

	ID                 types.String `tfsdk:"id"`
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

var parseCacheFill = oneOf(imagecache.ByDownloader, imagecache.ByDirectory, imagecache.ByServer)

// fill returns "" while the fill is unknown.
func (m *imageCacheModel) fill() imagecache.Filler {
	if m.Fill.IsUnknown() {
		return ""
	}
	return keyword(m.Fill, parseCacheFill)
}

func parseCacheDirectory(directory string) (string, error) {
	if directory == "~" || strings.HasPrefix(directory, "~/") {
		return "", errors.New("only a shell expands ~: use pathexpand() or an absolute path")
	}
	return filepath.Clean(directory), nil
}

// use decodes the model. Unknown values count as unset.
func (m *imageCacheModel) use() imagecache.Use {
	source, _ := bootimage.ParseSource(text(m.SourceURL))
	layout, _ := bootimage.ParseLayout(text(m.Layout))
	return imagecache.Use{
		ID: m.ID.ValueString(), Filler: m.fill(),
		Directory: keyword(m.Directory, parseCacheDirectory), MaxImageBytes: m.MaxSizeBytes.ValueInt64(),
		Source: source, SourceURL: text(m.SourceURL), Layout: layout,
		SHA256: knownSHA256(m.SHA256), UncompressedSHA256: m.wantedSHA256(),
		Image: m.image(), Checksum: m.Checksum.ValueString(),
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

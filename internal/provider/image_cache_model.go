package provider

import (
	"cmp"
	"errors"
	"path/filepath"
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
	SourceFile         types.String   `tfsdk:"source_file"`
	SourceChecksumURL  types.String   `tfsdk:"source_checksum_url"`
	SHA512             types.String   `tfsdk:"sha512"`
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
	SourceFileSHA256   types.String `tfsdk:"source_file_sha256"`
	ImageURL           types.String `tfsdk:"image_url"`
	ChecksumURL        types.String `tfsdk:"checksum_url"`
	ClusterImageURL    types.String `tfsdk:"cluster_image_url"`
	ClusterChecksumURL types.String `tfsdk:"cluster_checksum_url"`
	InstanceInfo       types.Map    `tfsdk:"instance_info"`
	Checksum           types.String `tfsdk:"checksum"`
	SizeBytes          types.Int64  `tfsdk:"size_bytes"`
}

// imageCacheNotes is the resource's private state: a stored format.
type imageCacheNotes struct {
	Kept []imagecache.Kept `json:"kept,omitempty"`
	// Checksum is the one that state held when the image left the cache. One in state outranks it.
	Checksum string `json:"checksum,omitempty"`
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

func parseLocalPath(name string) (string, error) {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return "", errors.New("only a shell expands ~: use pathexpand() or an absolute path")
	}
	return filepath.Clean(name), nil
}

// use decodes the model. Unknown values count as unset.
func (m *imageCacheModel) use() imagecache.Use {
	layout, _ := bootimage.ParseLayout(text(m.Layout))
	source := m.source()
	source.Version = layout.VersionIn(m.ImageURL.ValueString())
	return imagecache.Use{
		ID: m.ID.ValueString(), Filler: m.fill(),
		Directory: keyword(m.Directory, parseLocalPath), MaxImageBytes: m.MaxSizeBytes.ValueInt64(),
		Source: source, SourceURL: text(m.SourceURL), SourceFile: text(m.SourceFile), ChecksumListURL: text(m.SourceChecksumURL), Layout: layout,
		Image: m.image(), Checksum: m.Checksum.ValueString(),
	}
}

// storedUse is use for a resource in state.
func (m *imageCacheModel) storedUse(notes imageCacheNotes) imagecache.Use {
	use := m.use()
	use.Checksum = cmp.Or(use.Checksum, notes.Checksum)
	return use
}

// source leaves out what is unknown. The schema's validators refuse what is malformed.
func (m *imageCacheModel) source() bootimage.Source {
	source, _ := bootimage.ParseSource(text(m.SourceURL))
	if text(m.SourceFile) != "" {
		source, _ = bootimage.ParseSourceFile(text(m.SourceFile))
	}
	source.Given = bootimage.Digests{
		SHA256:             cmp.Or(keyword(m.SHA256, bootimage.ParseSHA256), text(m.SourceFileSHA256)),
		SHA512:             keyword(m.SHA512, bootimage.ParseSHA512),
		UncompressedSHA256: keyword(m.UncompressedSHA256, bootimage.ParseSHA256),
	}
	return source
}

func (m *imageCacheModel) sourceUnknown() bool {
	return m.SourceURL.IsUnknown() || m.SourceFile.IsUnknown()
}

func (m *imageCacheModel) digestUnknown() bool {
	return m.SHA256.IsUnknown() || m.SHA512.IsUnknown() || m.UncompressedSHA256.IsUnknown()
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
// instead would also lose the defaults that were fixed at create.
func (m *imageCacheModel) setEmpty() {
	m.Checksum, m.SizeBytes = types.StringNull(), types.Int64Null()
}

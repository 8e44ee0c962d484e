package provider

import (
	"context"
	"fmt"
	"math"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

func (r *imageCacheResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	digest := []validator.String{parses("SHA-256 digest", bootimage.ParseSHA256)}
	ip := []validator.String{parses("IP address", bootimage.ParseIP)}
	port := []validator.Int64{int64validator.Between(1, math.MaxUint16)}

	resp.Schema = schema.Schema{
		MarkdownDescription: "One operating system image in the cache on the bootstrap host. Create ends once the cache holds the " +
			"image and its checksum.\n\nThe URLs and `instance_info` are known at plan time, so refilling the cache never plans a " +
			"redeploy. Every argument updates in place. If the image is missing or altered, the plan shows an update that fills " +
			"the cache again. If the bootstrap host is gone, refresh and destroy only warn.\n\nWith `fill = \"directory\"` or " +
			"`\"server\"`, destroy removes the image, unless another resource uses it or a host was deployed from it. " +
			"A change to `fill = \"external\"` leaves an image of the same name in place. " +
			"[Images](../guides/images.md) has a recipe for each vendor.",
		Attributes: map[string]schema.Attribute{
			"id": computedString("A random identifier, by which the cache knows who still uses an image."),
			"source_url": schema.StringAttribute{
				MarkdownDescription: "The `http` or `https` URL that the image comes from. It may be packed with gzip, xz, zstd or bzip2, " +
					"or be a tar that holds one disk. Its base name, without `.gz`, `.xz` or `.zst`, names the image in the cache. " +
					"A `?sha256=` or `?sha512=` may be the digest of the download or of the unpacked image. Without a digest, another URL " +
					"is another image, unless only its login or its signature differs. " +
					"Sensitive, as it may hold credentials or a signature.",
				Optional:   true,
				Sensitive:  true,
				Validators: []validator.String{parses("image URL", bootimage.ParseSource)},
			},
			"source_file": optionalString("An image on this machine, in place of `source_url`. For `fill = \"server\"` it is uploaded. "+
				"Each plan reads the whole file to see whether it has changed, unless `sha256` is set.",
				parses("path", parseLocalPath), parses("path", bootimage.ParseSourceFile)),
			"source_checksum_url": schema.StringAttribute{
				MarkdownDescription: "The URL of the vendor's checksum list, such as `SHA512SUMS`, which must name the downloaded file. It only " +
					"verifies a fill: a vendor who changes it never causes a plan. A PGP signature on it is not checked. " +
					"Needs `fill = \"server\"` or `\"directory\"`.",
				Optional:   true,
				Sensitive:  true,
				Validators: []validator.String{parses("checksum list URL", bootimage.ParseListURL)},
			},
			"sha512": optionalString("SHA-512 digest of the download. It is checked as `sha256` is.",
				parses("SHA-512 digest", bootimage.ParseSHA512)),
			"sha256": schema.StringAttribute{
				MarkdownDescription: "SHA-256 digest of the download. `fill = \"external\"` can check it only for an image that is not packed. Otherwise the plan warns.",
				Optional:            true,
				Validators:          digest,
			},
			"uncompressed_sha256": schema.StringAttribute{
				MarkdownDescription: "SHA-256 digest of the unpacked image. With `fill = \"external\"`, apply reads the whole served " +
					"image to check it. Leave it unset if the downloader alters images, as OpenShift's may.",
				Optional:   true,
				Validators: digest,
			},
			"fill": schema.StringAttribute{
				MarkdownDescription: "Who fills the cache. `external`: the bootstrap host's own downloader, which create " +
					"waits for. `directory`: this machine, which writes into `directory`. `server`: `cache serve` on the bootstrap host, " +
					"which needs the provider's `cache_token`. Defaults to `server` if the provider has that token, else to `external`. The default is fixed at create. `TF_LOG=INFO` shows the progress of a download.\n\n  For an `https` " +
					"mirror, `directory` trusts the system's certificates and the provider's `ca_cert`, and `server` those of the " +
					"bootstrap host and of `cache serve --ca-cert`. The provider's `insecure` and `client_cert` never apply to a mirror.",
				Optional:   true,
				Computed:   true,
				Validators: []validator.String{parses("fill", parseCacheFill)},
			},
			"directory": optionalString("For `fill = \"directory\"`: the web root on this machine, under which the image goes into "+
				"`images/`. A relative path starts at Terraform's working directory.", parses("directory", parseLocalPath)),
			"max_size_bytes": schema.Int64Attribute{
				MarkdownDescription: fmt.Sprintf("For `fill = \"directory\"`: an image that unpacks to more than this is refused. "+
					"Defaults to %d GiB.", imagecache.DefaultMaxImageBytes>>30),
				Optional:   true,
				Validators: []validator.Int64{int64validator.AtLeast(1)},
			},
			"layout": schema.StringAttribute{
				MarkdownDescription: "Where the cache keeps an image called `NAME`. `cached`: `/images/NAME/cached-NAME`. " +
					"`compressed`, as in OpenShift 4.7 and earlier: `/images/NAME/NAME`, with `openstack` in the file's name " +
					"changed to `compressed`. `versioned`: `/images/NAME-VERSION/NAME`, where `VERSION` follows from a digest if one is given, " +
					"and else from `source_url`. So a new version is a new URL, which upgrades the hosts. The version before stays in the " +
					"cache, and so does any that a host was deployed from. `firmware` is like `versioned`, and serves the download exactly as it is, " +
					"for a node's `firmware`.\n\n  Defaults to `cached` for `fill = \"external\"`, else to `versioned`. The default is fixed at create, " +
					"but a `cached` image that the provider fills moves to `versioned` with its next source.",
				Optional:   true,
				Computed:   true,
				Validators: []validator.String{parses("layout", bootimage.ParseLayout)},
			},
			"bootstrap_provisioning_ip": schema.StringAttribute{
				MarkdownDescription: "IPv4 or IPv6 address of the host that serves the cache. Defaults to the provider's.",
				Optional:            true,
				Validators:          ip,
			},
			"bootstrap_http_port": schema.Int64Attribute{
				MarkdownDescription: "Port of the cache on the bootstrap host. Defaults to the provider's.",
				Optional:            true,
				Validators:          port,
			},
			"cluster_provisioning_ip": schema.StringAttribute{
				MarkdownDescription: "IPv4 or IPv6 address at which workers find the same image once the bootstrap host is gone.",
				Optional:            true,
				Validators:          ip,
			},
			"cluster_http_port": schema.Int64Attribute{
				MarkdownDescription: "Port of the cluster's cache. Defaults to 6181.",
				Optional:            true,
				Computed:            true,
				Default:             int64default.StaticInt64(bootimage.DefaultClusterPort),
				Validators:          port,
			},
			"checksum_algorithm": schema.StringAttribute{
				MarkdownDescription: "`md5` or `sha256`. Defaults to `md5` for `fill = \"external\"` under the older layouts, else to `sha256`. The default is fixed at create.",
				Optional:            true,
				Computed:            true,
				Validators:          []validator.String{parses("checksum algorithm", bootimage.ParseAlgorithm)},
			},

			"source_file_sha256": computedString("SHA-256 digest of `source_file`."),
			"image_url": schema.StringAttribute{
				MarkdownDescription: "URL of the image on the bootstrap host.",
				Computed:            true,
			},
			"checksum_url": schema.StringAttribute{
				MarkdownDescription: "`image_url` with `.md5sum` or `.sha256sum` added.",
				Computed:            true,
			},
			"cluster_image_url": schema.StringAttribute{
				MarkdownDescription: "URL of the image for workers. Null without `cluster_provisioning_ip`.",
				Computed:            true,
			},
			"cluster_checksum_url": schema.StringAttribute{
				MarkdownDescription: "URL of the checksum for workers. Null without `cluster_provisioning_ip`.",
				Computed:            true,
			},
			"instance_info": schema.MapAttribute{
				MarkdownDescription: "`image_source` and `image_checksum` (the checksum's URL), ready for an `ironic_deployment`.",
				ElementType:         types.StringType,
				Computed:            true,
			},
			"checksum": schema.StringAttribute{
				MarkdownDescription: "The digest that the cache serves at `checksum_url`.",
				Computed:            true,
			},
			"size_bytes": schema.Int64Attribute{
				MarkdownDescription: "Size of the served image. Null if the server does not give one.",
				Computed:            true,
			},
		},
		Blocks: map[string]schema.Block{
			"timeouts": timeouts.Block(ctx, timeouts.Opts{
				Create:            true,
				CreateDescription: "How long create waits for the image, such as `90m`. Defaults to `1h`.",
				Update:            true,
				UpdateDescription: "How long an update waits for an image that moved or left the cache. Defaults to `1h`.",
			}),
		},
	}
}

package openshift

import (
	"context"
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

type imageURLsFunction struct{}

type imageURLsResult struct {
	ImageURL      string `tfsdk:"image_url"`
	ChecksumURL   string `tfsdk:"checksum_url"`
	DeployKernel  string `tfsdk:"deploy_kernel"`
	DeployRamdisk string `tfsdk:"deploy_ramdisk"`
}

func newImageURLsFunction() function.Function { return imageURLsFunction{} }

func (imageURLsFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "image_urls"
}

func (imageURLsFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Compute the boot URLs of an image in a cache",
		MarkdownDescription: "Returns `image_url`, `checksum_url`, `deploy_kernel` and `deploy_ramdisk` for a cache with the " +
			"`cached` layout and MD5 checksums. Unlike `ironic_image_cache`, it does not wait for them to be served. " +
			"A function sees neither `bootstrap_scheme` nor its variable, so for a bootstrap host with TLS, give the port 443.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "source_url", MarkdownDescription: "The `http` or `https` URL that the image comes from."},
			function.StringParameter{Name: "ip", MarkdownDescription: "IPv4 or IPv6 address of the host that serves the cache."},
			function.Int64Parameter{
				Name:                "port",
				MarkdownDescription: "Port of the cache. The URLs are `https` for 443, and `http` for any other.",
				Validators:          []function.Int64ParameterValidator{int64validator.Between(1, math.MaxUint16)},
			},
		},
		Return: function.ObjectReturn{AttributeTypes: map[string]attr.Type{
			"image_url":      types.StringType,
			"checksum_url":   types.StringType,
			"deploy_kernel":  types.StringType,
			"deploy_ramdisk": types.StringType,
		}},
	}
}

func (imageURLsFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var (
		sourceURL, ip string
		host          bootimage.Host
	)
	if resp.Error = req.Arguments.Get(ctx, &sourceURL, &ip, &host.Port); resp.Error != nil {
		return
	}
	source, err := bootimage.ParseSource(sourceURL)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	if host.IP, err = bootimage.ParseIP(ip); err != nil {
		resp.Error = function.NewArgumentFuncError(1, err.Error())
		return
	}
	if host.Port == bootimage.HTTPS.DefaultPort() {
		host.Scheme = bootimage.HTTPS
	}
	resp.Error = resp.Result.Set(ctx, imageURLsResult{
		ImageURL:      host.ImageURL(source, bootimage.LayoutCached),
		ChecksumURL:   host.ChecksumURL(source, bootimage.LayoutCached, bootimage.MD5),
		DeployKernel:  host.Kernel(),
		DeployRamdisk: host.Ramdisk(),
	})
}

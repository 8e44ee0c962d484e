package openshift

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
)

type streamImageFunction struct{}

type streamImageResult struct {
	SourceURL          string       `tfsdk:"source_url"`
	SHA256             types.String `tfsdk:"sha256"`
	UncompressedSHA256 types.String `tfsdk:"uncompressed_sha256"`
}

func newStreamImageFunction() function.Function { return streamImageFunction{} }

func (streamImageFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "stream_image"
}

func (streamImageFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Find a disk image in CoreOS metadata",
		MarkdownDescription: "Returns the `source_url`, `sha256` and `uncompressed_sha256` of a platform's disk image, ready for an " +
			"`ironic_image_cache`. A digest that the metadata does not give is null.",
		Parameters: []function.Parameter{
			function.StringParameter{
				Name: "json",
				MarkdownDescription: "Stream metadata, as `openshift-install coreos print-stream-json` prints it, or the build metadata " +
					"(`baseURI` and `images`) of OpenShift 4.7 and earlier. At most 16 MiB.",
			},
			function.StringParameter{
				Name: "architecture",
				MarkdownDescription: "Such as `x86_64` or `aarch64`; `amd64` and `arm64` mean the same. Build metadata is for one " +
					"architecture, and is refused if the image's file name shows another.",
			},
			function.StringParameter{
				Name: "platform",
				MarkdownDescription: "Such as `openstack` for hosts, `qemu` for a bootstrap VM, `metal` or `metal4k`. Of a stream's " +
					"formats, the result is the qcow2 disk, or else the raw one.",
			},
		},
		Return: function.ObjectReturn{AttributeTypes: map[string]attr.Type{
			"source_url":          types.StringType,
			"sha256":              types.StringType,
			"uncompressed_sha256": types.StringType,
		}},
	}
}

func (streamImageFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var document, architecture, platform string
	if resp.Error = req.Arguments.Get(ctx, &document, &architecture, &platform); resp.Error != nil {
		return
	}
	image, err := bootimage.FindStreamImage(document, architecture, platform)
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, streamImageResult{
		SourceURL:          image.URL,
		SHA256:             convert.TextOrNull(image.SHA256),
		UncompressedSHA256: convert.TextOrNull(image.UncompressedSHA256),
	})
}

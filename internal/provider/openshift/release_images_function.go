package openshift

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/cluster"
)

type releaseImagesFunction struct{}

func newReleaseImagesFunction() function.Function { return releaseImagesFunction{} }

func (releaseImagesFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "release_images"
}

func (releaseImagesFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary:             "List the container images of an OpenShift release",
		MarkdownDescription: "Returns each image's pull spec by its tag, such as `coredns`, ready for `ironic_control_plane_services`.",
		Parameters: []function.Parameter{function.StringParameter{
			Name:                "json",
			MarkdownDescription: "The output of `oc adm release info -o json`, or the release's `image-references` file. At most 16 MiB.",
		}},
		Return: function.MapReturn{ElementType: types.StringType},
	}
}

func (releaseImagesFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var document string
	if resp.Error = req.Arguments.Get(ctx, &document); resp.Error != nil {
		return
	}
	images, err := cluster.ReleaseImages(document)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, images)
}

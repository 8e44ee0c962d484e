package provider

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// Surroundings stand in for the world outside the provider's process, so that the
// simulation can run the whole provider on a virtual clock. A zero field means the real thing.
type Surroundings struct {
	// Transport carries the requests to Ironic and to image servers.
	Transport http.RoundTripper
	// Probe tries a ready check's url or tcp once.
	Probe func(context.Context, rollout.Check) error
	// Commands runs hooks and the commands of ready checks.
	Commands rollout.Commands
	// DataDir is Terraform's data folder, which holds the plan's record.
	DataDir string
}

// NewServerIn is NewServer for a provider that reaches only the given surroundings.
func NewServerIn(surroundings Surroundings) tfprotov6.ProviderServer {
	return serve(ironicProvider{surroundings: surroundings})
}

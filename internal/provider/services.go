package provider

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

const (
	// defaultTimeout allows for erasing large disks. Ironic's own limits end a
	// step whose agent has died much sooner.
	defaultTimeout = 4 * time.Hour
	// refreshTimeout is for an Ironic that is slow. The client gives up on one that is down within a minute.
	refreshTimeout = 10 * time.Minute
)

// services is what one configured provider gives its resources.
type services struct {
	// unknown is set while a plan does not know the provider's whole
	// configuration. There is then no run.
	unknown bool
	run     *provision.Run
	caches  *imagecache.Caches
	// tokenUnknown is set while cache_token is unknown.
	tokenUnknown bool

	bootstrap       *bootimage.Host // Nil without bootstrap_provisioning_ip.
	bootstrapPort   int
	bootstrapScheme bootimage.Scheme
	// schemeArgument is bootstrapScheme if the configuration sets it, and empty if it is from the environment.
	schemeArgument bootimage.Scheme
	agentFiles     bootimage.AgentFiles
	// bootstrapUnknown is set while any of the above is unknown.
	bootstrapUnknown, schemeUnknown bool

	planner *planner.Planner
}

// configured is embedded by resources. Its services are nil during validation.
type configured struct{ *services }

func (c *configured) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	c.services, _ = req.ProviderData.(*services)
}

// forRefresh returns a client and a deadline for reading.
func (s *services) forRefresh(ctx context.Context) (context.Context, *ironic.Client, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	return ctx, s.run.Client.ForRefresh(), cancel
}

// requireKnown refuses work that cannot wait for the configuration.
func (s *services) requireKnown(diags *diag.Diagnostics) bool {
	if s.unknown {
		diags.AddError("Provider configuration not known yet", convert.Sentence(planner.ErrProviderUnknown))
	}
	return !s.unknown
}

// awaitComputedURLs waits for those of a host's boot URLs that follow from the
// bootstrap IP. The user's own may be served where this machine cannot look.
func (s *services) awaitComputedURLs(ctx context.Context, urls ...string) error {
	if s.caches.Outside || s.bootstrap == nil {
		return nil
	}
	return imagecache.Await(ctx, s.caches.Web, slices.DeleteFunc(urls, func(url string) bool { return !s.bootstrap.Computes(url) })...)
}

// timeoutGetter is a method of a resource's timeouts, such as Create.
type timeoutGetter func(context.Context, time.Duration) (time.Duration, diag.Diagnostics)

// timeoutOf passes a context with no logger, or the library would log a long line for each timeout that is unset.
func timeoutOf(diags *diag.Diagnostics, get timeoutGetter) time.Duration {
	duration, problems := get(context.Background(), defaultTimeout)
	diags.Append(problems...)
	return duration
}

// withTimeout applies one of a resource's timeouts.
func withTimeout(ctx context.Context, diags *diag.Diagnostics, get timeoutGetter) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeoutOf(diags, get))
}

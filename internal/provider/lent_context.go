package provider

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// NewServer returns the provider as a protocol server. The framework keeps the
// context of every call until the process ends, with its loggers and its gRPC
// stream. So the calls that a fleet repeats only lend theirs.
func NewServer(version string) tfprotov6.ProviderServer {
	return lendingServer{providerserver.NewProtocol6(New(version)())().(wholeServer)} //nolint:forcetypeassert // Every acceptance test would fail.
}

// wholeServer includes the calls that the plugin library looks for by type assertion.
type wholeServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

type lendingServer struct{ wholeServer }

func (s lendingServer) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return lendContext(ctx, req, s.wholeServer.ValidateResourceConfig)
}

func (s lendingServer) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return lendContext(ctx, req, s.wholeServer.UpgradeResourceState)
}

func (s lendingServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return lendContext(ctx, req, s.wholeServer.ReadResource)
}

func (s lendingServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return lendContext(ctx, req, s.wholeServer.PlanResourceChange)
}

func (s lendingServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return lendContext(ctx, req, s.wholeServer.ApplyResourceChange)
}

// lentContext ends with its lender, and has the lender's values only during the call.
type lentContext struct {
	context.Context
	lender atomic.Pointer[context.Context]
}

func (c *lentContext) Value(key any) any {
	if lender := c.lender.Load(); lender != nil {
		return (*lender).Value(key)
	}
	return nil
}

//nolint:contextcheck // The call follows ctx without holding on to it.
func lendContext[Request, Response any](ctx context.Context, req Request, call func(context.Context, Request) (Response, error)) (Response, error) {
	own, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	lent := &lentContext{Context: own}
	lent.lender.Store(&ctx)
	defer lent.lender.Store(nil)
	return call(lent, req)
}

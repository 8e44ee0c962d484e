package provider

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// NewServer returns the provider as a protocol server. The framework keeps the
// context of every call until the process ends, with its loggers and its gRPC
// stream. So the calls that a fleet repeats get a context that lets go of those.
func NewServer(version string) tfprotov6.ProviderServer {
	return serve(ironicProvider{version: version})
}

func serve(p ironicProvider) tfprotov6.ProviderServer {
	return server{providerserver.NewProtocol6(p)().(fullServer)} //nolint:forcetypeassert // Every acceptance test would fail.
}

// fullServer includes the calls that the plugin library looks for by type assertion.
type fullServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

type server struct{ fullServer }

func (s server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return withCallContext(ctx, req, s.fullServer.ValidateResourceConfig)
}

func (s server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return withCallContext(ctx, req, s.fullServer.UpgradeResourceState)
}

func (s server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return withCallContext(ctx, req, s.fullServer.ReadResource)
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return withCallContext(ctx, req, s.fullServer.PlanResourceChange)
}

func (s server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return withCallContext(ctx, req, s.fullServer.ApplyResourceChange)
}

// ValidateActionConfig drops a false error: framework 1.19 refuses any value in an action's
// write-only attribute as too new for this Terraform, although all that have actions take it.
func (s server) ValidateActionConfig(ctx context.Context, req *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	resp, err := s.fullServer.ValidateActionConfig(ctx, req)
	if err == nil {
		resp.Diagnostics = slices.DeleteFunc(resp.Diagnostics, func(d *tfprotov6.Diagnostic) bool { return d.Summary == "WriteOnly Attribute Not Allowed" })
	}
	return resp, err
}

// callContext ends with its parent, and has the parent's values only until the call returns.
type callContext struct {
	context.Context
	parent atomic.Pointer[context.Context]
}

func (c *callContext) Value(key any) any {
	if parent := c.parent.Load(); parent != nil {
		return (*parent).Value(key)
	}
	return nil
}

//nolint:contextcheck // The call follows ctx without holding on to it.
func withCallContext[Request, Response any](ctx context.Context, req Request, call func(context.Context, Request) (Response, error)) (Response, error) {
	own, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	scoped := &callContext{Context: own}
	scoped.parent.Store(&ctx)
	defer scoped.parent.Store(nil)
	return call(scoped, req)
}

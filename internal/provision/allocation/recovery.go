package allocation

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// Recover records a lost allocation again. Ironic allows that only
// once its host is adopted, so until then it returns nil.
func Recover(ctx context.Context, run *provision.Run, id, nodeUUID string, spec Spec) (*ironic.Allocation, error) {
	node, err := run.Client.Nodes().Get(ctx, nodeUUID)
	if ironic.KindOf(err) == ironic.NotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	request := creation{Spec: spec, uuid: id, mark: marker.Allocation{Header: marker.NewHeader(spec.digest())}}
	// These counted at create only, and the node may no longer fit them.
	request.ResourceClass, request.Traits, request.Candidates = node.ResourceClass, nil, []string{nodeUUID}
	if node.State != ironic.Active {
		return nil, nil
	}
	body := request.Body()
	body["node"] = nodeUUID
	return run.Client.Allocations().Create(ctx, body)
}

package allocation

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// placementTries bounds the requests that fail although a node looks free, as
// one does while a conductor holds its lock.
const placementTries = 5

// place takes an allocation, which is nil if Ironic has none yet, to "active".
// Ironic does not queue, so a failed one is made anew once a node is ready.
// With an error it returns the allocation that Ironic is known to hold.
func place(ctx context.Context, run *provision.Run, request creation, allocation *ironic.Allocation) (*ironic.Allocation, error) {
	var err error
	for tries := 1; ; tries++ {
		if allocation == nil {
			if request.yields {
				if err := run.Locks.AwaitUndeploys(ctx, request.Candidates); err != nil {
					return nil, err
				}
			}
			if allocation, err = run.Client.Allocations().Create(ctx, request.Body()); err != nil {
				return nil, err
			}
		}
		if allocation, err = awaitVerdict(ctx, run, allocation); err != nil || allocation.State == ironic.AllocationActive {
			return allocation, err
		}
		candidates, err := awaitCleaning(ctx, run, request)
		if err != nil {
			return allocation, fmt.Errorf("%w, while waiting for a node.\n\n%s", err, candidates.explain(request))
		}
		if !candidates.has(candidateFree) || tries == placementTries {
			return allocation, fmt.Errorf("no node could be allocated. Ironic's last_error: %s\n\n%s", allocation.LastError, candidates.explain(request))
		}
		if err := run.Client.Allocations().Delete(ctx, allocation.UUID); err != nil {
			return allocation, err
		}
		allocation = nil
	}
}

func allocationPace() *backoff.ExponentialBackOff {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 50*time.Millisecond, 10*time.Second
	return pace
}

func awaitVerdict(ctx context.Context, run *provision.Run, allocation *ironic.Allocation) (*ironic.Allocation, error) {
	for pace := allocationPace(); allocation.State == ironic.Allocating; {
		if err := web.Sleep(ctx, pace.NextBackOff()); err != nil {
			return allocation, fmt.Errorf("%w, while Ironic was still looking for a node", err)
		}
		current, err := run.Client.Allocations().Get(ctx, allocation.UUID)
		if err != nil {
			return allocation, err
		}
		allocation = current
	}
	return allocation, nil
}

// awaitCleaning returns the candidates once one is free, or none is about to be.
func awaitCleaning(ctx context.Context, run *provision.Run, request creation) (candidates candidateList, _ error) {
	for pace := allocationPace(); ; {
		current, err := readCandidates(ctx, run, request)
		if err != nil {
			return candidates, err
		}
		if candidates = current; candidates.has(candidateFree) || !candidates.has(candidateCleaning) {
			return candidates, nil
		}
		if err := web.Sleep(ctx, pace.NextBackOff()); err != nil {
			return candidates, err
		}
	}
}

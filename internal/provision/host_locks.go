package provision

import (
	"context"
	"fmt"
	"sync"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// hostLocks keeps two deployment resources of one run off the same host.
// Terraform runs the halves of a rename without "moved" side by side.
type hostLocks struct {
	mu     sync.Mutex
	byNode map[string]*hostLock
}

type hostLock struct {
	undeploying bool
	released    chan struct{}
}

// forDeploy fails if the run is undeploying the host or has deployed it.
func (h *hostLocks) forDeploy(node *ironic.Node) (release func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if held := h.byNode[node.UUID]; held != nil {
		if held.undeploying {
			return nil, fmt.Errorf("another ironic_deployment is undeploying node %s in this same run. If the resource was renamed, it needed a moved block; apply again to deploy the host anew", node.Label())
		}
		return nil, fmt.Errorf("another ironic_deployment in this configuration also targets node %s", node.Label())
	}
	lock := h.hold(node.UUID, false)
	return func() { close(lock.released) }, nil
}

// forUndeploy waits for a deploy of the same run, whose claim then decides.
func (h *hostLocks) forUndeploy(ctx context.Context, nodeUUID string) (release func(), err error) {
	h.mu.Lock()
	earlier := h.byNode[nodeUUID]
	lock := h.hold(nodeUUID, true)
	h.mu.Unlock()

	release = func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.byNode, nodeUUID)
		close(lock.released)
	}
	if earlier != nil {
		select {
		case <-earlier.released:
		case <-ctx.Done():
			release()
			return nil, ctx.Err()
		}
	}
	return release, nil
}

func (h *hostLocks) hold(nodeUUID string, undeploying bool) *hostLock {
	if h.byNode == nil {
		h.byNode = map[string]*hostLock{}
	}
	h.byNode[nodeUUID] = &hostLock{undeploying: undeploying, released: make(chan struct{})}
	return h.byNode[nodeUUID]
}

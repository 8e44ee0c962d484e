package provision

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Locks keeps the resources of one apply, which Terraform runs side by side, from working on the same object at once.
type Locks struct {
	// records holds a lock for each UUID, as a channel of one slot.
	records sync.Map
	taken   sync.Map

	mu sync.Mutex
	// byNode keeps two deployment resources off the same host.
	byNode map[string]*hostLock
}

type hostLock struct {
	undeploying bool
	released    chan struct{}
}

// ForDeploy reserves a host for a deploy. It fails if this run is undeploying the host or has deployed it.
func (l *Locks) ForDeploy(node *ironic.Node) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held := l.byNode[node.UUID]; held != nil {
		if held.undeploying {
			return nil, fmt.Errorf("another ironic_deployment is undeploying node %s in this same run. If the resource was renamed, it needed a moved block; apply again to deploy the host anew", node.Label())
		}
		return nil, fmt.Errorf("another ironic_deployment in this configuration also targets node %s", node.Label())
	}
	lock := l.hold(node.UUID, false)
	return func() { close(lock.released) }, nil
}

// ForUndeploy reserves a host for an undeploy. It first waits for any deploy of that host by this run, so the caller
// must check the host's claim afterwards.
func (l *Locks) ForUndeploy(ctx context.Context, nodeUUID string) (release func(), err error) {
	l.mu.Lock()
	earlier := l.byNode[nodeUUID]
	lock := l.hold(nodeUUID, true)
	l.mu.Unlock()

	release = func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.byNode, nodeUUID)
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

func (l *Locks) hold(nodeUUID string, undeploying bool) *hostLock {
	if l.byNode == nil {
		l.byNode = map[string]*hostLock{}
	}
	l.byNode[nodeUUID] = &hostLock{undeploying: undeploying, released: make(chan struct{})}
	return l.byNode[nodeUUID]
}

// AwaitUndeploys waits for this run's undeploys of some nodes, or of all if none are named.
func (l *Locks) AwaitUndeploys(ctx context.Context, nodeUUIDs []string) error {
	var running []*hostLock
	l.mu.Lock()
	for id, lock := range l.byNode {
		if lock.undeploying && (len(nodeUUIDs) == 0 || slices.Contains(nodeUUIDs, id)) {
			running = append(running, lock)
		}
	}
	l.mu.Unlock()
	for _, lock := range running {
		select {
		case <-lock.released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// LockRecord lets one resource at a time change a node or an allocation that several share.
func (l *Locks) LockRecord(ctx context.Context, uuid string) (unlock func(), err error) {
	stored, _ := l.records.LoadOrStore(uuid, make(chan struct{}, 1))
	slot, _ := stored.(chan struct{})
	select {
	case slot <- struct{}{}:
		return func() { <-slot }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Take notes that a create of this run owns an object, and reports whether it is the first to.
// Such an object looks unfinished, but no other create may resume it.
func (l *Locks) Take(uuid string) bool {
	_, taken := l.taken.LoadOrStore(uuid, true)
	return !taken
}

// IsTaken tells a delete that a create has just taken its object over, as the
// other half of a rename without "moved" does.
func (l *Locks) IsTaken(uuid string) bool {
	_, taken := l.taken.Load(uuid)
	return taken
}

package ironic

import (
	"context"
	"sync"
	"time"
)

const (
	// readsBeforeList is how many objects are read one by one before a list is considered. A configuration with three
	// hosts thus never lists.
	readsBeforeList = 8
	// listLifetime is how long one list serves the refreshes of a run.
	listLifetime = 15 * time.Second
)

// sharedList answers many refreshes from one list call. Each single read adds rowsPerRequest rows to an allowance,
// and a list may fetch only that many. So listing never costs Ironic more than the single reads would have.
type sharedList[T any] struct {
	mu           sync.Mutex
	credit       int
	fleetAtLeast int
	listing      chan struct{} // Not nil during a list call; closed at its end.

	byKey    map[string][]*T
	listedAt time.Time
	writes   uint64 // The client's write count when the list began.
}

// lookup returns the listed objects under a key. If it returns none, the caller must ask Ironic itself.
func (s *sharedList[T]) lookup(ctx context.Context, from Collection[T], keyOf func(*T) string, key string) ([]*T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.credit += rowsPerRequest
	for s.listing != nil {
		listing := s.listing
		s.mu.Unlock()
		select {
		case <-listing:
		case <-ctx.Done():
		}
		s.mu.Lock()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}

	writes := &from.client.writes
	stale := s.byKey == nil || s.writes != writes.Load() || time.Since(s.listedAt) > listLifetime
	if stale {
		s.byKey = nil
		if s.credit < max(readsBeforeList*rowsPerRequest, 2*s.fleetAtLeast) {
			return nil, nil
		}
		if err := s.list(ctx, from, keyOf); err != nil || s.writes != writes.Load() {
			return nil, err
		}
	}
	return s.byKey[key], nil
}

// list is called with the lock held, and releases it during the call.
func (s *sharedList[T]) list(ctx context.Context, from Collection[T], keyOf func(*T) string) error {
	limit := s.credit
	s.credit, s.writes, s.listing = 0, from.client.writes.Load(), make(chan struct{})
	s.mu.Unlock()
	objects, complete, err := from.listUpTo(ctx, nil, limit)
	s.mu.Lock()

	close(s.listing)
	s.listing, s.fleetAtLeast = nil, len(objects)
	if complete {
		s.byKey, s.listedAt = make(map[string][]*T, len(objects)), time.Now()
		for _, object := range objects {
			s.byKey[keyOf(object)] = append(s.byKey[keyOf(object)], object)
		}
	}
	return err
}

func (s *sharedList[T]) get(ctx context.Context, from Collection[T], id string) (*T, error) {
	listed, err := s.lookup(ctx, from, func(object *T) string { return recordOf(object).UUID }, id)
	switch {
	case err != nil:
		return nil, err
	case len(listed) > 0:
		return listed[0], nil
	default:
		return from.Get(ctx, id)
	}
}

// RefreshNode reads a node, from a list shared with other refreshes if there
// are many. The result is never older than this client's last write.
func (c *Client) RefreshNode(ctx context.Context, id string) (*Node, error) {
	return c.nodeLists.get(ctx, c.Nodes(), id)
}

// RefreshAllocation is RefreshNode for an allocation.
func (c *Client) RefreshAllocation(ctx context.Context, id string) (*Allocation, error) {
	return c.allocationLists.get(ctx, c.Allocations(), id)
}

// RefreshPortsOf is RefreshNode for a node's ports.
func (c *Client) RefreshPortsOf(ctx context.Context, nodeUUID string) ([]*Port, error) {
	listed, err := c.portLists.lookup(ctx, c.Ports(), func(port *Port) string { return port.NodeUUID }, nodeUUID)
	if err != nil || len(listed) > 0 {
		return listed, err
	}
	return c.PortsOf(ctx, nodeUUID)
}

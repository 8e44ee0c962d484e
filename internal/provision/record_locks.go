package provision

import (
	"context"
	"sync"
)

// recordLocks holds a channel of one slot for each UUID.
var recordLocks sync.Map

// lockRecord makes the resources that share a node or an allocation take turns.
func lockRecord(ctx context.Context, uuid string) (unlock func(), err error) {
	stored, _ := recordLocks.LoadOrStore(uuid, make(chan struct{}, 1))
	slot, _ := stored.(chan struct{})
	select {
	case slot <- struct{}{}:
		return func() { <-slot }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// takenInThisRun tells a delete that a create has just taken its object over,
// as the other half of a rename without "moved" does.
func (p *Provisioner) takenInThisRun(uuid string) bool {
	_, taken := p.created.Load(uuid)
	return taken
}

package ironic

import (
	"context"
	"net/url"
	"sync"
	"time"
)

const (
	// The pause between two polls is a twelfth of the time that the step has run. Its end is thus noticed at most 8%
	// late, whether it takes seconds or an hour.
	pollDivisor  = 12
	quickestPoll = 100 * time.Millisecond
	slowestPoll  = 10 * time.Second

	// watchesWorthAList is the number of watches from which one list call is cheaper than a read for each.
	watchesWorthAList = 4
	// rowsPerRequest is how many listed rows cost Ironic about as much as one
	// request. It keeps a small configuration from listing a large fleet.
	rowsPerRequest = 20
	// listRestPerWatch lengthens the pause between two lists for each watch, because a list of more nodes costs Ironic
	// more.
	listRestPerWatch = 15 * time.Millisecond
)

// watcher lets all waiting nodes share list calls. It has no goroutine: the
// watch that is due first makes the call for all.
type watcher struct {
	mu           sync.Mutex
	watches      int
	fleetAtLeast int
	listsBegun   int
	listing      bool
	listEnded    chan struct{} // Closed when a list call ends.

	statuses   map[string]Status
	statusList int // The number of the list that gave statuses.
	listedAt   time.Time
}

// Watch follows one node. It is for one goroutine, and must be closed.
type Watch struct {
	client *Client
	uuid   string
	since  time.Time
}

// Watch starts to follow a node.
func (c *Client) Watch(uuid string) *Watch {
	c.watcher.count(1)
	return &Watch{client: c, uuid: uuid, since: time.Now()}
}

// Close ends the watch.
func (w *Watch) Close() { w.client.watcher.count(-1) }

// Quicken goes back to the shortest pause between polls, for a step that has just begun.
func (w *Watch) Quicken() { w.since = time.Now() }

func (w *watcher) count(change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watches += change
	if w.listEnded == nil {
		w.listEnded = make(chan struct{})
	}
}

// Next waits a while and returns a status that was read after Next was called.
func (w *Watch) Next(ctx context.Context) (Status, error) {
	shared := &w.client.watcher
	due := time.Now().Add(min(max(time.Since(w.since)/pollDivisor, quickestPoll), slowestPoll))

	shared.mu.Lock()
	staleList := shared.listsBegun
	for {
		fresh := shared.statusList > staleList
		if status, listed := shared.statuses[w.uuid]; fresh && listed {
			shared.mu.Unlock()
			return status, nil
		}
		rows := shared.watches * rowsPerRequest
		// A node that a list lacks may still exist, so it is read by its UUID.
		alone := fresh || shared.watches < watchesWorthAList || rows <= shared.fleetAtLeast
		wake := due
		if rested := shared.listedAt.Add(min(time.Duration(shared.watches)*listRestPerWatch, slowestPoll)); !alone && rested.After(due) {
			wake = rested
		}

		var timer <-chan time.Time
		switch wait := time.Until(wake); {
		case wait > 0:
			timer = time.After(wait)
		case alone:
			shared.mu.Unlock()
			return w.readAlone(ctx)
		case !shared.listing:
			if err := shared.list(ctx, w.client, rows); err != nil {
				shared.mu.Unlock()
				return Status{}, err
			}
			continue
		}

		listEnded := shared.listEnded
		shared.mu.Unlock()
		select {
		case <-timer:
		case <-listEnded:
		case <-ctx.Done():
			return Status{}, ctx.Err()
		}
		shared.mu.Lock()
	}
}

func (w *Watch) readAlone(ctx context.Context) (Status, error) {
	node, err := w.client.Nodes().Get(ctx, w.uuid)
	if err != nil {
		return Status{}, err
	}
	return node.Status, nil
}

// list is called with the lock held, and releases it during the call.
func (w *watcher) list(ctx context.Context, client *Client, limit int) error {
	w.listing = true
	w.listsBegun++
	w.mu.Unlock()
	nodes, _, err := client.Nodes().listUpTo(ctx, url.Values{"fields": {statusFields}}, limit)
	w.mu.Lock()

	w.listing = false
	close(w.listEnded)
	w.listEnded = make(chan struct{})
	if err != nil {
		return err
	}
	w.statuses = make(map[string]Status, len(nodes))
	for _, node := range nodes {
		w.statuses[node.UUID] = node.Status
	}
	w.statusList, w.listedAt, w.fleetAtLeast = w.listsBegun, time.Now(), len(nodes)
	return nil
}

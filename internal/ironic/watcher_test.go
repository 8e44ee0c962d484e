package ironic

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

// watchStep watches nodes through a step, and requires that each sees its end in good time.
func (r *fleetRig) watchStep(t *testing.T, nodes []string, step, lateness time.Duration) {
	t.Helper()
	end := time.Now().Add(step)
	time.AfterFunc(step, func() {
		for _, uuid := range nodes {
			if err := r.fake.ForceState(uuid, string(Active)); err != nil {
				t.Error(err)
			}
		}
	})
	ctx, cancel := context.WithDeadline(t.Context(), end.Add(lateness))
	defer cancel()
	forEachNode(t, nodes, func(uuid string) error {
		watch := r.Watch(uuid)
		defer watch.Close()
		for {
			if status, err := watch.Next(ctx); err != nil || status.State == Active {
				return err
			}
		}
	})
}

func TestWaitersShareListsOfFewFields(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 100, fakeironic.Options{})
		rig.watchStep(t, rig.nodes, 30*time.Second, 3*time.Second)

		if lists, reads := len(rig.listCalls()), rig.singleReads(""); lists > 21 || reads > 0 {
			t.Errorf("%d lists and %d single reads, want at most 21 and none", lists, reads)
		}
		for _, list := range rig.listCalls() {
			if query := list.Query(); query.Get("fields") != statusFields || query.Has("detail") {
				t.Fatalf("%s asks for more than the status", list)
			}
		}
	})
}

func TestPollingBacksOffOnALongStep(t *testing.T) {
	for _, hosts := range []int{1, 10} {
		synctest.Test(t, func(t *testing.T) {
			rig := newFleetRig(t, hosts, fakeironic.Options{})
			rig.watchStep(t, rig.nodes, 20*time.Minute, 11*time.Second)
			if polls := len(rig.listCalls()) + rig.singleReads(""); polls > 190 {
				t.Errorf("%d hosts: %d polls in 20 minutes, want at most 190", hosts, polls)
			}
		})
	}
}

func TestFewWaitersDoNotListALargeIronic(t *testing.T) {
	for hosts, wantRows := range map[int]int{3: 0, 10: 200} {
		synctest.Test(t, func(t *testing.T) {
			rig := newFleetRig(t, 500, fakeironic.Options{})
			rig.watchStep(t, rig.nodes[500-hosts:], 3*time.Second, time.Second)
			if rows := rig.rowsAskedFor(); rows > wantRows {
				t.Errorf("%d hosts listed %d rows, want at most %d", hosts, rows, wantRows)
			}
		})
	}
}

func (r *fleetRig) rowsAskedFor() (rows int) {
	for _, list := range r.listCalls() {
		limit, _ := strconv.Atoi(list.Query().Get("limit"))
		rows += limit
	}
	return rows
}

func TestAWatchedNodeThatListsHideIsAskedByUUID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 10, fakeironic.Options{})
		rig.fake.HideFromLists(rig.nodes[4])
		rig.watchStep(t, rig.nodes, 5*time.Second, time.Second)
		if hidden, all := rig.singleReads(rig.nodes[4]), rig.singleReads(""); hidden == 0 || all != hidden {
			t.Errorf("%d of %d single reads were of the hidden node, want all", hidden, all)
		}
	})
}

func TestAWatchIgnoresAListThatBeganBeforeItAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 10, fakeironic.Options{})
		rig.onReply = func(req *http.Request) error {
			if isNodeList(req.URL) {
				time.Sleep(2 * time.Second)
			}
			return nil
		}
		forEachNode(t, rig.nodes, func(uuid string) error {
			watch := rig.Watch(uuid)
			defer watch.Close()
			want := Enroll
			if uuid == rig.nodes[0] {
				time.Sleep(time.Second)
				want = Active
				if err := rig.fake.ForceState(uuid, string(want)); err != nil {
					return err
				}
			}
			status, err := watch.Next(t.Context())
			if err == nil && status.State != want {
				return fmt.Errorf("saw %q, want %q", status.State, want)
			}
			return err
		})
	})
}

func TestACancelledLeaderDoesNotFailTheOthers(t *testing.T) {
	type cancelKey struct{}
	for name, read := range map[string]func(context.Context, *fleetRig, string) error{
		"watch": func(ctx context.Context, rig *fleetRig, uuid string) error {
			watch := rig.Watch(uuid)
			defer watch.Close()
			_, err := watch.Next(ctx)
			return err
		},
		"refresh": func(ctx context.Context, rig *fleetRig, uuid string) error {
			_, err := rig.RefreshNode(ctx, uuid)
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			rig := newFleetRig(t, 30, fakeironic.Options{})
			var led atomic.Bool
			rig.onReply = func(req *http.Request) error {
				if isNodeList(req.URL) && !led.Swap(true) {
					time.Sleep(time.Second)
					req.Context().Value(cancelKey{}).(context.CancelFunc)() //nolint:forcetypeassert // Set below.
				}
				return req.Context().Err()
			}
			var cancelled atomic.Int32
			forEachNode(t, rig.nodes, func(uuid string) error {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				err := read(context.WithValue(ctx, cancelKey{}, cancel), rig, uuid)
				if errors.Is(err, context.Canceled) {
					cancelled.Add(1)
					return nil
				}
				return err
			})
			if got := cancelled.Load(); got != 1 {
				t.Errorf("%s: %d were cancelled, want the leader alone", name, got)
			}
		})
	}
}

package ironic

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

func (r *fleetRig) refreshAll(t *testing.T, nodes []string) {
	t.Helper()
	forEachNode(t, nodes, func(uuid string) error {
		node, err := r.RefreshNode(t.Context(), uuid)
		if err == nil && node.UUID != uuid {
			return fmt.Errorf("got node %s", node.UUID)
		}
		return err
	})
}

func TestRefreshesShareLists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 100, fakeironic.Options{})
		for n, uuid := range rig.nodes {
			rig.seed(t, "/v1/ports", Document{"node_uuid": uuid, "address": fmt.Sprintf("52:54:00:00:00:%02x", n)})
		}
		rig.fake.HideFromLists(rig.nodes[50])
		rig.refreshAll(t, rig.nodes)
		forEachNode(t, rig.nodes, func(uuid string) error {
			ports, err := rig.RefreshPortsOf(t.Context(), uuid)
			if err == nil && (len(ports) != 1 || ports[0].NodeUUID != uuid) {
				return fmt.Errorf("got the ports %v", ports)
			}
			return err
		})
		if len(rig.requests) > 20 || rig.singleReads(rig.nodes[50]) != 1 {
			t.Errorf("want at most 20 requests, one of them for the hidden node; got %v", rig.requests)
		}
	})
}

func TestFewRefreshesDoNotListALargeIronic(t *testing.T) {
	for hosts, wantRows := range map[int]int{6: 0, 20: 160} {
		synctest.Test(t, func(t *testing.T) {
			rig := newFleetRig(t, 500, fakeironic.Options{})
			rig.refreshAll(t, rig.nodes[500-hosts:])
			if rows := rig.rowsAskedFor(); rows > wantRows {
				t.Errorf("%d hosts listed %d rows, want at most %d", hosts, rows, wantRows)
			}
		})
	}
}

func TestARefreshIsNeverOlderThanOurLastWrite(t *testing.T) {
	const listTakes = 2 * time.Second
	for _, writeAfter := range []time.Duration{listTakes / 2, 2 * listTakes} {
		synctest.Test(t, func(t *testing.T) {
			rig := newFleetRig(t, 30, fakeironic.Options{})
			rig.onReply = func(req *http.Request) error {
				if isNodeList(req.URL) {
					time.Sleep(listTakes)
				}
				return nil
			}
			var others sync.WaitGroup
			defer others.Wait()
			others.Go(func() { rig.refreshAll(t, rig.nodes) })

			time.Sleep(writeAfter)
			if len(rig.listCalls()) != 1 {
				t.Fatalf("want one list before the write, got %v", rig.listCalls())
			}
			if err := rig.StartMaintenance(t.Context(), rig.nodes[0], ""); err != nil {
				t.Fatal(err)
			}
			if node, err := rig.ForRefresh().RefreshNode(t.Context(), rig.nodes[0]); err != nil || !node.Maintenance {
				t.Errorf("the write at %s was not seen: %v", writeAfter, err)
			}
		})
	}
}

func TestASharedListExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 30, fakeironic.Options{})
		rig.refreshAll(t, rig.nodes)
		if err := rig.fake.ForceState(rig.nodes[0], string(Active)); err != nil {
			t.Fatal(err)
		}
		time.Sleep(16 * time.Second)
		if node, err := rig.RefreshNode(t.Context(), rig.nodes[0]); err != nil || node.State != Active {
			t.Errorf("someone else's change was not seen: %v", err)
		}
	})
}

func TestPagingKeepsFilters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 20, fakeironic.Options{PageLimit: 3})
		for n := 0; n < 20; n += 2 {
			if err := rig.fake.ForceState(rig.nodes[n], string(Active)); err != nil {
				t.Fatal(err)
			}
		}
		nodes, err := rig.Nodes().List(t.Context(), url.Values{"provision_state": {string(Active)}})
		if err != nil || len(nodes) != 10 || len(rig.listCalls()) != 4 {
			t.Fatalf("%d nodes in %d pages, want 10 in 4: %v", len(nodes), len(rig.listCalls()), err)
		}
		for n, node := range nodes {
			if node.UUID != rig.nodes[2*n] {
				t.Errorf("row %d is %s, want %s", n, node.UUID, rig.nodes[2*n])
			}
		}
	})
}

func TestRefreshesGiveUpOnADeadAPIWithinAMinute(t *testing.T) {
	hangFor := func(limit time.Duration) func(*http.Request) error {
		return func(req *http.Request) error {
			return errors.Join(errors.New("no answer"), web.Sleep(req.Context(), limit))
		}
	}
	for death, onReply := range map[string]func(*http.Request) error{
		"refuses":       hangFor(0),
		"drops packets": hangFor(10 * time.Second),
		"hangs":         hangFor(time.Hour),
	} {
		for _, connected := range []bool{false, true} {
			for _, parallelism := range []int{1, 10, 100} {
				t.Run(fmt.Sprintf("%s, connected %t, %d at once", death, connected, parallelism), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						rig := newFleetRig(t, 100, fakeironic.Options{})
						if connected {
							rig.refreshAll(t, rig.nodes[:1])
						}
						rig.onReply = onReply
						start, slots := time.Now(), make(chan struct{}, parallelism)
						forEachNode(t, rig.nodes, func(uuid string) error {
							slots <- struct{}{}
							defer func() { <-slots }()
							if _, err := rig.ForRefresh().RefreshNode(t.Context(), uuid); !IsDown(err) {
								return fmt.Errorf("want an outage, got: %w", err)
							}
							return nil
						})
						if took := time.Since(start); took < 30*time.Second || took > time.Minute {
							t.Errorf("100 reads gave up after %s, want 30 to 60 s", took)
						}
					})
				})
			}
		}
	}
}

func TestOneHungRefreshIsNoOutageForTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFleetRig(t, 2, fakeironic.Options{})
		hung := false
		rig.onReply = func(req *http.Request) error {
			if req.URL.Path == "/v1/nodes/"+rig.nodes[0] && !hung {
				hung = true
				return web.Sleep(req.Context(), time.Hour)
			}
			return nil
		}
		forEachNode(t, rig.nodes, func(uuid string) error {
			for range 10 {
				if _, err := rig.ForRefresh().Nodes().Get(t.Context(), uuid); err != nil {
					return err
				}
				time.Sleep(7 * time.Second)
			}
			return nil
		})
	})
}

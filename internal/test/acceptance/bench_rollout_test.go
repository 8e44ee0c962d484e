package acceptance_test

import (
	"net/http"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// BenchmarkRollout times the reimage of 100 hosts, ten at a time, beside its floor: the same
// writes sent straight to the same Ironic, ten hosts at a time, each followed by its check.
func BenchmarkRollout(b *testing.B) {
	const hosts, budget = 100, 10
	ironic := testbed.NewReal(b, "[fake]\ndeploy_delay = 30\n[conductor]\nworkers_pool_size = 400\n")
	for b.Loop() {
		g := newGroup(b, ironic, hosts, "ready = null", "rollout = null")
		g.configure("one", g.rollout(budget), reimagesInPlace)
		g.w.Run("apply", "-auto-approve", "-parallelism=100")
		g.configure("two", g.rollout(budget), reimagesInPlace)
		earlierWrites, earlierRequests, start := len(ironic.Writes()), len(ironic.Requests()), time.Now()
		g.w.Run("apply", "-auto-approve", "-parallelism=100", "-compact-warnings")
		applied, writes, checks := time.Since(start), ironic.Writes()[earlierWrites:], g.checks
		g.hadAtMostDown(budget)

		var turns errgroup.Group
		turns.SetLimit(budget)
		await, start := awaitByList(ironic), time.Now()
		var nodes []string
		for _, node := range ironic.Call(http.MethodGet, "/v1/nodes", nil).Objects("nodes") {
			nodes = append(nodes, node.Text("uuid"))
			turns.Go(func() error {
				if err := replay(ironic, node.Text("uuid"), writes, await); err != nil {
					return err
				}
				return g.checkThrice(node.Text("name"))
			})
		}
		if err := turns.Wait(); err != nil {
			b.Fatal(err)
		}
		floor := time.Since(start)
		removeDeployed(b, ironic, nodes)

		b.Logf("requests: %v", requestKinds(ironic.Requests()[earlierRequests:]))
		b.ReportMetric(applied.Seconds(), "apply-s")
		b.ReportMetric(floor.Seconds(), "floor-s")
		b.ReportMetric(applied.Seconds()/floor.Seconds(), "apply/floor")
		b.ReportMetric(float64(checks)/hosts, "checks/host")
	}
	b.ReportMetric(0, "ns/op")
}

// checkThrice makes the calls by which the provider finds a host ready.
func (g *group) checkThrice(name string) error {
	for pass := range 3 {
		time.Sleep(time.Duration(min(pass, 1)) * time.Second)
		request, err := http.NewRequestWithContext(g.t.Context(), http.MethodGet, g.health.URL+"/"+name, nil)
		if err != nil {
			return err
		}
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		_ = reply.Body.Close()
	}
	return nil
}

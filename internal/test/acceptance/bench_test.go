package acceptance_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// BenchmarkThreeMasters compares a whole "terraform apply" with its floor: the writes that the
// apply made, sent straight to the same Ironic with each step polled ten times a second.
func BenchmarkThreeMasters(b *testing.B) {
	ironic := testbed.NewReal(b, "[fake]\ninspect_delay = 3\ndeploy_delay = 3\n")
	w := workspace(b, mastersConfig(ironic, filledCache(b)))
	var applied, floor time.Duration
	var requests int

	for b.Loop() {
		earlierWrites, earlierRequests := len(ironic.Writes()), len(ironic.Requests())
		start := time.Now()
		apply(w)
		applied += time.Since(start)
		writes := ironic.Writes()[earlierWrites:]
		requests += len(ironic.Requests()) - earlierRequests

		var nodes []string
		for _, name := range masterNames(ironic) {
			nodes = append(nodes, ironic.Node(name).Text("uuid"))
		}
		w.Run("destroy", "-auto-approve")

		floor += measureFloor(b, ironic, nodes, writes, ironic.AwaitTarget)
	}

	rounds := float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(applied.Seconds()/rounds, "apply-s")
	b.ReportMetric(floor.Seconds()/rounds, "floor-s")
	b.ReportMetric(applied.Seconds()/floor.Seconds(), "apply/floor")
	b.ReportMetric(float64(requests)/rounds, "requests")
}

// measureFloor times the replay of all hosts at once, and removes them again.
func measureFloor(b *testing.B, ironic *testbed.Ironic, nodes []string, writes []testbed.Request, await func(uuid string) error) time.Duration {
	b.Helper()
	var hosts errgroup.Group
	start := time.Now()
	for _, uuid := range nodes {
		hosts.Go(func() error { return replay(ironic, uuid, writes, await) })
	}
	if err := hosts.Wait(); err != nil {
		b.Fatal(err)
	}
	took := time.Since(start)
	removeDeployed(b, ironic, nodes)
	return took
}

func removeDeployed(b *testing.B, ironic *testbed.Ironic, nodes []string) {
	b.Helper()
	for _, uuid := range nodes {
		holds(b, ironic.Node(uuid), fields{"provision_state": "active"})
		// Maintenance lets a deployed node be deleted at once.
		ironic.Call(http.MethodPut, "/v1/nodes/"+uuid+"/maintenance", testbed.Object{"reason": "benchmark"})
		ironic.Call(http.MethodDelete, "/v1/nodes/"+uuid, nil)
	}
}

// replay repeats the accepted writes that concern one node, under the same UUID.
func replay(ironic *testbed.Ironic, uuid string, writes []testbed.Request, await func(uuid string) error) error {
	for _, write := range writes {
		if write.Status/100 != 2 || !strings.Contains(write.Path+write.Reply, uuid) {
			continue
		}
		var body any
		if write.Path == "/v1/nodes" {
			node := testbed.ParseObject(write.Body)
			node["uuid"] = uuid
			body = node
		} else if write.Body != "" {
			body = json.RawMessage(write.Body)
		}
		if status, answer, err := ironic.Try(write.Method, write.Path, body); err != nil {
			return err
		} else if status != write.Status {
			return fmt.Errorf("%s %s: status %d: %v", write.Method, write.Path, status, answer)
		}
		if write.Verb() != "" {
			if err := await(uuid); err != nil {
				return err
			}
		}
	}
	return nil
}

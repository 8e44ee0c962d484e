package acceptance_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// BenchmarkHundredHosts counts the requests of an apply and of the plan after it on a real Ironic,
// and times the apply beside its floor.
func BenchmarkHundredHosts(b *testing.B) {
	const hosts = 100
	ironic := testbed.NewReal(b, "[fake]\ndeploy_delay = 30\n[conductor]\nworkers_pool_size = 400\n")
	for b.Loop() {
		earlierWrites := len(ironic.Writes())
		run := runFleet(b, ironic, workspace(b, fleetConfig(ironic, filledCache(b), hosts)))
		if run.applyRequests > 15*hosts || run.planRequests > 50 {
			b.Errorf("%d requests for the apply and %d for the plan; want at most %d and 50", run.applyRequests, run.planRequests, 15*hosts)
		}

		var nodes []string
		for _, node := range ironic.Call(http.MethodGet, "/v1/nodes", nil).Objects("nodes") {
			nodes = append(nodes, node.Text("uuid"))
		}
		removeDeployed(b, ironic, nodes)
		floor := measureFloor(b, ironic, nodes, ironic.Writes()[earlierWrites:], awaitByList(ironic))

		b.ReportMetric(run.applied.Seconds(), "apply-s")
		b.ReportMetric(floor.Seconds(), "floor-s")
		b.ReportMetric(float64(run.applyRequests)/hosts, "requests/host")
		b.ReportMetric(float64(run.planRequests), "plan-requests")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkFleetGrowth measures the provider's own cost of an apply and a plan at two sizes.
func BenchmarkFleetGrowth(b *testing.B) {
	for _, hosts := range []int{100, 1000} {
		b.Run(fmt.Sprintf("hosts=%d", hosts), func(b *testing.B) {
			for b.Loop() {
				ironic := testbed.FakeOnly(b, "a real Ironic needs too long for 1,000 hosts", fakeironic.Options{StepTime: time.Second})
				w := workspace(b, fleetConfig(ironic, filledCache(b), hosts))
				w.Write("backend.tf", memoryBackend(b))
				usage := w.Meter()
				w.Run("init")

				run, used := runFleet(b, ironic, w), usage()
				if used.PeakMiB >= 200 {
					b.Errorf("the provider took %.0f MiB; want under 200", used.PeakMiB)
				}
				b.ReportMetric(used.CPU.Seconds(), "cpu-s")
				b.ReportMetric(used.PeakMiB, "peak-MiB")
				b.ReportMetric(float64(run.applyRequests)/float64(hosts), "requests/host")
				b.ReportMetric(float64(run.planRequests), "plan-requests")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

type fleetRun struct {
	applied                     time.Duration
	applyRequests, planRequests int
}

// runFleet applies, and then requires an empty plan.
func runFleet(b *testing.B, ironic *testbed.Ironic, w *testbed.Workspace) fleetRun {
	b.Helper()
	before, start := len(ironic.Requests()), time.Now()
	// To print a warning in full, Terraform parses the whole file again.
	w.Run("apply", "-auto-approve", "-parallelism=100", "-compact-warnings")
	applied, between := time.Since(start), len(ironic.Requests())
	w.Run("plan", "-detailed-exitcode", "-parallelism=100")

	requests := ironic.Requests()
	b.Logf("apply: %v\nplan: %v", requestKinds(requests[before:between]), requestKinds(requests[between:]))
	return fleetRun{applied, between - before, len(requests) - between}
}

func requestKinds(requests []testbed.Request) map[string]int {
	uuid := regexp.MustCompile(`[0-9a-f-]{36}`)
	kinds := map[string]int{}
	for _, request := range requests {
		kinds[fmt.Sprintf("%s %s (%d)", request.Method, uuid.ReplaceAllString(request.Path, "*"), request.Status)]++
	}
	return kinds
}

// fleetConfig gives each host its own blocks. With for_each, Terraform decodes every node for each
// deployment that refers to one.
func fleetConfig(ironic *testbed.Ironic, images *testbed.Images, hosts int) string {
	config := []string{providerBlock(ironic, bootstrapHost(images)), imageCacheBlock}
	for n := range hosts {
		name := fmt.Sprintf("host-%d", n)
		config = append(config,
			block(fmt.Sprintf(`resource "ironic_node" %q`, name), text("name", name), fakeHardware,
				fmt.Sprintf(`bmc = { address = "redfish-virtualmedia://%s:%s/redfish/v1/Systems/%d", username = "admin", password = "bmc-secret" }`, images.IP, images.Port, n),
				fmt.Sprintf(`ports = [{ address = "52:54:00:00:%02x:%02x" }]`, n/256, n%256),
				"root_device_hints = { min_size_gigabytes = 120, rotational = false }",
				"inspect = true", "available = true"),
			block(fmt.Sprintf(`resource "ironic_deployment" %q`, name), "node_uuid = ironic_node."+name+".id",
				"instance_info = ironic_image_cache.os.instance_info", text("user_data", masterIgnition)))
	}
	return strings.Join(config, "")
}

// memoryBackend returns a backend block. The local backend rewrites the whole state after each
// resource, which would starve the provider of work.
func memoryBackend(b *testing.B) string {
	b.Helper()
	var mu sync.Mutex
	var state []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Method == http.MethodGet {
			_, _ = w.Write(state)
			return
		}
		var err error
		if state, err = io.ReadAll(r.Body); err != nil {
			b.Error(err)
		}
	}))
	b.Cleanup(server.Close)
	return block("terraform", block(`backend "http"`, text("address", server.URL)))
}

// awaitByList is AwaitTarget from one list a second. A hundred hosts that each polled for
// themselves would slow Ironic down, and so raise the floor.
func awaitByList(ironic *testbed.Ironic) func(uuid string) error {
	var (
		mu       sync.Mutex
		listedAt time.Time
		nodes    []testbed.Object
	)
	listAfter := func(moment time.Time) ([]testbed.Object, error) {
		mu.Lock()
		defer mu.Unlock()
		if listedAt.After(moment) {
			return nodes, nil
		}
		time.Sleep(time.Until(listedAt.Add(time.Second)))
		listedAt = time.Now()
		_, answer, err := ironic.Try(http.MethodGet, "/v1/nodes?fields=uuid,target_provision_state,last_error", nil)
		nodes = answer.Objects("nodes")
		return nodes, err
	}
	return func(uuid string) error {
		for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); {
			listed, err := listAfter(time.Now())
			if err != nil {
				return err
			}
			for _, node := range listed {
				switch {
				case node.Text("uuid") != uuid:
				case node.Get("last_error") != nil:
					return fmt.Errorf("node %s failed: %v", uuid, node)
				case node.Get("target_provision_state") == nil:
					return nil
				}
			}
		}
		return fmt.Errorf("node %s did not reach its target", uuid)
	}
}

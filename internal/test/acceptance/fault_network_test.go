package acceptance_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

var (
	plainVerbs    = []string{"manage", "provide", "active"}
	preparedVerbs = []string{"manage", "clean", "inspect", "provide", "active"}
)

// preparedNode declares an ironic_node.host that takes every step on the way to "available".
func preparedNode(ironic *testbed.Ironic, name string, arguments ...string) string {
	return nodeBlock(name, append(arguments, fakeHardware, "clean = true", "inspect = true", "available = true",
		fmt.Sprintf("ports = [{ address = %q }]", ironic.MAC(1)), `bios_settings = jsonencode([{ name = "Turbo", value = "On" }])`)...)
}

// deployedPool declares hosts that are named after their class, and returns the names.
func deployedPool(t testing.TB, class string, count int, nodeArguments ...string) (config string, names []string) {
	t.Helper()
	for n := range count {
		names = append(names, fmt.Sprintf("%s-%d", class, n))
	}
	counted := fmt.Sprintf("count = %d", count)
	return block(`resource "ironic_node" "pool"`, append(nodeArguments, counted, `name = "`+class+`-${count.index}"`, fakeHardware, "available = true")...) +
		block(`resource "ironic_deployment" "pool"`, counted, "node_uuid = ironic_node.pool[count.index].id", ownImage(emptyCache(t), "os.qcow2")), names
}

func onVerb(verb string) testbed.Fault {
	return testbed.Fault{When: func(r testbed.Request) bool { return r.Verb() == verb }}
}

func acceptedBy(ironic *testbed.Ironic, method, pathSuffix string) int {
	return len(slices.DeleteFunc(ironic.RequestsTo(method, pathSuffix), func(r testbed.Request) bool { return r.Status/100 != 2 }))
}

// converged asserts one node per host, each verb accepted once, and an empty plan.
func converged(t testing.TB, ironic *testbed.Ironic, w *testbed.Workspace, verbs []string, hosts ...string) {
	t.Helper()
	equal(t, "nodes enrolled", acceptedBy(ironic, http.MethodPost, "/nodes"), len(hosts))
	for _, host := range hosts {
		holds(t, ironic.Node(host), fields{"provision_state": "active"})
		receivedVerbs(t, ironic, host, verbs...)
	}
	plansNothing(t, w)
}

func TestFaultAFifthOfAllRequestsFail(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	dice := rand.New(rand.NewPCG(5, 5)) //nolint:gosec // Runs must repeat.
	spoilt := make(chan int, 10_000)
	for n, fault := range []testbed.Fault{
		{Status: http.StatusInternalServerError}, {Status: http.StatusServiceUnavailable}, {Reset: true}, {LoseReply: true},
	} {
		// Each takes a twentieth of all requests, from those that the earlier ones let pass.
		fault.When = func(testbed.Request) bool { return dice.IntN(20-n) == 0 }
		fault.Before = func() { spoilt <- n }
		ironic.Inject(fault)
	}
	pool, hosts := deployedPool(t, ironic.Name("host"), 5, "inspect = true",
		fmt.Sprintf(`ports = [{ address = "%s${count.index}" }]`, strings.TrimSuffix(ironic.MAC(0), "0")))
	w := workspace(t, providerBlock(ironic)+pool)

	apply(w)
	converged(t, ironic, w, []string{"manage", "inspect", "provide", "active"}, hosts...)
	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, hosts...)
	kinds := map[int]bool{}
	t.Logf("%d of %d requests were spoilt", len(spoilt), len(ironic.Requests()))
	for len(spoilt) > 0 {
		kinds[<-spoilt] = true
	}
	equal(t, "kinds of failure met", len(kinds), 4)
}

func TestFaultOutageInTheMiddleOfADeploy(t *testing.T) {
	// The outage runs while the test waits for its turn among the parallel ones.
	ironic := testbed.NewSlow(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+availableNodeBlock(name)+deploymentBlock(ownImage(emptyCache(t), "os.qcow2")))
	outage := onVerb("active")
	outage.Times, outage.After = 1, func() {
		ironic.Inject(testbed.Fault{Reset: true})
		time.AfterFunc(35*time.Second, ironic.ClearFaults)
	}
	ironic.Inject(outage)
	running := startApply(t, w)
	t.Parallel()

	running.succeeds()
	if !slices.ContainsFunc(ironic.Requests(), func(r testbed.Request) bool { return r.Status == 0 }) {
		t.Error("no request met the outage")
	}
	converged(t, ironic, w, plainVerbs, name)
}

func TestFaultEveryWriteLosesItsReply(t *testing.T) {
	t.Parallel()
	ironic, images := testbed.New(t), emptyCache(t)
	name, class := ironic.Name("host"), ironic.Name("class")
	// A write that is sent again at once gets its reply, or none could ever end.
	var previous string
	ironic.Inject(testbed.Fault{LoseReply: true, When: func(r testbed.Request) bool {
		write := r.Method + r.Path + r.Body
		if r.Method == http.MethodGet || write == previous {
			return false
		}
		previous = write
		return true
	}})
	config := func(power, image string) string {
		return providerBlock(ironic) + preparedNode(ironic, name, text("resource_class", class), text("target_power_state", power), `traits = ["CUSTOM_A"]`) +
			allocationBlock(class, "candidate_nodes = [ironic_node.host.id]") +
			allocatedDeployment(ownImage(images, image)+"\n  on_change = \"rebuild\"")
	}
	w := workspace(t, config("power off", "old.qcow2"))

	apply(w)
	converged(t, ironic, w, preparedVerbs, name)
	equal(t, "ports", len(ironic.Ports(name)), 1)
	equal(t, "allocations made", acceptedBy(ironic, http.MethodPost, "/allocations"), 1)

	w.Write("main.tf", config("power on", "new.qcow2"))
	apply(w)
	w.Write("main.tf", config("rebooting", "new.qcow2"))
	apply(w)
	equal(t, "power requests", acceptedBy(ironic, http.MethodPut, "/states/power"), 3)
	plansNothing(t, w)

	w.Run("destroy", "-auto-approve")
	receivedVerbs(t, ironic, name, slices.Concat(preparedVerbs, []string{"rebuild", "deleted"})...)
	nodesAreGone(t, ironic, name)
	equal(t, "allocations after destroy", allocationsOfClass(ironic, class), nil)
}

func TestFaultOnFirstContactPassesWithAShortTimeout(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ timeout, status int }{
		{0, http.StatusInternalServerError}, {1, http.StatusInternalServerError}, {0, http.StatusTooManyRequests},
	} {
		t.Run(fmt.Sprintf("timeout %d, status %d", row.timeout, row.status), func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			name := ironic.Name("host")
			ironic.Inject(testbed.Fault{Status: row.status, Times: 1})
			ironic.Inject(testbed.Fault{PathSuffix: "/drivers", Status: row.status, Times: 1})
			apply(workspace(t, providerBlock(ironic, fmt.Sprintf("timeout = %d", row.timeout))+nodeBlock(name, fakeHardware)))
			holds(t, ironic.Node(name), fields{"provision_state": "enroll"})
		})
	}
}

func TestFaultNodesThatListsOmitAreAskedByUUID(t *testing.T) {
	t.Parallel()
	ironic := testbed.NewSlow(t)
	ironic.Inject(testbed.Fault{Method: http.MethodGet, PathSuffix: "/nodes", Status: http.StatusOK, Body: `{"nodes":[]}`})
	pool, hosts := deployedPool(t, ironic.Name("host"), 9)
	w := workspace(t, providerBlock(ironic)+pool)

	apply(w)
	converged(t, ironic, w, plainVerbs, hosts...)
	if len(ironic.RequestsTo(http.MethodGet, "/nodes")) == 0 {
		t.Error("nothing was listed, so no node was missed")
	}
}

package acceptance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// group is a rollout group of running hosts. A web server stands in for their services:
// each is down from a verb that takes its host down until it is asked after the host is active.
type group struct {
	t      testing.TB
	ironic *testbed.Ironic
	images *testbed.Images
	w      *testbed.Workspace
	names  []string
	health *httptest.Server

	mu sync.Mutex
	// broken holds the hosts, and the images, whose service does not come up.
	broken, down     map[string]bool
	mostDown, checks int
}

func newGroup(t testing.TB, ironic *testbed.Ironic, hosts int, arguments ...string) *group {
	t.Helper()
	g := &group{t: t, ironic: ironic, images: emptyCache(t), w: workspace(t, ""), broken: map[string]bool{}, down: map[string]bool{}}
	for i := range hosts {
		g.names = append(g.names, ironic.Name(fmt.Sprint("member-", i)))
	}
	g.health = httptest.NewServer(http.HandlerFunc(g.answer))
	t.Cleanup(g.health.Close)
	g.configure("one", arguments...)
	g.w.Run("apply", "-auto-approve", "-compact-warnings", fmt.Sprint("-parallelism=", hosts))

	names := map[string]string{}
	for _, name := range g.names {
		names["/v1/nodes/"+ironic.Node(name).Text("uuid")+"/states/provision"] = name
	}
	ironic.Inject(testbed.Fault{When: func(r testbed.Request) bool {
		if r.Verb() == "deleted" || r.Verb() == "rebuild" || r.Verb() == "service" {
			g.with(func() {
				g.down[names[r.Path]] = true
				g.mostDown = max(g.mostDown, len(g.down))
			})
		}
		return false
	}})
	return g
}

func (g *group) with(use func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	use()
}

func (g *group) setBroken(broken bool, what ...string) {
	g.with(func() {
		for _, name := range what {
			g.broken[name] = broken
		}
	})
}

func (g *group) answer(w http.ResponseWriter, r *http.Request) {
	name, serves := path.Base(r.URL.Path), false
	g.with(func() { g.checks, serves = g.checks+1, !g.down[name] && !g.broken[name] })
	if !serves {
		_, node, _ := g.ironic.Try(http.MethodGet, "/v1/nodes/"+name+"?fields=provision_state,instance_info", nil) //nolint:contextcheck // It ends with the test.
		g.with(func() {
			if serves = node.Text("provision_state") == "active" && !g.broken[name] && !g.broken[path.Base(node.Text("instance_info", "image_source"))]; serves {
				delete(g.down, name)
			}
		})
	}
	if !serves {
		http.Error(w, "no leader", http.StatusServiceUnavailable)
	}
}

var hostName = regexp.MustCompile(`\bNAME\b`)

// configure writes the hosts with an image. An argument takes the place of the usual one of its name, and NAME stands for the host's.
func (g *group) configure(image string, arguments ...string) {
	for _, usual := range []string{ownImage(g.images, image), g.ready("1m"), g.rollout(1)} {
		name, _, _ := strings.Cut(usual, "=")
		if !slices.ContainsFunc(arguments, func(argument string) bool { return strings.HasPrefix(argument, name) }) {
			arguments = append(arguments, usual)
		}
	}
	config := providerBlock(g.ironic)
	for i, name := range g.names {
		config += block(fmt.Sprintf(`resource "ironic_node" "m%d"`, i), text("name", name), fakeHardware, "available = true") +
			hostName.ReplaceAllString(block(fmt.Sprintf(`resource "ironic_deployment" "m%d"`, i), append(arguments, fmt.Sprintf("node_uuid = ironic_node.m%d.id", i))...), name)
	}
	g.w.Write("main.tf", config)
}

func (g *group) ready(timeout string) string {
	return fmt.Sprintf("ready = { url = %q, timeout = %q }", g.health.URL+"/NAME", timeout)
}

func (g *group) rollout(budget int, more ...string) string {
	return fmt.Sprintf("rollout = { %s }", strings.Join(append(more, text("group", g.ironic.Name("group")), fmt.Sprint("max_unavailable = ", budget)), ", "))
}

// received checks each host's verbs since its first deploy, in any order of the hosts.
func (g *group) received(want ...string) {
	g.t.Helper()
	var got []string
	for _, name := range g.names {
		got = append(got, strings.Join(g.ironic.Verbs(name)[3:], " "))
	}
	equal(g.t, "verbs since the first deploy", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (g *group) hadAtMostDown(want int) {
	g.t.Helper()
	g.with(func() { equal(g.t, "the most hosts down at once", g.mostDown, want) })
}

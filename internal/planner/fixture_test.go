package planner

import (
	"net/http"
	"slices"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// world is a fake Ironic with the running hosts a, b and c and the available node spare, and a folder for plans' records.
type world struct {
	t       *testing.T
	ironic  *testbed.Ironic
	images  *testbed.Images
	dataDir string
	uuids   map[string]string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{
		t: t, ironic: testbed.FakeOnly(t, "unit tests start no Ironic", fakeironic.Options{}), images: testbed.NewImages(t, "127.0.0.1"),
		dataDir: t.TempDir(), uuids: map[string]string{},
	}
	for _, name := range []string{"a", "b", "c", "spare"} {
		w.uuids[name] = w.ironic.Enrol(name)
		w.ironic.Provision(name, "manage", "provide")
		if name != "spare" {
			w.ironic.Set(name, "/instance_info", w.image("one"))
			w.ironic.Provision(name, "active")
		}
	}
	return w
}

func (w *world) image(name string) ironic.Document {
	return ironic.Document{"image_source": w.images.URL + "/" + name, "image_checksum": w.images.AddImage("/"+name, name)}
}

// run is the planner of one Terraform command.
func (w *world) run() *Planner {
	return &Planner{
		Policy: plan.Policy{AllowWipe: true},
		Client: ironic.New(ironic.Config{Endpoint: w.ironic.URL + "/v1/", HTTP: &http.Client{}}),
		Caches: &imagecache.Caches{Web: &http.Client{}, Mirrors: &http.Client{}},
		Record: planrecord.In(w.dataDir),
	}
}

// wanted is the configuration that a running host was deployed from.
func (w *world) wanted(host string) Wanted {
	return Wanted{Settings: plan.Settings{Node: w.uuids[host], Content: plan.Content{InstanceInfo: w.image("one")}}}
}

// deployed is a deployment in state, before a refresh.
func (w *world) deployed(host string) plan.Deployed {
	have := plan.Deployed{Settings: w.wanted(host).Settings, UUID: w.uuids[host], NodeName: host}
	have.State = ironic.Active
	return have
}

func (w *world) refreshed(p *Planner, have plan.Deployed) plan.Deployed {
	w.t.Helper()
	refresh, err := p.RefreshDeployment(w.t.Context(), have)
	if err != nil {
		w.t.Fatal(err)
	}
	have.Notes = refresh.Notes
	return have
}

func (w *world) update(p *Planner, have plan.Deployed, want Wanted) plan.Decision {
	w.t.Helper()
	decision, err := p.UpdateDeployment(w.t.Context(), have, want)
	if err != nil {
		w.t.Fatal(err)
	}
	return decision
}

// enrolled is a node in state, before a refresh.
func (w *world) enrolled(host string) plan.Enrolled {
	return plan.Enrolled{NodeSettings: plan.NodeSettings{Name: host, Label: host, OnDestroy: plan.NodeDelete}, UUID: w.uuids[host]}
}

func (w *world) refreshedNode(p *Planner, have plan.Enrolled) plan.Enrolled {
	w.t.Helper()
	refresh, err := p.RefreshNode(w.t.Context(), have)
	if err != nil {
		w.t.Fatal(err)
	}
	have.NodeNotes = refresh.Notes
	return have
}

// refusals returns the summaries of the errors, each once.
func refusals(notices plan.Notices) (summaries []string) {
	for _, notice := range notices {
		if notice.Error {
			summaries = append(summaries, notice.Summary)
		}
	}
	slices.Sort(summaries)
	return slices.Compact(summaries)
}

package planner

import (
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision/allocation"
)

// orders returns every order of the steps.
func orders(steps []string) (all [][]string) {
	if len(steps) == 1 {
		return [][]string{steps}
	}
	for i, first := range steps {
		for _, rest := range orders(slices.Delete(slices.Clone(steps), i, i+1)) {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}

// steps has, by name, the refresh and plan of one resource. They concern host a, unless they name another.
func (w *world) steps(p *Planner) map[string]func() plan.Notices {
	ctx := w.t.Context()
	create := func(node string) func() plan.Notices {
		return func() plan.Notices {
			want := w.wanted("a")
			want.Node = node
			decision, _ := p.CreateDeployment(ctx, want, DeploymentMemo{})
			return decision.Notices
		}
	}
	destroy := func(forgets bool) func() plan.Notices {
		return func() plan.Notices {
			have := w.deployed("a")
			have.Forgets = forgets
			notices, _ := p.DestroyDeployment(w.refreshed(p, have))
			return notices
		}
	}
	createNode := func(name string) func() plan.Notices {
		return func() plan.Notices {
			return p.CreateNode(ctx, w.enrolled(name).NodeSettings, nil, NodeMemo{}).Notices
		}
	}
	destroyNode := func(onDestroy plan.NodeOnDestroy) func() plan.Notices {
		return func() plan.Notices {
			have := w.enrolled("a")
			have.OnDestroy = onDestroy
			notices, _ := p.DestroyNode(w.refreshedNode(p, have))
			return notices
		}
	}
	allocate := func(spec allocation.Spec) func() plan.Notices {
		return func() plan.Notices {
			_, notices := p.CreateAllocation(ctx, &spec, "")
			return notices
		}
	}
	release := func(host string) func() plan.Notices {
		return func() plan.Notices {
			return p.DestroyAllocation(ctx, allocation.Spec{ResourceClass: "metal"}, w.uuids[host])
		}
	}
	return map[string]func() plan.Notices{
		"keep":            func() plan.Notices { return w.update(p, w.refreshed(p, w.deployed("a")), w.wanted("a")).Notices },
		"create":          create(w.uuids["a"]),
		"create by name":  create("a"),
		"create on spare": create(w.uuids["spare"]),
		"destroy":         destroy(false),
		"forget":          destroy(true),

		"create node":         createNode("a"),
		"create another node": createNode("new"),
		"destroy node":        destroyNode(plan.NodeDelete),
		"forget node":         destroyNode(plan.NodeForget),

		"allocate":               allocate(allocation.Spec{ResourceClass: "metal"}),
		"allocate another class": allocate(allocation.Spec{ResourceClass: "storage"}),
		"release":                release("a"),
		"release spare":          release("spare"),
	}
}

func TestConflictsAreFoundInAnyOrderOfPlanning(t *testing.T) {
	const renamed = "Resource renamed without a moved block"
	w := newWorld(t)
	for steps, want := range map[string]string{
		"destroy, create":          renamed,
		"destroy, create by name":  renamed,
		"destroy, create on spare": "",
		"forget, create":           "",
		"keep, create":             "Two deployments for host a",
		"keep, create by name":     "Two deployments for host a",
		"keep, create on spare":    "",

		"keep, destroy node":                         "Node a is destroyed while a deployment is on it",
		"keep, forget node":                          "",
		"destroy, destroy node":                      "",
		"destroy, destroy node, create another node": "",
		"destroy, destroy node, create node":         renamed,
		"forget, forget node, create node":           "",
		"destroy, forget node, create node":          renamed,

		"release, allocate":               renamed,
		"release, allocate another class": "",
		"release spare, allocate":         "",
	} {
		for _, order := range orders(strings.Split(steps, ", ")) {
			p := w.run()
			w.refreshed(p, w.deployed("c")) // A plan with no refresh at all is judged as the planning during an apply.
			var notices plan.Notices
			for _, step := range order {
				notices = append(notices, w.steps(p)[step]()...)
			}
			if got := strings.Join(refusals(notices), "; "); got != want {
				t.Errorf("%q: got %q, want %q", order, got, want)
			}
		}
	}
}

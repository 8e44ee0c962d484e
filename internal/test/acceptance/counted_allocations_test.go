package acceptance_test

import (
	"fmt"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// countedHosts declares nodes, nameless allocations and deployments, count of each. The last two have the label.
func countedHosts(class, label, image string, count int, candidates string) string {
	counted := fmt.Sprint("count = ", count)
	return allocatableNodes(class, count) +
		block(`resource "ironic_allocation" "`+label+`"`, counted, text("resource_class", class), "candidate_nodes = "+candidates) +
		block(`resource "ironic_deployment" "`+label+`"`, counted, "node_uuid = ironic_allocation."+label+"[count.index].node_uuid", image)
}

func TestScalingInFailsThePlanWhereTheLastAllocationHoldsAnotherNode(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class, image := ironic.Name("class"), ownImage(emptyCache(t), "os.qcow2")
	config := func(count int) string {
		return providerBlock(ironic) + countedHosts(class, "master", image, count, "[reverse(ironic_node.pool[*].id)[count.index]]")
	}
	w := workspace(t, config(3))
	apply(w)
	writes := len(ironic.Writes())

	mentions(t, refusedPlan(t, w, config(2)), "Node "+class+"-2 is destroyed while a deployment is on it", "for_each")
	w.Write("main.tf", config(3))
	plansNothing(t, w)
	equal(t, "writes", ironic.Writes()[writes:], nil)
}

func TestNamelessAllocationsThatAreRenamedNeedMovedBlocks(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	class, image := ironic.Name("class"), ownImage(emptyCache(t), "os.qcow2")
	config := func(label string) string {
		return providerBlock(ironic) + countedHosts(class, label, image, 2, "ironic_node.pool[*].id")
	}
	w := workspace(t, config("master"))
	apply(w)
	writes := len(ironic.Writes())

	mentions(t, refusedPlan(t, w, config("renamed")), "renamed without a moved block", "ironic_allocation", "the same host, "+class+"-")
	w.Write("moved.tf", block("moved", "from = ironic_allocation.master", "to = ironic_allocation.renamed")+
		block("moved", "from = ironic_deployment.master", "to = ironic_deployment.renamed"))
	mentions(t, apply(w), "0 added, 0 changed, 0 destroyed")
	equal(t, "writes", ironic.Writes()[writes:], nil)
}

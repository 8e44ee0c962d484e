package planner

import (
	"cmp"
	"sync"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// change is what the plan does with a resource in state.
type change int

const (
	// unplanned is a resource that has been refreshed and not planned yet. A tainted one stays so, since Terraform then
	// shows the provider only the create.
	unplanned change = iota
	kept
	replaced
	destroyed
)

type nodeEntry struct {
	have   plan.Enrolled
	change change
	// want is set once the node, or its replacement, is planned.
	want               *plan.NodeSettings
	cleaned, refreshed bool
	// downtime is set for work that waits for the deployment's turn.
	downtime marker.Reason
}

type deploymentEntry struct {
	have   plan.Deployed
	change change
	// leaves says that its host is undeployed, and not deployed again by the same resource.
	leaves bool
	// inPlace says that Terraform updates it, and so leaves it on its node until after all destroys.
	inPlace             bool
	refreshed, imported bool
}

// ledger is what one plan, or one apply, has seen so far.
type ledger struct {
	mu        sync.Mutex
	refreshed bool

	// sites is keyed by both UUID and name.
	sites       map[string]plan.Site
	nodes       map[string]*nodeEntry
	deployments map[string]*deploymentEntry
	// gone holds the UUIDs of the nodes that a refresh removed from state.
	gone map[string]bool

	// newNodes and newSites hold the nodes and the deployments that the plan creates, except those known to be replacements.
	// newSites is keyed by node_uuid.
	newNodes []plan.NodeSettings
	newSites map[string]bool
	// emptyNodes names the nodes that are created and run nothing. cleansEmptyNodes says that one of them may be erased.
	emptyNodes       []string
	cleansEmptyNodes bool
	// allocates says that an allocation is created, which may pick any node.
	// reallocated holds the nodes whose allocation is replaced.
	allocates   bool
	reallocated map[string]bool
	// newAllocations holds the Spec.Request of each nameless allocation that is created. endedAllocations maps that of each
	// one that is destroyed to its running host. A request in both is a rename without a moved block.
	newAllocations   map[string]bool
	endedAllocations map[string]string

	// replacedAhead holds the nodes whose create half has come first, so that their deposed deployments have nothing left to destroy.
	replacedAhead map[string]bool

	together plan.Together
	machines plan.Machines
	// promises holds the Memo.Promises of each destroy that is done.
	promises map[string]bool
	// images is keyed by URL.
	images map[string]*imageEntry
}

// with is the only way in to the ledger.
func (l *ledger) with(use func(*ledger)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sites == nil {
		l.sites, l.nodes, l.deployments = map[string]plan.Site{}, map[string]*nodeEntry{}, map[string]*deploymentEntry{}
		l.gone, l.newSites, l.reallocated, l.promises = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
		l.newAllocations, l.endedAllocations = map[string]bool{}, map[string]string{}
		l.replacedAhead = map[string]bool{}
		l.images = map[string]*imageEntry{}
	}
	use(l)
}

func (l *ledger) node(have plan.Enrolled) *nodeEntry {
	entry := cmp.Or(l.nodes[have.UUID], &nodeEntry{})
	entry.have, l.nodes[have.UUID] = have, entry
	return entry
}

func (l *ledger) deployment(have plan.Deployed) *deploymentEntry {
	entry := cmp.Or(l.deployments[have.Key()], &deploymentEntry{})
	entry.have, l.deployments[have.Key()] = have, entry
	return entry
}

func (l *ledger) isNewSite(have plan.Deployed) bool {
	return l.newSites[have.UUID] || (have.NodeName != "" && l.newSites[have.NodeName])
}

// conflicts compares one host's resources in state with all that the plan creates.
// It runs after each of them is planned, so the order does not matter.
func (l *ledger) conflicts(nodeUUID string) plan.Notices {
	undeployed, node := false, l.nodes[nodeUUID]
	for _, entry := range l.deployments {
		have := entry.have
		if have.UUID != nodeUUID || have.Taken {
			continue
		}
		leaves := entry.leaves && have.IsUndeployedOnDestroy()
		switch undeployed = undeployed || leaves; {
		case leaves && l.isNewSite(have):
			return plan.RefuseRename("ironic_deployment", have.Label(), "that node")
		case entry.change == kept && have.Runs() && !entry.leaves && l.isNewSite(have):
			return plan.RefuseSecondDeployment(have.Label())
		case entry.inPlace && have.Runs() && node != nil && node.change == destroyed && node.have.IsDeletedOnDestroy():
			return plan.RefuseNodeInUse(have.Label())
		}
	}
	if node == nil || node.change != destroyed || node.have.Taken || (node.have.OnDestroy == plan.NodeForget && !undeployed && node.have.Lost == "") {
		return nil
	}
	for _, created := range l.newNodes {
		if shared := plan.SameMachine(node.have, created); shared != "" {
			return plan.RefuseRename("ironic_node", node.have.Label, shared)
		}
	}
	return nil
}

// Saw notes a node, so that later plans of this run need not ask for it.
func (p *Planner) Saw(node *ironic.Node) {
	site := plan.SiteOf(node)
	p.ledger.with(func(l *ledger) { l.sites[site.UUID], l.sites[site.Label] = site, site })
}

// NameOf returns a node's name if this run has seen it, or else the ID.
func (p *Planner) NameOf(id string) (name string) {
	p.ledger.with(func(l *ledger) { name = cmp.Or(l.sites[id].Label, id) })
	return name
}

// Destroyed notes that the destroy half of a replacement is done. Terraform
// plans the create again, and it must get the same disk_action.
func (p *Planner) Destroyed(promises []string) {
	p.ledger.with(func(l *ledger) {
		for _, promise := range promises {
			l.promises[promise] = true
		}
	})
}

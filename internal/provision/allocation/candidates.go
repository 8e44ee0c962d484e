package allocation

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// candidatesShown keeps the error for a large resource class readable.
const candidatesShown = 25

type candidateOutlook int

const (
	candidateUnfit candidateOutlook = iota
	candidateCleaning
	candidateFree
)

// candidate is a node as an allocation sees it.
type candidate struct {
	label   string
	outlook candidateOutlook
	reasons []string
}

// judgeCandidate applies the rules of Ironic's allocator, whose own error names no node.
func judgeCandidate(node *ironic.Node, spec Spec) candidate {
	judged := candidate{label: node.Label()}
	objectIf := func(applies bool, format string, args ...any) {
		if applies {
			judged.reasons = append(judged.reasons, fmt.Sprintf(format, args...))
		}
	}
	running := node.Running()
	cleaning := running == ironic.VerbProvide || running == ironic.VerbUndeploy
	missing := slices.DeleteFunc(slices.Clone(spec.Traits), func(trait string) bool { return slices.Contains(node.Traits, trait) })
	reserved := node.InstanceUUID != "" && running != ironic.VerbUndeploy

	objectIf(node.State != ironic.Available && !cleaning, "is %q, not \"available\"", node.State)
	objectIf(node.Maintenance, "is in maintenance (%s)", cmp.Or(node.MaintenanceReason, "no reason given"))
	objectIf(node.ResourceClass != spec.ResourceClass, "has resource class %q, not %q", node.ResourceClass, spec.ResourceClass)
	objectIf(len(missing) > 0, "lacks the traits %s", strings.Join(missing, ", "))
	objectIf(reserved && node.AllocationUUID != "", "is reserved by allocation %s", node.AllocationUUID)
	objectIf(reserved && node.AllocationUUID == "", "is reserved for instance %s", node.InstanceUUID)
	objectIf(node.IsChild(), "is a child of node %s", node.Parent())
	objectIf(node.Parent() == node.UUID, "cannot be allocated, because %s (give the deployment the node's own id, or use an Ironic without that defect)", ironic.OwnParentDefect)
	objectIf(node.PowerState == "" && !cleaning, "has an unknown power state (check its BMC, or set target_power_state)")

	switch {
	case len(judged.reasons) > 0:
	case cleaning:
		judged.outlook, judged.reasons = candidateCleaning, []string{"is still cleaning"}
	default:
		judged.outlook, judged.reasons = candidateFree, []string{"looks free, but Ironic did not take it (it may be locked, or have another owner)"}
	}
	return judged
}

type candidateList []candidate

func readCandidates(ctx context.Context, run *provision.Run, request creation) (candidates candidateList, err error) {
	var nodes []*ironic.Node
	if len(request.Candidates) == 0 {
		if nodes, err = run.Client.Nodes().List(ctx, url.Values{"resource_class": {request.ResourceClass}}); err != nil {
			return nil, err
		}
	}
	for _, id := range request.Candidates {
		node, err := run.Client.Nodes().Get(ctx, id)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		candidates = append(candidates, judgeCandidate(node, request.Spec))
	}
	return candidates, nil
}

func (l candidateList) has(outlook candidateOutlook) bool {
	return slices.ContainsFunc(l, func(c candidate) bool { return c.outlook == outlook })
}

func (l candidateList) explain(request creation) string {
	if len(l) == 0 {
		return fmt.Sprintf("No node with the resource class %q was found. Set a node's resource_class, then apply again", request.ResourceClass)
	}
	var lines strings.Builder
	for _, c := range l[:min(len(l), candidatesShown)] {
		fmt.Fprintf(&lines, "- Node %s %s.\n", c.label, strings.Join(c.reasons, ", and "))
	}
	if len(l) > candidatesShown {
		fmt.Fprintf(&lines, "- %d more nodes are not shown.\n", len(l)-candidatesShown)
	}
	return lines.String() + "\nMake one of them fit, then apply again"
}

package ironic

import "regexp"

// OwnParentDefect explains why a node is its own parent_node.
const OwnParentDefect = "Debian's Ironic 29.0.5 makes every node that is updated its own parent_node"

// OwnParentAdvice is the way round a lock for which LocksItself is true.
const OwnParentAdvice = OwnParentDefect + ", and then waits for the node's own lock to change its power. " +
	`Set driver_info = { has_dedicated_power_supply = "true" } on the node, or use an Ironic without that defect`

var relativeLocked = regexp.MustCompile(`Node (\S+) (?:parent|child)_node (\S+) is presently locked`)

// LocksItself reports whether a message of Ironic's says that a node waits for
// itself, as its own parent or child. No later try can succeed.
func LocksItself(message string) bool {
	nodes := relativeLocked.FindStringSubmatch(message)
	return nodes != nil && nodes[1] == nodes[2]
}

// Parent returns the UUID in parent_node, or "".
func (n *Node) Parent() string { return n.Fields.Text("parent_node") }

// IsChild reports whether the node is part of another one.
func (n *Node) IsChild() bool { return n.Parent() != "" && n.Parent() != n.UUID }

package ironic

import "regexp"

// OwnParentDefect explains why a node is its own parent_node.
const OwnParentDefect = "Debian's Ironic 29.0.5 makes every node that is updated its own parent_node"

// OwnPowerKey is the key of driver_info that works around OwnParentDefect. With it, Ironic does not try to power a
// node's parent first.
const OwnPowerKey = "has_dedicated_power_supply"

// OwnParentAdvice tells the user what to do about an error for which LocksItself is true.
const OwnParentAdvice = OwnParentDefect + ", and then waits for the node's own lock to change its power. The provider sets " +
	`driver_info = { ` + OwnPowerKey + ` = "true" } by itself where it can see that. Set it on the node, or use an Ironic without that defect`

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

// WouldLockItself reports whether the node needs OwnPowerKey.
func (n *Node) WouldLockItself() bool {
	return n.Parent() == n.UUID && !n.HidesDriverInfo() && n.DriverInfo()[OwnPowerKey] == nil
}

package ironic

import (
	"slices"
	"strings"
	"time"
)

// Agent is what Ironic has noted of the agent on a node's host. Under fast track the agent stays up between steps, and
// Ironic decides by these notes whether to use it again. All of it is zero for a user who may not see them.
type Agent struct {
	// URL is set by a heartbeat. Ironic removes it when it powers the host off, and when a step fails.
	URL string
	// HeardAt is the last heartbeat, PoweredAt is the last change of power that Ironic made, and InspectedAt is the end
	// of the last inspection. All three are by Ironic's clock.
	HeardAt, PoweredAt, InspectedAt time.Time
	// TokenOnCD says that the agent's token was made for a virtual CD. Such a token outlasts a power off.
	TokenOnCD bool
}

// Agent returns Ironic's notes of the node's agent.
func (n *Node) Agent() Agent {
	notes := n.Fields.Object("driver_internal_info")
	// Ironic writes these in UTC, with no zone. A time that is missing stays zero.
	heard, _ := time.Parse("2006-01-02T15:04:05", notes.Text("agent_last_heartbeat"))
	powered, _ := time.Parse("2006-01-02T15:04:05", notes.Text("last_power_state_change"))
	inspected, _ := time.Parse(time.RFC3339, n.InspectedAt)
	return Agent{URL: notes.Text("agent_url"), HeardAt: heard, PoweredAt: powered, InspectedAt: inspected, TokenOnCD: notes["agent_secret_token_pregenerated"] != nil}
}

// Boot tells this boot of the agent from any other.
func (a Agent) Boot() string { return a.PoweredAt.Format(time.RFC3339Nano) }

// InspectsByAgent reports whether an inspection boots the host. Other interfaces only ask the BMC.
func (n *Node) InspectsByAgent() bool {
	return slices.Contains([]string{"agent", "inspector"}, n.Interface("inspect"))
}

// BootsByPXE reports whether the host fetches its agent by PXE or iPXE, and not as a CD.
func (n *Node) BootsByPXE() bool { return strings.HasSuffix(n.Interface("boot"), "pxe") }

// HasAgent reports whether Ironic cleans and deploys the host with its agent. Fake hardware has none, nor has a node
// that is deployed by Ansible or Anaconda.
func (n *Node) HasAgent() bool {
	return n.Interface("boot") != "fake" && slices.Contains([]string{"direct", "custom-agent", "ramdisk", "bootc", "autodetect"}, n.Interface("deploy"))
}

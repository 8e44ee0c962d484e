package ironic

import (
	"cmp"
	"context"
	"net/http"
	"strings"
)

// Status is the part of a node that changes while it works.
type Status struct {
	Name              string `json:"name"`
	State             State  `json:"provision_state"`
	Target            State  `json:"target_provision_state"`
	StateChangedAt    string `json:"provision_updated_at"`
	LastError         string `json:"last_error"`
	Maintenance       bool   `json:"maintenance"`
	MaintenanceReason string `json:"maintenance_reason"`
	Fault             string `json:"fault"`
	PowerState        string `json:"power_state"`
	TargetPowerState  string `json:"target_power_state"`
	// HidesLastError says that a policy keeps LastError from this user, as it does from a lessee.
	HidesLastError bool `json:"-"`
}

// hideUnusableText drops the notice that Ironic sends in place of a hidden last_error, which a caller would take
// for an error. It also masks the secrets that Ironic quotes.
func (s *Status) hideUnusableText() {
	if s.HidesLastError = strings.HasPrefix(s.LastError, "** Value Redacted"); s.HidesLastError {
		s.LastError = ""
	}
	s.LastError, s.MaintenanceReason = maskQuotedSecrets(s.LastError), maskQuotedSecrets(s.MaintenanceReason)
}

const statusFields = "uuid,name,provision_state,target_provision_state,provision_updated_at,last_error," +
	"maintenance,maintenance_reason,fault,power_state,target_power_state"

// Node is a host as Ironic knows it. Nodes may be shared: do not modify one.
type Node struct {
	Record
	Status
	Driver         string   `json:"driver"`
	ResourceClass  string   `json:"resource_class"`
	InstanceUUID   string   `json:"instance_uuid"`
	AllocationUUID string   `json:"allocation_uuid"`
	CreatedAt      string   `json:"created_at"`
	InspectedAt    string   `json:"inspection_finished_at"`
	Protected      bool     `json:"protected"`
	Retired        bool     `json:"retired"`
	SecureBoot     bool     `json:"secure_boot"`
	AutomatedClean *bool    `json:"automated_clean"`
	Traits         []string `json:"traits"`
}

// Label names the node for people.
func (n *Node) Label() string { return cmp.Or(n.Name, n.UUID) }

// DriverInfo returns how Ironic reaches the BMC, with secrets masked.
func (n *Node) DriverInfo() Document { return n.Fields.Object("driver_info") }

// HidesDriverInfo reports whether a policy keeps driver_info from this user.
func (n *Node) HidesDriverInfo() bool { return isRedacted(n.DriverInfo()) }

// Interface returns the implementation that the user set for a kind of interface. While a host is deployed, Ironic
// replaces "autodetect" by its choice, and keeps the original in a note, which is read here.
func (n *Node) Interface(kind string) string {
	return cmp.Or(n.Fields.Object("driver_internal_info").Text("original_"+kind+"_interface"), n.Fields.Text(kind+"_interface"))
}

// Properties returns the description of the hardware.
func (n *Node) Properties() Document { return n.Fields.Object("properties") }

// InstanceInfo returns what is deployed, with secrets masked.
func (n *Node) InstanceInfo() Document { return n.Fields.Object("instance_info") }

// Nodes returns the API calls for nodes.
func (c *Client) Nodes() Collection[Node] { return Collection[Node]{client: c, name: "nodes"} }

// StartMaintenance puts a node in maintenance, or changes the reason.
func (c *Client) StartMaintenance(ctx context.Context, uuid, reason string) error {
	body := Document{}
	if reason != "" {
		body["reason"] = reason
	}
	return c.call(ctx, request{method: http.MethodPut, path: []string{"nodes", uuid, "maintenance"}, body: body}, nil)
}

// EndMaintenance takes a node out of maintenance, which also clears its fault.
func (c *Client) EndMaintenance(ctx context.Context, uuid string) error {
	return c.call(ctx, request{method: http.MethodDelete, path: []string{"nodes", uuid, "maintenance"}}, nil)
}

// SetTraits replaces all of a node's traits.
func (c *Client) SetTraits(ctx context.Context, uuid string, traits []string) error {
	body := Document{"traits": append([]string{}, traits...)}
	return c.call(ctx, request{method: http.MethodPut, path: []string{"nodes", uuid, "traits"}, body: body}, nil)
}

// SetTargetRAID stores the layout that the RAID clean steps build.
func (c *Client) SetTargetRAID(ctx context.Context, uuid string, target Document) error {
	return c.call(ctx, request{method: http.MethodPut, path: []string{"nodes", uuid, "states", "raid"}, body: target}, nil)
}

// CurrentStep names the clean, deploy or service step that is running, or is empty.
func (n *Node) CurrentStep() string {
	for _, field := range []string{"deploy_step", "clean_step", "service_step"} {
		if step := n.Fields.Object(field); len(step) > 0 {
			return step.Text("interface") + "." + step.Text("step")
		}
	}
	return ""
}

// StepsUnderWay returns all the steps of the cleaning or servicing that is running, if this user may see them.
func (n *Node) StepsUnderWay(verb Verb) []Document {
	return n.Fields.Object("driver_internal_info").Objects(string(verb) + "_steps")
}

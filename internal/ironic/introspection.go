package ironic

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
)

// Introspection is a node's inspection in the form that ironic-inspector reports it. The hardware is known only
// once the inspection has succeeded.
type Introspection struct {
	Finished   bool   `json:"finished"`
	State      string `json:"state"`
	Error      string `json:"error"`
	StartedAt  string `json:"started_at"`
	FinishedAt string `json:"finished_at"`

	Hardware IntrospectedHardware `json:"-"`
}

// IntrospectedHardware is the summary of an inventory.
type IntrospectedHardware struct {
	CPUArch            string
	CPUCount, MemoryMB int64
	NICs               []IntrospectedNIC // Sorted by name.
}

// IntrospectedNIC is an interface with the address that it had under the agent.
type IntrospectedNIC struct{ Name, MAC, IP string }

// Introspect asks the inspector if there is one, and else Ironic. Times are RFC 3339.
func (c *Client) Introspect(ctx context.Context, id string) (*Introspection, error) {
	read := c.introspectInIronic
	if c.config.Inspector != "" {
		read = c.introspectInInspector
	}
	found, err := read(ctx, id)
	if err != nil {
		return nil, err
	}
	found.StartedAt, found.FinishedAt = inUTC(found.StartedAt), inUTC(found.FinishedAt)
	return found, nil
}

func (c *Client) introspectInIronic(ctx context.Context, id string) (*Introspection, error) {
	node, err := c.Nodes().Get(ctx, id)
	if err != nil {
		return nil, err
	}
	found := &Introspection{StartedAt: node.Fields.Text("inspection_started_at"), FinishedAt: node.InspectedAt}
	switch node.State {
	case Inspecting, InspectWait:
		found.State = "waiting"
	case InspectFailed:
		found.Finished, found.State, found.Error = true, "error", node.LastError
	default:
		inventory, err := c.InventoryOf(ctx, node)
		if KindOf(err) == TooNew {
			return nil, fmt.Errorf("%w. Or set the provider's inspector argument to read from ironic-inspector", err)
		}
		if err != nil {
			return nil, err
		}
		found.Finished, found.State, found.Hardware = true, "finished", inventory.summary()
	}
	return found, nil
}

func (c *Client) introspectInInspector(ctx context.Context, id string) (*Introspection, error) {
	found := new(Introspection)
	err := c.askInspector(ctx, found, "introspection", id)
	if answered404(err) {
		return nil, fmt.Errorf("the inspector has never inspected node %s: %w. %s", id, err, inspectFirst)
	}
	if err != nil || !found.Finished || found.Error != "" {
		return found, err
	}
	// What the inspector's own summary holds depends on the hooks that a site enables. The agent's inventory is always
	// there, so we use that.
	var data struct {
		Inventory Inventory `json:"inventory"`
	}
	err = c.askInspector(ctx, &data, "introspection", id, "data")
	if answered404(err) {
		return nil, fmt.Errorf("the inspector kept no data of node %s: %w. Set [processing] store_data in inspector.conf, and inspect the node again", id, err)
	}
	found.Hardware = data.Inventory.summary()
	return found, err
}

// askInspector needs no session: the inspector has its own versions, and defaults to its newest.
func (c *Client) askInspector(ctx context.Context, result any, path ...string) error {
	return c.retry(ctx, func() error {
		service, err := c.inspector.get(ctx, func() (*gophercloud.ServiceClient, error) {
			return c.open(ctx, c.config.InspectorAuth, c.config.Inspector)
		})
		if err != nil {
			return err
		}
		_, err = c.exchange(ctx, service, request{method: http.MethodGet, path: path, toInspector: true}, map[string]string{}, result)
		if KindOf(err) == Denied {
			return fmt.Errorf("%w. With http_basic, the inspector has its own: inspector_username and inspector_password", err)
		}
		return err
	})
}

func (i *Inventory) summary() IntrospectedHardware {
	found := IntrospectedHardware{CPUArch: i.CPU.Architecture, CPUCount: i.CPU.Count, MemoryMB: i.MemoryMB()}
	for _, nic := range i.NICs {
		if nic.Name == "lo" || nic.MAC == "" {
			continue
		}
		// The zone of an IPv6 address names an interface of the agent, and means nothing on another machine.
		ip, _, _ := strings.Cut(cmp.Or(nic.IPv4, nic.IPv6), "%")
		found.NICs = append(found.NICs, IntrospectedNIC{Name: nic.Name, MAC: strings.ToLower(nic.MAC), IP: ip})
	}
	slices.SortFunc(found.NICs, func(a, b IntrospectedNIC) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// inUTC gives one form to Ironic's times, which have a zone, and the inspector's, which have none.
func inUTC(text string) string {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.UTC().Format(time.RFC3339)
		}
	}
	return text
}

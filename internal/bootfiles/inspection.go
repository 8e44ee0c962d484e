package bootfiles

import (
	"context"
	"io"
	"net"
	"net/http"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// serveInspection tells the boot script what to do with a machine for which Ironic has published nothing.
// In doubt the answer is no, since a running host that boots the agent stays down.
func (s *Server) serveInspection(w http.ResponseWriter, r *http.Request) {
	mac, err := net.ParseMAC(r.URL.Query().Get("mac"))
	if err != nil {
		http.Error(w, "mac is not a MAC address", http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), ironicTimeout)
	defer cancel()
	switch awaits, err := awaitsInspection(ctx, s.ironic, mac); {
	case err != nil:
		s.log.WarnContext(ctx, "sent a machine to its disk, since Ironic does not say whether it awaits inspection", "mac", mac.String(), "error", err)
		http.Error(w, "Ironic does not answer", http.StatusServiceUnavailable)
	case awaits:
		_, _ = io.WriteString(w, "yes\n")
	default:
		http.NotFound(w, r)
	}
}

// awaitsInspection reports whether a MAC may belong to a node that Ironic has started without knowing any of its MACs.
// The agent then reports its BMC's address, by which Ironic finds the node.
func awaitsInspection(ctx context.Context, client *ironic.Client, mac net.HardwareAddr) (bool, error) {
	if _, err := client.PortByMAC(ctx, mac.String()); ironic.KindOf(err) != ironic.NotFound {
		return false, err
	}
	for _, state := range []ironic.State{ironic.Inspecting, ironic.InspectWait} {
		nodes, err := client.FindNodes(ctx, ironic.NodeFilter{State: string(state)})
		if err != nil {
			return false, err
		}
		for _, node := range nodes {
			if ports, err := client.PortsOf(ctx, node.UUID); err != nil || len(ports) == 0 {
				return err == nil, err
			}
		}
	}
	return false, nil
}

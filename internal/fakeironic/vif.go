package fakeironic

import "slices"

// This file stands in for Neutron, in which every UUID is a port. The noop interface accepts each call and keeps nothing.

func getVIFs(_ *request, n *node) (any, error) {
	vifs := []object{}
	for _, id := range n.vifs {
		vifs = append(vifs, object{"id": id})
	}
	return object{"vifs": vifs}, nil
}

func (s *Server) attachVIF(r *request, n *node) (any, error) {
	var body struct {
		ID string `json:"id"`
	}
	if err := firstError(decode(r.body, &body), s.acquire(n)); err != nil || n.NetworkInterface == "noop" {
		return nil, err
	}
	ports := slices.DeleteFunc(slices.Clone(s.ports), func(p *port) bool { return p.NodeUUID != n.UUID })
	switch holder := find(s.nodes, func(other *node) bool { return slices.Contains(other.vifs, body.ID) }); {
	case !isUUID(text(body.ID)):
		return nil, badRequest("Unable to attach VIF %s: Neutron has no such port.", body.ID)
	case holder != nil:
		return nil, conflict("Unable to attach VIF because VIF %s is already attached to Ironic port of node %s", body.ID, holder.UUID)
	case len(n.vifs) >= len(ports):
		return nil, badRequest("Unable to attach VIF %s, not enough free physical ports.", body.ID)
	}
	n.vifs = append(n.vifs, body.ID)
	return nil, nil
}

func (s *Server) detachVIF(r *request, n *node) (any, error) {
	if err := s.acquire(n); err != nil || n.NetworkInterface == "noop" {
		return nil, err
	}
	at := slices.Index(n.vifs, r.PathValue("vif"))
	if at < 0 {
		return nil, badRequest("Unable to detach VIF %s from node %s because it is not attached to it.", r.PathValue("vif"), n.UUID)
	}
	n.vifs = slices.Delete(n.vifs, at, at+1)
	return nil, nil
}

// checkTenantNetwork fails where a real deploy does: at its end, with the disk written.
func checkTenantNetwork(n *node) error {
	if n.NetworkInterface == "neutron" && len(n.vifs) == 0 {
		return badRequest("No neutron ports or portgroups are associated with node %s.", n.UUID)
	}
	return nil
}

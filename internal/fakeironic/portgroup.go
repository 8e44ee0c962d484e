package fakeironic

import "slices"

type portGroup struct {
	record
	Name                     text   `json:"name" write:"create,patch"`
	Address                  text   `json:"address" write:"create,patch"`
	NodeUUID                 text   `json:"node_uuid" write:"create,patch"`
	Mode                     text   `json:"mode" since:"26" write:"create,patch"`
	Properties               object `json:"properties" since:"26" write:"create,patch"`
	StandalonePortsSupported bool   `json:"standalone_ports_supported" write:"create,patch"`
	InternalInfo             object `json:"internal_info"`
}

var portGroupSchema = newSchema[portGroup]("portgroup", "uuid", "name", "address")

func (s *Server) findPortGroup(ident string) (*portGroup, error) {
	if g := find(s.portGroups, func(g *portGroup) bool { return identifies(ident, g.UUID, g.Name) }); g != nil {
		return g, nil
	}
	return nil, notFound("Portgroup", ident)
}

func (s *Server) listPortGroups(r *request) (any, error) {
	return listing[portGroup]{schema: portGroupSchema, records: s.portGroups, view: portGroupSchema.view, filters: map[string]filter[portGroup]{
		"node":    onNodeFilter(s, func(g *portGroup) text { return g.NodeUUID }),
		"address": addressFilter(func(g *portGroup) text { return g.Address }),
	}}.page(r, s.options.PageLimit)
}

func (s *Server) getPortGroup(r *request) (any, error) {
	g, err := s.findPortGroup(r.PathValue("portgroup"))
	if err != nil {
		return nil, err
	}
	return portGroupSchema.show(r, g)
}

func (s *Server) createPortGroup(r *request) (any, error) {
	g := &portGroup{record: s.newRecord(), Mode: "active-backup", StandalonePortsSupported: true, Properties: object{}, InternalInfo: object{}}
	if err := portGroupSchema.fill(r, g, "node_uuid"); err != nil {
		return nil, err
	}
	// Ironic creates a group without the node's lock.
	if _, err := s.findNode(string(g.NodeUUID)); err != nil {
		return nil, asBadRequest(err)
	}
	if err := s.checkPortGroup(g, nil); err != nil {
		return nil, err
	}
	s.portGroups = append(s.portGroups, g)
	return portGroupSchema.show(r, g)
}

func (s *Server) patchPortGroup(r *request) (any, error) {
	g, err := s.findPortGroup(r.PathValue("portgroup"))
	if err != nil {
		return nil, err
	}
	changed, err := portGroupSchema.applyPatch(r, g)
	if err != nil {
		return nil, err
	}
	_, err = s.acquireParent(changed.NodeUUID)
	if err := firstError(err, s.checkPortGroup(changed, g)); err != nil {
		return nil, err
	}
	if changed.NodeUUID != g.NodeUUID && s.hasPorts(g) {
		return nil, notEmpty(g)
	}
	*g = *changed
	g.UpdatedAt = s.stampAfter(g.UpdatedAt)
	return portGroupSchema.show(r, g)
}

func (s *Server) deletePortGroup(r *request) (any, error) {
	g, err := s.findPortGroup(r.PathValue("portgroup"))
	if err != nil {
		return nil, err
	}
	if _, err := s.acquireParent(g.NodeUUID); err != nil {
		return nil, err
	}
	if s.hasPorts(g) {
		return nil, s.refuseGroupDeletion(g)
	}
	s.portGroups = slices.DeleteFunc(s.portGroups, func(other *portGroup) bool { return other == g })
	return nil, nil
}

func (s *Server) hasPorts(g *portGroup) bool {
	return slices.ContainsFunc(s.ports, func(p *port) bool { return p.PortGroupUUID == g.UUID })
}

func notEmpty(g *portGroup) error {
	return badRequest("Cannot complete the requested action because portgroup %s contains ports.", g.UUID)
}

// checkPortGroup normalises and validates g, which is new or else replaces stored.
func (s *Server) checkPortGroup(g, stored *portGroup) error {
	var err error
	if g.Address != "" {
		g.Address, err = normalizeMAC(g.Address)
	}
	if err := firstError(err, checkUUID("uuid", g.UUID), checkUUID("node_uuid", g.NodeUUID), checkName("portgroup", g.Name)); err != nil {
		return err
	}
	if g.Mode == "" {
		return badRequest("'mode' is a mandatory attribute and can not be removed")
	}
	for _, other := range s.portGroups {
		switch {
		case other == stored:
		case g.Name != "" && other.Name == g.Name:
			return conflict("A portgroup with name %s already exists.", g.Name)
		case g.Address != "" && other.Address == g.Address:
			return conflict("A portgroup with MAC address %s already exists.", g.Address)
		case other.UUID == g.UUID:
			return conflict("A portgroup with UUID %s already exists.", g.UUID)
		}
	}
	return nil
}

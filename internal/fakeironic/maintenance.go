package fakeironic

import "net/http"

func (s *Server) putMaintenance(r *request, n *node) (any, error) {
	var body struct {
		Reason text `json:"reason"`
	}
	if len(r.body) > 0 {
		if err := decode(r.body, &body); err != nil {
			return nil, err
		}
	}
	if err := firstError(s.checkConductor(n, http.StatusBadRequest), n.checkUnlocked()); err != nil {
		return nil, err
	}
	n.Maintenance, n.MaintenanceReason = true, body.Reason
	return nil, nil
}

func (s *Server) deleteMaintenance(_ *request, n *node) (any, error) {
	if err := firstError(s.checkConductor(n, http.StatusBadRequest), n.checkUnlocked()); err != nil {
		return nil, err
	}
	s.endMaintenance(n)
	return nil, nil
}

func (s *Server) endMaintenance(n *node) {
	n.Maintenance, n.MaintenanceReason, n.Fault = false, "", ""
	if states[n.ProvisionState].kind == waiting {
		s.resume(n)
	}
}

func (n *node) checkNotInMaintenance(operation string) error {
	if n.Maintenance {
		return badRequest("The %s operation can't be performed on node %s because it's in maintenance mode.", operation, n.UUID)
	}
	return nil
}

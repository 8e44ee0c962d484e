package fakeironic

import (
	"cmp"
	"net/http"
)

// Ironic 21.4, Debian's release, has defects that a client must work around. The fake has them
// too when it offers that release's microversion.
const defectiveVersion = 82

// checkOwnerOnCreate applies to later versions as well, since nothing shows that they differ:
// without Keystone the caller has no project, so an owner can only be patched in.
func (s *Server) checkOwnerOnCreate(n *node) error {
	if n.Owner != "" && s.maxVersion >= defectiveVersion {
		return badRequest("Cannot create a node as a project scoped admin with an owner other than your own project.")
	}
	return nil
}

func (s *Server) listNestedPorts(r *request) (any, error) {
	if s.maxVersion == defectiveVersion {
		return nil, notFound("Portgroup", cmp.Or(r.PathValue("portgroup"), "None"))
	}
	return s.listPorts(r)
}

func (s *Server) refuseGroupDeletion(g *portGroup) error {
	if s.maxVersion == defectiveVersion {
		return failure(http.StatusInternalServerError, "(sqlite3.IntegrityError) FOREIGN KEY constraint failed")
	}
	return notEmpty(g)
}

// checkCleaningRemoval fails as the policy check does that reads a value which a removal lacks.
func (s *Server) checkCleaningRemoval(patch []patchOperation) error {
	for _, op := range patch {
		if s.maxVersion == defectiveVersion && op.Path == "/automated_clean" && op.Value == nil {
			return failure(http.StatusInternalServerError, "'value'")
		}
	}
	return nil
}

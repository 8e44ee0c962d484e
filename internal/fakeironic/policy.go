package fakeironic

import (
	"bytes"
	"net/http"
	"path"
	"slices"
	"strings"
)

// Role is who the caller is, to an Ironic that enforces scopes.
type Role string

// The roles. The zero value may do anything.
const (
	// Owner is an admin of the project that owns every node.
	Owner Role = "owner"
	// Lessee is an admin of the project that leases every node.
	Lessee Role = "lessee"
)

// SetRole applies the parts of Ironic's default policy that a deploy meets to every later request.
func (s *Server) SetRole(role Role) {
	s.lock()
	defer s.mu.Unlock()
	s.role = role
}

func (r *request) checkPolicy() error {
	refused := ""
	switch {
	case r.role != "" && strings.HasPrefix(r.URL.Path, "/v1/drivers"):
		// Ironic does not catch its policy library's error for a wrong scope.
		return failure(http.StatusInternalServerError, `"baremetal:driver:get" requires a scope of ['system'], request was made with project scope.`)
	case r.role != Lessee:
	case r.Method == http.MethodPost && r.URL.Path == "/v1/nodes":
		refused = "node:create"
	case r.Method == http.MethodPatch && bytes.Contains(r.body, []byte(`"/instance_uuid"`)):
		refused = "node:update:instance_uuid"
	case r.Method == http.MethodPatch && bytes.Contains(r.body, []byte(`"/driver_info`)):
		refused = "node:update:driver_info"
	case slices.Contains([]string{"history", "inventory", "boot_device"}, path.Base(r.URL.Path)):
		refused = "node:" + path.Base(r.URL.Path) + ":get"
	}
	if refused != "" {
		return failure(http.StatusForbidden, "Access was denied to the following resource: baremetal:%s", refused)
	}
	return nil
}

// redact hides what a lessee may not read, even if it is empty.
func (r *request) redact(view object) {
	for field, note := range map[string]any{
		"last_error":           "** Value Redacted - Requires baremetal:node:get:last_error permission. **",
		"driver_info":          object{"content": "** Redacted - requires baremetal:node:get:driver_info permission. **"},
		"driver_internal_info": object{"content": "** Redacted - Requires baremetal:node:get:driver_internal_info permission. **"},
	} {
		if _, shown := view[field]; shown && r.role == Lessee {
			view[field] = note
		}
	}
}

package simulation

import (
	"net/http"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// byHand is a request from someone other than the provider.
func (s *simulation) byHand(method, path, body string) ironic.Document {
	reply := s.room.call(s.t.Context(), method, path, body)
	if reply.Code >= http.StatusBadRequest {
		s.failf("%s %s by hand: %s", method, path, reply.Body)
	}
	document, _ := must(ironic.ParseValue(reply.Body.String())).(map[string]any)
	return document
}

func (s *simulation) provisionByHand(h *simulatedHost, verb string) {
	s.byHand(http.MethodPut, "/nodes/"+h.key+"/states/provision", ironic.Text(ironic.Document{"target": verb}))
	s.room.wait(time.Hour)
	for _, event := range s.room.takeEvents() {
		s.hosts[event.machine.number].undergo(event)
	}
}

func (s *simulation) redeployByHand(h *simulatedHost) {
	s.provisionByHand(h, "deleted")
	s.byHand(http.MethodPatch, "/nodes/"+h.key,
		`[{"op": "add", "path": "/instance_info", "value": {"image_source": "http://theirs.invalid/os", "image_checksum": "26c53f3beca4e0b02e09d335257826fd"}}]`)
	s.provisionByHand(h, "active")
	h.foreign = true
}

package fakeironic

import (
	"slices"

	"github.com/google/uuid"
)

type event struct {
	UUID      string    `json:"uuid"`
	CreatedAt timestamp `json:"created_at"`
	Severity  string    `json:"severity"`
	Event     string    `json:"event"`
	EventType state     `json:"event_type,omitempty"`
	Conductor string    `json:"conductor,omitempty"`
}

func (s *Server) recordFailure(n *node, op operation, message string) {
	n.history = append(n.history, event{uuid.NewString(), timestamp{s.now}, "ERROR", message, op.busy, conductorHost})
}

func (s *Server) getHistory(r *request, n *node) (any, error) {
	after := slices.IndexFunc(n.history, func(e event) bool { return e.UUID == r.URL.Query().Get("marker") })
	events := append([]event{}, n.history[after+1:]...)
	events = events[:min(len(events), s.options.PageLimit)]
	for i := range events {
		if e := &events[i]; !queryFlag(r, "detail") {
			if e.EventType, e.Conductor = "", ""; len(e.Event) > 255 {
				e.Event = e.Event[:251] + "..."
			}
		}
	}
	return object{"history": events}, nil
}

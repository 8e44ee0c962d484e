package simulation

import (
	"fmt"
	"reflect"
	"strings"
	"time"
)

// begin adds to the name of the episode.
func (s *simulation) begin(what string) {
	s.episode = strings.TrimPrefix(s.episode+"; "+what, "; ")
	s.logf("%s", what)
}

func (s *simulation) logf(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, time.Now().Format("15:04:05.0 ")+fmt.Sprintf(format, args...))
}

func (s *simulation) failf(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("seed %d (%s): %s\n%s", s.seed, s.episode, fmt.Sprintf(format, args...), strings.Join(s.history, "\n"))
}

func (w *workspace) describe() string {
	text := fmt.Sprintf("parallelism %d, for_each %t, image cache %t, create_before_destroy %t", w.parallelism, w.forEach, w.cachesImages, w.createBeforeDestroy)
	for _, h := range w.hosts {
		text += fmt.Sprintf("\n  %s: %s %s", h.key, setFields(h.nodeSettings), setFields(h.deploymentSettings))
	}
	return text
}

func (p terraformPlan) describe() string {
	var changes []string
	for _, c := range p.changes {
		name := fmt.Sprintf("%s[%s]", strings.TrimPrefix(c.at.resource, "ironic_"), c.at.key)
		switch {
		case c.at.deposed > 0:
			changes = append(changes, "destroy deposed "+name)
		case c.writes && c.destroys:
			changes = append(changes, fmt.Sprintf("replace %s (%s)", name, c.shown("disk_action")))
		case c.writes:
			changes = append(changes, fmt.Sprintf("write %s (%s)", name, c.shown("disk_action")))
		case c.destroys:
			changes = append(changes, "destroy "+name)
		}
	}
	return strings.Join(changes, ", ")
}

// setFields prints those fields of a struct that are not zero.
func setFields(settings any) string {
	var set []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(settings)) {
		if value := reflect.ValueOf(settings).FieldByIndex(field.Index); !value.IsZero() {
			set = append(set, strings.TrimSuffix(fmt.Sprintf("%s=%v", field.Name, value), "=true"))
		}
	}
	return strings.Join(set, " ")
}

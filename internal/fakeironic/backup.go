package fakeironic

import (
	"maps"
	"reflect"
	"slices"
)

// Backup copies the database, and returns a function that puts the copy back, once. Work that is
// going at either moment is dropped, so its node stays in the state that it had.
func (s *Server) Backup() (restore func()) {
	s.lock()
	defer s.mu.Unlock()
	nodes, ports, portGroups, allocations := copyRecords(s.nodes), copyRecords(s.ports), copyRecords(s.portGroups), copyRecords(s.allocations)
	runbooks, templates := copyRecords(s.runbooks), copyRecords(s.templates)
	for _, n := range nodes {
		n.biosSettings, n.firmware, n.history, n.vifs = maps.Clone(n.biosSettings), copyRecords(n.firmware), slices.Clone(n.history), slices.Clone(n.vifs)
		n.paused = nil
	}
	return func() {
		s.lock()
		defer s.mu.Unlock()
		s.nodes, s.ports, s.portGroups, s.allocations, s.runbooks, s.templates = nodes, ports, portGroups, allocations, runbooks, templates
		s.timers, s.stalled = nil, nil
	}
}

// copyRecords also copies what the records' exported maps and slices hold.
func copyRecords[T any](records []*T) (copies []*T) {
	for _, original := range records {
		copied := *original
		fields := reflect.ValueOf(&copied).Elem()
		for _, field := range reflect.VisibleFields(fields.Type()) {
			if kind := field.Type.Kind(); field.IsExported() && (kind == reflect.Map || kind == reflect.Slice) {
				value, fresh := fields.FieldByIndex(field.Index), reflect.New(field.Type)
				if err := decode(encode(value.Interface()), fresh.Interface()); err != nil {
					panic(err)
				}
				value.Set(fresh.Elem())
			}
		}
		copies = append(copies, &copied)
	}
	return copies
}

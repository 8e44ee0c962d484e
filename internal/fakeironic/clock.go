package fakeironic

import (
	"slices"
	"sort"
	"time"
)

type timer struct {
	due time.Time
	run func()
}

// lock takes the mutex and catches up with the clock. Each timer runs as of its own due time,
// so that the outcome does not depend on how often somebody looks.
func (s *Server) lock() {
	s.mu.Lock()
	now := time.Now()
	for len(s.timers) > 0 && !s.timers[0].due.After(now) {
		next := s.timers[0]
		s.timers = s.timers[1:]
		s.now = next.due
		next.run()
	}
	s.now = now
	if s.options.Bootstrap {
		for _, n := range s.nodes {
			s.hearAgent(n)
		}
	}
}

func (s *Server) after(delay time.Duration, run func()) {
	due := s.now.Add(delay)
	position := sort.Search(len(s.timers), func(i int) bool { return s.timers[i].due.After(due) })
	s.timers = slices.Insert(s.timers, position, timer{due, run})
}

// timestamp is a time as Ironic writes it; the zero value is null.
type timestamp struct{ time.Time }

func (t timestamp) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000000+00:00"`), nil
}

// stampAfter returns the present, but later than previous even on a clock that stands still.
func (s *Server) stampAfter(previous timestamp) timestamp {
	if earliest := previous.Add(time.Microsecond); s.now.Before(earliest) {
		return timestamp{earliest}
	}
	return timestamp{s.now}
}

package simulation

import (
	"maps"
	"sync"
)

// terraformState is a state file.
type terraformState struct {
	mu        sync.Mutex
	instances map[address]instance
	upstream  upstream
}

// upstream stands for a resource of another kind on which every deployment depends, such as an
// image cache. Terraform changes it only after all their destroys, and before any of their creates.
type upstream struct {
	// images is what it serves.
	images string
	// trigger is what the deployments name in replace_triggered_by.
	trigger int
}

func (s *terraformState) get(at address) instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found, ok := s.instances[at]; ok {
		return found
	}
	return instance{value: at.null()}
}

func (s *terraformState) put(at address, saved instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.instances[at] = saved; saved.value.IsNull() {
		delete(s.instances, at)
	}
}

func (s *terraformState) remove(at address) { s.put(at, instance{value: at.null()}) }

func (s *terraformState) clone() *terraformState {
	return &terraformState{instances: maps.Clone(s.instances), upstream: s.upstream}
}

// unusedDeposed returns an address at which the current object can be set aside.
func (s *terraformState) unusedDeposed(at address) address {
	for at.deposed = 1; !s.get(at).value.IsNull(); {
		at.deposed++
	}
	return at
}

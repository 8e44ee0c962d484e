package provider

// translate deals with the attributes that meant something else in the community's provider.
func (s olderState) translate(typeName string) {
	switch typeName {
	case "ironic_node":
		s.translateNode()
	case "ironic_deployment":
		s.completeDeploySteps()
	}
}

func (s olderState) translateNode() {
	// The ports block made no ports. The others were readings, and are requests here.
	s.drop("ports", "maintenance", "maintenance_reason", "target_power_state")

	if joined, _ := s.attributes["full_name"].(string); joined != "" {
		s.attributes["name"] = joined
	}
	if properties, _ := s.plain("properties").(map[string]any); properties != nil {
		if hints, nested := properties["root_device"].(map[string]any); nested {
			s.attributes["root_device"] = hints
			delete(properties, "root_device")
		}
	}
}

// completeDeploySteps fills in the priority, which was optional. Steps that do not parse would count
// as none, and the configured ones as a reason to reimage.
func (s olderState) completeDeploySteps() {
	steps, _ := s.attributes["deploy_steps"].([]any)
	if len(steps) == 0 {
		s.drop("deploy_steps")
	}
	for _, element := range steps {
		if step, _ := element.(map[string]any); step != nil && step["priority"] == nil {
			step["priority"] = 0
		}
	}
}

func (s olderState) drop(names ...string) {
	for _, name := range names {
		delete(s.attributes, name)
	}
}

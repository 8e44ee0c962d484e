package fakeironic

import "net/http"

// inspectorTime is a time as ironic-inspector writes it: in whole seconds, with no zone.
func inspectorTime(t timestamp) text {
	if t.IsZero() {
		return ""
	}
	return text(t.UTC().Format("2006-01-02T15:04:05"))
}

func getIntrospection(r *request, n *node) (any, error) {
	if n.InspectionStartedAt.IsZero() {
		return nil, failure(http.StatusNotFound, "Could not find node %s in cache", n.UUID)
	}
	progress, problem := "finished", text("")
	switch {
	case n.ProvisionState.in(inspecting, inspectWait):
		progress = "waiting"
	case n.InspectionFinishedAt.IsZero():
		progress, problem = "error", n.LastError
	}
	return object{
		"uuid": n.UUID, "state": progress, "finished": progress != "waiting", "error": problem,
		"started_at": inspectorTime(n.InspectionStartedAt), "finished_at": inspectorTime(n.InspectionFinishedAt),
		"links": links(r, "introspection/"+string(n.UUID)),
	}, nil
}

func getIntrospectionData(_ *request, n *node) (any, error) {
	if n.inventory == nil {
		return nil, failure(http.StatusNotFound, "Introspection data not found for node %s", n.UUID)
	}
	data := pluginData(n)
	data["inventory"] = n.inventory
	return data, nil
}

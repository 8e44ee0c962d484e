package fakeironic

import "net/http"

func (s *Server) routes() *http.ServeMux {
	const (
		ok       = http.StatusOK
		created  = http.StatusCreated
		accepted = http.StatusAccepted
		empty    = http.StatusNoContent
	)
	mux, runbooks, templates := http.NewServeMux(), s.runbookLists(), s.templateLists()
	for _, route := range []struct {
		pattern       string
		since, status int
		handle        handler
	}{
		{"/", 1, ok, func(*request) (any, error) { return nil, errNoRoute }},
		{"GET /{$}", 1, ok, s.getRoot},
		{"GET /v1", 1, ok, s.getV1},
		{"GET /v1/drivers", 1, ok, s.listDrivers},
		{"GET /v1/drivers/{driver}", 1, ok, s.getDriver},

		{"GET /v1/nodes", 1, ok, s.listNodes},
		{"GET /v1/nodes/detail", 1, ok, s.listNodes},
		{"POST /v1/nodes", 1, created, s.createNode},
		{"GET /v1/nodes/{node}", 1, ok, s.onNode(s.getNode)},
		{"PATCH /v1/nodes/{node}", 1, ok, s.onNode(s.patchNode)},
		{"DELETE /v1/nodes/{node}", 1, empty, s.onNode(s.deleteNode)},
		{"GET /v1/nodes/{node}/states", 1, ok, s.onNode(getStates)},
		{"PUT /v1/nodes/{node}/states/provision", 1, accepted, s.onNode(s.putProvisionState)},
		{"PUT /v1/nodes/{node}/states/power", 1, accepted, s.onNode(s.putPowerState)},
		{"PUT /v1/nodes/{node}/states/secure_boot", 76, accepted, s.onNode(s.putSecureBoot)},
		{"PUT /v1/nodes/{node}/states/raid", 1, empty, s.onNode(s.putTargetRAID)},
		{"PUT /v1/nodes/{node}/maintenance", 1, accepted, s.onNode(s.putMaintenance)},
		{"DELETE /v1/nodes/{node}/maintenance", 1, accepted, s.onNode(s.deleteMaintenance)},
		{"GET /v1/nodes/{node}/validate", 1, ok, s.onNode(getValidation)},
		{"GET /v1/nodes/{node}/management/boot_device", 1, ok, s.onNode(getBootDevice)},
		{"GET /v1/nodes/{node}/traits", 37, ok, s.onNode(getTraits)},
		{"PUT /v1/nodes/{node}/traits", 37, empty, s.onNode(s.putTraits)},
		{"DELETE /v1/nodes/{node}/traits", 37, empty, s.onNode(s.deleteTraits)},
		{"PUT /v1/nodes/{node}/traits/{trait}", 37, empty, s.onNode(s.putTrait)},
		{"DELETE /v1/nodes/{node}/traits/{trait}", 37, empty, s.onNode(s.deleteTrait)},
		{"GET /v1/nodes/{node}/bios", 40, ok, s.onNode(getBIOSSettings)},
		{"GET /v1/nodes/{node}/firmware", 86, ok, s.onNode(getFirmware)},
		{"GET /v1/nodes/{node}/history", 78, ok, s.onNode(s.getHistory)},
		{"GET /v1/nodes/{node}/vifs", 28, ok, s.onNode(getVIFs)},
		{"POST /v1/nodes/{node}/vifs", 28, empty, s.onNode(s.attachVIF)},
		{"DELETE /v1/nodes/{node}/vifs/{vif}", 28, empty, s.onNode(s.detachVIF)},
		{"GET /v1/nodes/{node}/inventory", 81, ok, s.onNode(getInventory)},
		{"GET /v1/nodes/{node}/ports", 1, ok, s.listNestedPorts},
		{"GET /v1/nodes/{node}/ports/detail", 1, ok, s.listPorts},
		{"GET /v1/nodes/{node}/portgroups", 24, ok, s.listPortGroups},
		{"GET /v1/nodes/{node}/allocation", 52, ok, s.getAllocation},
		{"DELETE /v1/nodes/{node}/allocation", 52, empty, s.deleteAllocation},

		{"GET /v1/ports", 1, ok, s.listPorts},
		{"GET /v1/ports/detail", 1, ok, s.listPorts},
		{"POST /v1/ports", 1, created, s.createPort},
		{"GET /v1/ports/{port}", 1, ok, s.getPort},
		{"PATCH /v1/ports/{port}", 1, ok, s.patchPort},
		{"DELETE /v1/ports/{port}", 1, empty, s.deletePort},

		{"GET /v1/portgroups", 23, ok, s.listPortGroups},
		{"GET /v1/portgroups/detail", 23, ok, s.listPortGroups},
		{"POST /v1/portgroups", 23, created, s.createPortGroup},
		{"GET /v1/portgroups/{portgroup}", 23, ok, s.getPortGroup},
		{"PATCH /v1/portgroups/{portgroup}", 23, ok, s.patchPortGroup},
		{"DELETE /v1/portgroups/{portgroup}", 23, empty, s.deletePortGroup},
		{"GET /v1/portgroups/{portgroup}/ports", 24, ok, s.listNestedPorts},

		{"GET /v1/allocations", 52, ok, s.listAllocations},
		{"POST /v1/allocations", 52, created, s.createAllocation},
		{"GET /v1/allocations/{allocation}", 52, ok, s.getAllocation},
		{"PATCH /v1/allocations/{allocation}", 52, ok, s.patchAllocation},
		{"DELETE /v1/allocations/{allocation}", 52, empty, s.deleteAllocation},

		{"GET /v1/deploy_templates", 55, ok, templates.list},
		{"POST /v1/deploy_templates", 55, created, templates.create},
		{"GET /v1/deploy_templates/{list}", 55, ok, templates.get},
		{"PATCH /v1/deploy_templates/{list}", 55, ok, templates.patch},
		{"DELETE /v1/deploy_templates/{list}", 55, empty, templates.remove},

		{"GET /v1/runbooks", 92, ok, runbooks.list},
		{"POST /v1/runbooks", 92, created, runbooks.create},
		{"GET /v1/runbooks/{list}", 92, ok, runbooks.get},
		{"PATCH /v1/runbooks/{list}", 92, ok, runbooks.patch},
		{"DELETE /v1/runbooks/{list}", 92, empty, runbooks.remove},

		{"GET /v1/introspection/{node}", 1, ok, s.onNode(getIntrospection)},
		{"GET /v1/introspection/{node}/data", 1, ok, s.onNode(getIntrospectionData)},

		{"POST /fake/step-faults", 1, empty, s.postStepFault},
		{"POST /fake/request-faults", 1, empty, s.postRequestFault},
		{"DELETE /fake/faults", 1, empty, s.deleteFaults},
		{"GET /fake/disk-events", 1, ok, s.getDiskEvents},
	} {
		mux.Handle(route.pattern, s.endpoint(route.since, route.status, route.handle))
	}
	return mux
}

// onNode looks up the node that the path names.
func (s *Server) onNode(handle func(*request, *node) (any, error)) handler {
	return func(r *request) (any, error) {
		n, err := s.findNode(r.PathValue("node"))
		if err != nil {
			return nil, err
		}
		return handle(r, n)
	}
}

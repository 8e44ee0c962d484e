.PHONY: metal-lab test-metal test-large-images test-hardware test-upgrade bench-metal test-ironic29

METAL_LAB = $(CURDIR)/internal/test/metallab/lab/metal-lab
# Outside the checkout, where Go's tools would walk through its three Debian systems.
METAL_LAB_DIR ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/terraform-provider-ironic/metal-lab

metal-lab test-metal test-large-images test-hardware test-upgrade bench-metal: export METAL_LAB_BINARY = $(CURDIR)/$(BINARY)

metal-lab: build
	"$(METAL_LAB)" build "$(METAL_LAB_DIR)"

# Runs the tests that match $(1) in a fresh lab, with the option $(2) and the flags $(3). It has no route out, so modules are downloaded first.
IN_METAL_LAB = go mod download && \
	terraform=$$(.ci/tool terraform $(TERRAFORM_PIN)) && \
	"$(METAL_LAB)" up "$(METAL_LAB_DIR)" $(2) >/dev/null && \
	trap '"$(METAL_LAB)" down "$(METAL_LAB_DIR)"' EXIT && trap 'exit 1' HUP INT TERM && \
	TF_ACC_TERRAFORM_PATH=$$terraform go test -exec '"$(METAL_LAB)" exec "$(METAL_LAB_DIR)"' \
		-count 1 -timeout 90m -v -run '^$(1)$$' $(3) $(TESTARGS) ./internal/test/metallab

# examples/live-iso and examples/metal on virtual servers, and then one host with no DHCP.
test-metal: metal-lab
	$(call IN_METAL_LAB,Test(LiveISOBoots|MastersOnMetal))
	$(call IN_METAL_LAB,TestVirtualMediaNeedsNoDHCP,minimal)

# A raw image and a qcow2 that are larger than the memory of their virtual server.
test-large-images: metal-lab
	$(call IN_METAL_LAB,TestImagesLargerThanMemory)

# Servicing, rescue, software RAID and erasure on virtual servers.
test-hardware: metal-lab
	$(call IN_METAL_LAB,TestHardware,,-parallel 3)

# examples/etcd on virtual servers: an upgrade under a client that keeps writing.
test-upgrade: metal-lab
	"$(METAL_LAB)" build-debian "$(METAL_LAB_DIR)"
	$(call IN_METAL_LAB,TestEtcdIsUpgradedOneHostAtATime)

# One host from its BMC's address to a running system, with fast track and without.
bench-metal: metal-lab
	$(call IN_METAL_LAB,,,-bench Enrolment -benchtime 1x)

# The acceptance tests, with the lab's Ironic in place of this machine's. The fake's conformance
# suite is left out: it describes Ironic 21.4, defects included.
test-ironic29: metal-lab
	$(WITH_TERRAFORM) IRONIC_TEST_TARGET=real METAL_LAB_DIR="$(METAL_LAB_DIR)" \
		IRONIC_TEST_PYTHON="$(CURDIR)/internal/test/metallab/lab/python" \
		$(GO_TEST) -count 1 -p 1 -v $(TESTARGS) ./internal/test/realironic ./internal/test/testbed ./internal/test/acceptance

.PHONY: kubeadm-lab test-kubeadm kubeadm-stages kubeadm-lab-down

KUBE_LAB = $(CURDIR)/internal/test/kubelab/lab/kube-lab
# Outside the checkout, where Go's tools would walk through its Debian systems.
KUBE_LAB_DIR ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/terraform-provider-ironic/kube-lab

# The lab has no route out, so modules are downloaded first.
KUBE_LAB_STAGES = go mod download && kubectl=$$(.ci/tool kubectl 1.34.3) && $(WITH_TERRAFORM) && \
	PATH="$${kubectl%/*}:$$PATH" go test -exec '"$(KUBE_LAB)" exec "$(KUBE_LAB_DIR)"' \
		-count 1 -timeout 120m -v -run '^TestKubeadm$$/^($(or $(STAGES),.*))$$' $(TESTARGS) ./internal/test/kubelab

# examples/kubernetes, from the first apply to the destroy, in a fresh lab. It needs root.
test-kubeadm: kubeadm-lab
	trap '"$(KUBE_LAB)" down "$(KUBE_LAB_DIR)"' EXIT && trap 'exit 1' HUP INT TERM && $(KUBE_LAB_STAGES)

# The same in three parts, so that the cluster stays up between stages: make kubeadm-stages STAGES='form|upgrade'.
kubeadm-lab: need-ironic
	"$(KUBE_LAB)" build "$(KUBE_LAB_DIR)"
	go build -o "$(KUBE_LAB_DIR)/room" ./internal/test/kubelab/room
	"$(KUBE_LAB)" up "$(KUBE_LAB_DIR)" "$(KUBE_LAB_DIR)/room"

kubeadm-stages:
	$(KUBE_LAB_STAGES)

kubeadm-lab-down:
	"$(KUBE_LAB)" down "$(KUBE_LAB_DIR)"

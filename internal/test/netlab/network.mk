.PHONY: test-network test-kubernetes

NETWORK_PACKAGES := keepalived haproxy nftables iproute2 curl
# The test's namespaces, mounts and processes all end with it, however it ends.
NETWORK_SANDBOX := unshare --net --mount --pid --fork --kill-child --mount-proc

INSTALL_PACKAGES = dpkg --status $(1) >/dev/null 2>&1 || { apt-get update --quiet && \
	DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends $(1); }
# Runs the tests that match $(1). The sandbox has no route out, so modules are downloaded first.
IN_NETWORK_SANDBOX = go mod download && coredns=$$(.ci/tool coredns) && $(WITH_TERRAFORM) IRONIC_TEST_COREDNS=$$coredns \
	go test -exec '$(NETWORK_SANDBOX)' -count 1 -timeout 20m -v -run '^$(1)' $(TESTARGS) ./internal/test/netlab

# The rendered control-plane services, on hosts that are network namespaces. It needs root.
test-network:
	$(call INSTALL_PACKAGES,$(NETWORK_PACKAGES))
	$(call IN_NETWORK_SANDBOX,TestControlPlaneServices)

# The same under real kubelets and before real API servers, which also judge the manifests. It needs root.
test-kubernetes: export IRONIC_TEST_METAL3_CRDS = $(CURDIR)/.tools/metal3-crds
test-kubernetes:
	$(call INSTALL_PACKAGES,$(NETWORK_PACKAGES) containerd runc)
	GOBIN="$(CURDIR)/.tools" go install sigs.k8s.io/controller-tools/cmd/controller-gen@v0.19.0
	.tools/controller-gen crd:allowDangerousTypes=true paths=github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1 \
		output:crd:dir="$$IRONIC_TEST_METAL3_CRDS"
	for program in etcd kube-apiserver kubelet kubectl; do \
		found=$$(.ci/tool $$program) && PATH="$$PATH:$${found%/*}" || exit; \
	done && $(call IN_NETWORK_SANDBOX,TestKubernetes)

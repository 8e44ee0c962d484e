.PHONY: test-network

NETWORK_PACKAGES := keepalived haproxy nftables iproute2 curl
# The test's namespaces, mounts and processes all end with it, however it ends.
NETWORK_SANDBOX := unshare --net --mount --pid --fork --kill-child --mount-proc

# The rendered control-plane services, on hosts that are network namespaces. It needs root.
test-network:
	dpkg --status $(NETWORK_PACKAGES) >/dev/null 2>&1 || { apt-get update --quiet && \
		DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends $(NETWORK_PACKAGES); }
	go mod download
	coredns=$$(.ci/tool coredns) && $(WITH_TERRAFORM) IRONIC_TEST_COREDNS=$$coredns \
		go test -exec '$(NETWORK_SANDBOX)' -count 1 -timeout 20m -v $(TESTARGS) ./internal/test/netlab

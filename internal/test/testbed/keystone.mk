.PHONY: test-keystone

# The Keystone tests, against Debian's Keystone and an Ironic that has it validate tokens, with and without scopes enforced.
# python3-keystone holds only the library, so installing it (as root) starts no service.
test-keystone: need-ironic
	"$${IRONIC_TEST_PYTHON:-/usr/bin/python3}" -c 'import keystone' 2>/dev/null || \
		DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-keystone
	$(WITH_TERRAFORM) IRONIC_TEST_KEYSTONE=real $(GO_TEST) -count 1 -v -run '^TestKeystone' $(TESTARGS) ./internal/test/acceptance

BINARY := terraform-provider-ironic
# The version of a local build. Terraform passes over a pre-release such as 0.1.0-dev.
VERSION ?= 0.1.0
FUZZTIME ?= 10s

# Terraform and OpenTofu both search this folder, each under its own default host name.
PLUGIN_DIR ?= $(HOME)/.terraform.d/plugins
PLUGIN_HOSTS := registry.terraform.io registry.opentofu.org

# Terraform otherwise asks its maker for news of updates.
export CHECKPOINT_DISABLE := 1

# An older Terraform lacks features that the tests need, and leaves actions and lists out of the docs.
TERRAFORM_PIN ?= 1.15.5
TOFU_PIN ?= 1.11.5

# Starts a recipe line that needs Terraform on PATH.
WITH_TERRAFORM = terraform=$$(.ci/tool terraform $(TERRAFORM_PIN)) && PATH="$$(dirname "$$terraform"):$$PATH"

# Acceptance tests mostly wait, so more of them than there are cores can run at once.
GO_TEST = go test -parallel 6 -timeout 45m
GENERATE_DOCS = TF_CLI_CONFIG_FILE=/dev/null go tool tfplugindocs generate \
	--provider-name ironic --rendered-provider-name Ironic

WITH_GORELEASER = goreleaser=$$(.ci/tool goreleaser) &&
RELEASE = "$$goreleaser" release --clean $(if $(GPG_FINGERPRINT),,--skip=sign) $(RELEASEARGS)

.PHONY: build install snapshot release test testacc test-tofu test-compat soak bench fuzz lint vuln docs docs-check demo need-ironic

build:
	go build -ldflags '-X main.version=$(VERSION:v%=%)' -o $(BINARY) .

install: build
	@for host in $(PLUGIN_HOSTS); do \
		folder="$(PLUGIN_DIR)/$$host/metalseed/ironic/$(VERSION:v%=%)/$$(go env GOOS)_$$(go env GOARCH)"; \
		install -d "$$folder" && install $(BINARY) "$$folder/$(BINARY)$$(go env GOEXE)" || exit; \
		echo "Installed into $$folder"; \
	done

# Every file of a release, in dist/. It publishes nothing.
snapshot:
	$(WITH_GORELEASER) VERSION=$(VERSION:v%=%) $(RELEASE) --snapshot

# Drafts a GitHub release of the tag at HEAD.
release:
	$(WITH_GORELEASER) $(RELEASE)

# Unit tests and the simulation, then the acceptance tests with a real Terraform against the fake
# Ironic. In those the provider is a process of its own, which -race would not watch.
test:
	IRONIC_TEST_TARGET=fake $(GO_TEST) -race $(TESTARGS) $$(go list ./... | grep -v /internal/test/) ./internal/test/simulation
	$(WITH_TERRAFORM) IRONIC_TEST_TARGET=fake $(GO_TEST) $(TESTARGS) $$(go list ./internal/test/... | grep -v /simulation)

# The acceptance tests and the fake's conformance suite, against a real Ironic.
# Verbose, so that each fake-only test prints why it is skipped.
testacc: need-ironic
	$(WITH_TERRAFORM) IRONIC_TEST_TARGET=real $(GO_TEST) -count 1 -p 1 -v $(TESTARGS) \
		./internal/test/realironic ./internal/fakeironic/... ./internal/test/testbed ./internal/test/acceptance

# The tests of turns and of "removed" blocks, under OpenTofu against the fake. Both depend on the
# order in which the program calls the provider. Verbose, so that a skipped test prints why.
TOFU_TESTS = ^Test(Turn|Removed)
test-tofu: export IRONIC_TEST_OLDER_TERRAFORM = 1
test-tofu:
	tofu=$$(.ci/tool tofu $(TOFU_PIN)) && export TF_ACC_TERRAFORM_PATH="$$tofu" && \
		tests=$$(go test -list '$(TOFU_TESTS)' ./internal/test/acceptance) && \
		{ echo "$$tests" | grep -q '^Test' || { echo 'No test matches $(TOFU_TESTS).' >&2; exit 1; }; } && \
		IRONIC_TEST_TARGET=fake $(GO_TEST) -count 1 -v -run '$(TOFU_TESTS)' $(TESTARGS) ./internal/test/acceptance

# The installer's configurations against a real Ironic, under each of these programs.
COMPAT ?= terraform=1.3.9 terraform=$(TERRAFORM_PIN) tofu=$(TOFU_PIN)
test-compat: export IRONIC_TEST_OLDER_TERRAFORM = 1
test-compat: need-ironic
	@for release in $(COMPAT); do \
		echo "$$release"; \
		program=$$(.ci/tool "$${release%=*}" "$${release#*=}") && \
		TF_ACC_TERRAFORM_PATH=$$program IRONIC_TEST_TARGET=real \
			$(GO_TEST) -count 1 -v -run '^TestInstaller' $(TESTARGS) ./internal/test/acceptance || exit; \
	done

# Many more random schedules of faults than "make test" tries.
soak:
	GOGC=800 go test -count 1 -timeout 120m -run '^TestSimulation$$' ./internal/test/simulation -schedules 3000

bench: need-ironic
	$(WITH_TERRAFORM) go test -p 1 -timeout 120m -run '^$$' -bench . $(TESTARGS) ./...

# Go fuzzes one target at a time. Left alone, it spends all that time shrinking one large input.
fuzz:
	@grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' internal | while IFS=': ' read -r file _ target; do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s "./$$(dirname "$$file")" || exit; \
	done

# A shared cache would replay findings with another checkout's paths, which may be gone.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint:
	go vet ./...
	linter=$$(.ci/tool golangci-lint) && "$$linter" run ./...
	$(WITH_TERRAFORM) TF_CLI_CONFIG_FILE=/dev/null terraform fmt -check -diff -recursive examples
	linter=$$(.ci/tool shellcheck) && "$$linter" -x -P examples/kubernetes/cluster:SCRIPTDIR $$(find examples/kubernetes -name '*.sh') \
		internal/test/kubelab/lab/kube-lab internal/test/kubelab/lab/make-* internal/test/kubelab/lab/server
	linter=$$(.ci/tool actionlint) && "$$linter"

# Needs the network, for Go's vulnerability database.
vuln:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...

docs:
	$(WITH_TERRAFORM) $(GENERATE_DOCS)

docs-check:
	rm -rf .tools/docs
	$(WITH_TERRAFORM) $(GENERATE_DOCS) --rendered-website-dir .tools/docs >/dev/null
	@diff -ru docs .tools/docs || { echo 'docs/ is out of date: run "make docs".' >&2; exit 1; }

# The demo works under any Terraform, so it takes the one on PATH.
demo: TERRAFORM_PIN =
demo:
	@$(WITH_TERRAFORM) examples/demo/run.sh

need-ironic:
	@"$${IRONIC_TEST_PYTHON:-/usr/bin/python3}" -c 'import ironic' 2>/dev/null || { \
		echo 'This target needs Ironic. On Debian 12:' >&2; \
		echo '  apt-get install --no-install-recommends python3-ironic ipmitool qemu-utils genisoimage' >&2; \
		exit 1; }

include internal/test/testbed/keystone.mk
include internal/test/metallab/metal.mk
include internal/test/netlab/network.mk
include internal/test/kubelab/kube.mk

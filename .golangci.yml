version: "2"

linters:
  default: none
  enable:
    - bodyclose
    - contextcheck
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errorlint
    - exhaustive
    - forcetypeassert
    - godot
    - gosec
    - govet
    - ineffassign
    - makezero
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usetesting

  settings:
    depguard:
      rules:
        no-sdk-v2:
          list-mode: lax
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: use terraform-plugin-framework, and terraform-plugin-testing in tests
        framework:
          list-mode: lax
          files: ["$all", "!**/internal/provider/**", "!**/internal/test/acceptance/**", "!${config-path}/main.go"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider and main.go know about Terraform
        gophercloud:
          list-mode: lax
          files: ["$all", "!**/internal/ironic/**"]
          deny:
            - pkg: github.com/gophercloud
              desc: reach Ironic through internal/ironic

        # Each rule below denies the project's own packages, then allows those
        # of the layer beneath. Tests may import any of them.
        leaves:
          list-mode: lax
          files:
            - "**/internal/fakeironic/**"
            - "**/internal/usertext/**"
            - "**/internal/sntp/**"
            - "**/internal/sparse/**"
            - "!$test"
          deny: &own-packages
            - pkg: github.com/metalseed/terraform-provider-ironic/
              desc: this import crosses the layers that .golangci.yml sets out
        xz:
          list-mode: lax
          files: ["**/internal/xz/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/sparse
        web-and-savedplan:
          list-mode: lax
          files: ["**/internal/web/**", "**/internal/savedplan/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
        parsers-and-client:
          list-mode: lax
          files: ["**/internal/bootimage/**", "**/internal/hardware/**", "**/internal/ironic/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        imagecache:
          list-mode: lax
          files: ["**/internal/imagecache/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
            - github.com/metalseed/terraform-provider-ironic/internal/xz
            - github.com/metalseed/terraform-provider-ironic/internal/sparse
        cluster:
          list-mode: lax
          files: ["**/internal/cluster/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/hardware
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        userdata-and-agentlog:
          list-mode: lax
          files: ["**/internal/userdata/**", "**/internal/agentlog/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        marker:
          list-mode: lax
          files: ["**/internal/marker/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
        planrecord:
          list-mode: lax
          files: ["**/internal/planrecord/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/marker
        rollout:
          list-mode: lax
          files: ["**/internal/rollout/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
            - github.com/metalseed/terraform-provider-ironic/internal/marker
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        plan:
          list-mode: lax
          files: ["**/internal/plan/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/hardware
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
            - github.com/metalseed/terraform-provider-ironic/internal/marker
            - github.com/metalseed/terraform-provider-ironic/internal/rollout
            - github.com/metalseed/terraform-provider-ironic/internal/userdata
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        provision:
          list-mode: lax
          files: ["**/internal/provision/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/hardware
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
            - github.com/metalseed/terraform-provider-ironic/internal/marker
            - github.com/metalseed/terraform-provider-ironic/internal/plan$
            - github.com/metalseed/terraform-provider-ironic/internal/provision
            - github.com/metalseed/terraform-provider-ironic/internal/rollout
            - github.com/metalseed/terraform-provider-ironic/internal/userdata
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        planner:
          list-mode: lax
          files: ["**/internal/planner/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/hardware
            - github.com/metalseed/terraform-provider-ironic/internal/imagecache
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
            - github.com/metalseed/terraform-provider-ironic/internal/marker
            - github.com/metalseed/terraform-provider-ironic/internal/plan$
            - github.com/metalseed/terraform-provider-ironic/internal/planrecord
            - github.com/metalseed/terraform-provider-ironic/internal/provision
            - github.com/metalseed/terraform-provider-ironic/internal/rollout
            - github.com/metalseed/terraform-provider-ironic/internal/userdata
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        bootfiles:
          list-mode: lax
          files: ["**/internal/bootfiles/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/hardware
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
        bootstrap:
          list-mode: lax
          files: ["**/internal/bootstrap/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/bootfiles
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/imagecache
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
            - github.com/metalseed/terraform-provider-ironic/internal/marker
            - github.com/metalseed/terraform-provider-ironic/internal/sntp
            - github.com/metalseed/terraform-provider-ironic/internal/sparse
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/agentlog
            - github.com/metalseed/terraform-provider-ironic/internal/bootfiles
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/bootstrap
            - github.com/metalseed/terraform-provider-ironic/internal/fakeironic
            - github.com/metalseed/terraform-provider-ironic/internal/imagecache
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
            - github.com/metalseed/terraform-provider-ironic/internal/plan$
            - github.com/metalseed/terraform-provider-ironic/internal/savedplan
            - github.com/metalseed/terraform-provider-ironic/internal/sntp
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        provider-without-ironic:
          list-mode: lax
          files: ["**/internal/provider/*/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/cluster
            - github.com/metalseed/terraform-provider-ironic/internal/hardware
            - github.com/metalseed/terraform-provider-ironic/internal/provider/convert
            - github.com/metalseed/terraform-provider-ironic/internal/provider/rootdevice
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
        provider:
          list-mode: lax
          files: ["**/internal/provider/**", "!$test"]
          deny: *own-packages
          allow:
            - github.com/metalseed/terraform-provider-ironic/internal/agentlog
            - github.com/metalseed/terraform-provider-ironic/internal/bootimage
            - github.com/metalseed/terraform-provider-ironic/internal/cluster
            - github.com/metalseed/terraform-provider-ironic/internal/hardware
            - github.com/metalseed/terraform-provider-ironic/internal/imagecache
            - github.com/metalseed/terraform-provider-ironic/internal/ironic
            - github.com/metalseed/terraform-provider-ironic/internal/marker
            - github.com/metalseed/terraform-provider-ironic/internal/plan$
            - github.com/metalseed/terraform-provider-ironic/internal/planner
            - github.com/metalseed/terraform-provider-ironic/internal/planrecord
            - github.com/metalseed/terraform-provider-ironic/internal/provider/
            - github.com/metalseed/terraform-provider-ironic/internal/provision
            - github.com/metalseed/terraform-provider-ironic/internal/rollout
            - github.com/metalseed/terraform-provider-ironic/internal/userdata
            - github.com/metalseed/terraform-provider-ironic/internal/usertext
            - github.com/metalseed/terraform-provider-ironic/internal/web
        test-support:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/test/**"]
          deny:
            - pkg: github.com/metalseed/terraform-provider-ironic/internal/test/
              desc: test support stays out of the binary
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets:
      - std-error-handling
    rules:
      # Tests hold made-up passwords, and run programs and read files that they chose themselves.
      - path: _test\.go$|^internal/test/
        linters: [gosec]
        text: "G(101|204|304):"
      # A decoder keeps the low bits of numbers on purpose. Its fuzz tests check the result.
      - path: ^internal/xz/
        linters: [gosec]
        text: "G115:"

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/metalseed/terraform-provider-ironic

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true

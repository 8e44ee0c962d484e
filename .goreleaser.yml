version: 2
project_name: terraform-provider-ironic

builds:
  # Terraform finds a provider by this name inside the zip.
  - binary: "{{ .ProjectName }}_v{{ .Version }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

checksum:
  algorithm: sha256
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: .release/terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

# A registry wants a binary, detached signature of the checksums. Without a key, pass --skip=sign.
signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

# Terraform passes over a pre-release, so a snapshot too gets a plain version.
snapshot:
  version_template: "{{ .Env.VERSION }}"

release:
  draft: true
  extra_files: *manifest

# CHANGELOG.md is the release's history.
changelog:
  disable: true

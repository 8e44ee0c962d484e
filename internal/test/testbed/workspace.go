package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"
)

// RequiredProviders is the block that makes a Workspace use the built provider.
const RequiredProviders = `
terraform {
  required_providers {
    ironic = { source = "metalseed/ironic" }
  }
}
`

// Workspace is a folder in which the Terraform CLI runs the built provider. It needs no init.
type Workspace struct {
	Dir string
	// Env holds further NAME=value settings for Terraform, and so for the provider.
	Env []string

	t testing.TB
}

// NewWorkspace returns an empty workspace that ends with the test.
func NewWorkspace(t testing.TB) *Workspace {
	t.Helper()
	w := &Workspace{Dir: t.TempDir(), t: t}
	w.Write(".terraformrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n",
		"metalseed/ironic", filepath.Dir(ProviderBinary(t))))
	return w
}

// PluginDir lays the built provider out under a source address, for "init -plugin-dir", and
// returns the folder. From then on the workspace needs an init, which can install from nowhere else.
func (w *Workspace) PluginDir(source string) string {
	w.t.Helper()
	plugins, binary := w.t.TempDir(), ProviderBinary(w.t)
	release := filepath.Join(plugins, w.fullAddress(source), "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	if err := errors.Join(os.MkdirAll(release, 0o750), os.Link(binary, filepath.Join(release, filepath.Base(binary)))); err != nil {
		w.t.Fatal(err)
	}
	w.Write(".terraformrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", plugins))
	return plugins
}

// fullAddress asks Terraform for the host that it assumes in a short address; OpenTofu has another.
func (w *Workspace) fullAddress(source string) string {
	w.t.Helper()
	if strings.Count(source, "/") == 2 {
		return source
	}
	probe := NewWorkspace(w.t)
	probe.Write("versions.tf", strings.Replace(RequiredProviders, "metalseed/ironic", source, 1))
	_, rest, _ := strings.Cut(probe.Run("providers"), "provider[")
	address, _, _ := strings.Cut(rest, "]")
	return address
}

// Write creates or replaces a file of the workspace.
func (w *Workspace) Write(name, content string) {
	w.t.Helper()
	if err := os.WriteFile(filepath.Join(w.Dir, name), []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// Read returns a file of the workspace.
func (w *Workspace) Read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, name))
	if err != nil {
		w.t.Fatal(err)
	}
	return string(content)
}

// CopyFrom copies the content of a folder into the workspace.
func (w *Workspace) CopyFrom(dir string) {
	w.t.Helper()
	if err := os.CopyFS(w.Dir, os.DirFS(dir)); err != nil {
		w.t.Fatal(err)
	}
}

// Command returns a Terraform command that has not started, for tests that signal it.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), os.Getenv(terraformPathVariable), args...) //nolint:gosec // The developer chooses the Terraform.
	cmd.Dir = w.Dir
	cmd.Env = slices.Concat(os.Environ(), []string{
		"TF_CLI_CONFIG_FILE=" + filepath.Join(w.Dir, ".terraformrc"),
		"TF_CLI_ARGS=-no-color",
		"TF_IN_AUTOMATION=1",
		"TF_INPUT=0",
	}, w.Env)
	return cmd
}

// Try runs Terraform and returns all that it printed.
func (w *Workspace) Try(args ...string) (string, error) {
	out, err := w.Command(args...).CombinedOutput()
	return string(out), err
}

// Run is Try for a command that must succeed.
func (w *Workspace) Run(args ...string) string {
	w.t.Helper()
	out, err := w.Try(args...)
	if err != nil {
		w.t.Fatalf("terraform %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// olderTerraformVariable is set by a run that chooses an older Terraform, or OpenTofu, on purpose.
const olderTerraformVariable = "IRONIC_TEST_OLDER_TERRAFORM"

// RequireVersion fails the test under a Terraform that is too old for a feature. If the run
// chose that Terraform on purpose, it skips the test and says why.
func (w *Workspace) RequireVersion(oldest, feature string) {
	w.t.Helper()
	running, err := version.NewVersion(ParseObject(w.Run("version", "-json")).Text("terraform_version"))
	if err != nil {
		w.t.Fatal(err)
	}
	if !running.LessThan(version.Must(version.NewVersion(oldest))) {
		return
	}
	lack := fmt.Sprintf("%s need Terraform %s, and this is %s", feature, oldest, running)
	if os.Getenv(olderTerraformVariable) == "1" {
		w.t.Skip(lack)
	}
	w.t.Fatalf(`%s. Run "make test", which installs a newer one; or name one in %s; or set %s=1 to skip such tests`,
		lack, terraformPathVariable, olderTerraformVariable)
}

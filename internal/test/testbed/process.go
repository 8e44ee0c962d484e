// Package testbed gives each test an Ironic behind a recording proxy, a web server for images
// and a real Terraform, all on loopback. The Ironic is a new fake, or Debian's Ironic when
// IRONIC_TEST_TARGET is "real". A package that uses it calls Main from TestMain.
package testbed

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// scratch holds what the tests of one process share. Main creates and removes it.
var scratch string

// Main runs the tests, cut off from the developer's own Ironic and Terraform settings, and
// returns the exit code.
func Main(m *testing.M) int {
	var err error
	if scratch, err = os.MkdirTemp("", "ironic-testbed-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	defer stopSharedIronic()
	defer stopSlowIronic()

	if err := isolateEnvironment(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

func isolateEnvironment() error {
	terraform, err := findTerraform()
	if err != nil {
		return err
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); configuresProvider(name) {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	// terraform-plugin-testing otherwise offers the provider under addresses that OpenTofu refuses.
	if strings.Contains(filepath.Base(terraform), "tofu") {
		if err := errors.Join(os.Setenv("TF_ACC_PROVIDER_HOST", "registry.opentofu.org"), os.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")); err != nil {
			return err
		}
	}
	// With an empty mirror as its only source, "terraform init" cannot ask a registry.
	mirror, cliConfig := filepath.Join(scratch, "mirror"), filepath.Join(scratch, "terraformrc")
	settings := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	return errors.Join(
		os.Mkdir(mirror, 0o750),
		os.WriteFile(cliConfig, settings, 0o600),
		os.Setenv("TF_CLI_CONFIG_FILE", cliConfig),
		os.Setenv("CHECKPOINT_DISABLE", "1"),
		// Without this, terraform-plugin-testing may download a Terraform.
		os.Setenv(terraformPathVariable, terraform),
	)
}

func configuresProvider(variable string) bool {
	if strings.HasPrefix(variable, "IRONIC_TEST_") {
		return false
	}
	for _, prefix := range []string{"IRONIC_", "INSPECTOR_", "OS_", "TF_VAR_", "TF_CLI_ARGS"} {
		if strings.HasPrefix(variable, prefix) {
			return true
		}
	}
	return false
}

package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

const terraformPathVariable = "TF_ACC_TERRAFORM_PATH"

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

func findTerraform() (string, error) {
	if chosen := os.Getenv(terraformPathVariable); chosen != "" {
		return exec.LookPath(chosen)
	}
	for _, candidate := range []string{"terraform", filepath.Join(Root(), ".tools", "terraform", "bin", "terraform")} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New(`these tests need Terraform: put it on PATH, or run "make test", which installs it`)
}

var buildProvider = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(scratch, "bin", "terraform-provider-ironic")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	// The binary outlives the test that first asks for it.
	build := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", binary, ".")
	build.Dir = Root()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the provider: %w\n%s", err, out)
	}
	return binary, nil
})

// ProviderBinary returns the path of the provider, which is built once per process.
func ProviderBinary(t testing.TB) string {
	t.Helper()
	binary, err := buildProvider()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

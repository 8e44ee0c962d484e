// Package acceptance_test drives the provider with a real Terraform, against the fake Ironic or,
// with IRONIC_TEST_TARGET=real, against a real one.
//
// Lifecycles run under terraform-plugin-testing, which fails any step whose second plan is not
// empty. Tests of what a user reads, and of the environment, run the built binary in a workspace.
package acceptance_test

import (
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/metalseed/terraform-provider-ironic/internal/provider"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

// run runs a test case, without waiting for TF_ACC. Like a plugin process, each Terraform command
// gets a provider that remembers nothing.
func run(t *testing.T, testCase resource.TestCase) {
	t.Helper()
	testCase.ProtoV6ProviderFactories = map[string]func() (tfprotov6.ProviderServer, error){
		"ironic": func() (tfprotov6.ProviderServer, error) { //nolint:unparam // The library's signature.
			return provider.NewServer("test"), nil
		},
	}
	resource.UnitTest(t, testCase)
}

func runSteps(t *testing.T, steps ...resource.TestStep) {
	t.Helper()
	run(t, resource.TestCase{Steps: steps})
}

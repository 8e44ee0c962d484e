package acceptance_test

import (
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestBadInputFailsThePlanOnItsAttribute(t *testing.T) {
	t.Parallel()
	type place func(ironic *testbed.Ironic, argument string) string
	provider := func(ironic *testbed.Ironic, argument string) string {
		if strings.HasPrefix(argument, "url") {
			return block(`provider "ironic"`, argument) + nodeBlock("host", fakeHardware)
		}
		return providerBlock(ironic, argument) + nodeBlock("host", fakeHardware)
	}
	node := func(ironic *testbed.Ironic, argument string) string {
		return providerBlock(ironic) + nodeBlock("host", fakeHardware, argument)
	}
	deployment := func(ironic *testbed.Ironic, argument string) string {
		return node(ironic, "") + deploymentBlock(argument)
	}
	cache := func(ironic *testbed.Ironic, argument string) string {
		if !strings.HasPrefix(argument, "source_url") {
			argument += "\n" + text("source_url", sourceURL)
		}
		return providerBlock(ironic, `bootstrap_provisioning_ip = "127.0.0.1"`) + block(`resource "ironic_image_cache" "os"`, argument)
	}

	for mistake, c := range map[string]struct {
		in             place
		argument, says string
	}{
		"provisioning IP": {provider, `bootstrap_provisioning_ip = "127.0.0.256"`, "127.0.0.256"},
		"HTTP port":       {provider, `bootstrap_http_port = 70000`, "70000"},
		"URL":             {provider, `url = "ftp://127.0.0.1"`, "http"},
		"microversion":    {provider, `microversion = "newest"`, "newest"},
		"auth strategy":   {provider, `auth_strategy = "kerberos"`, "http_basic"},
		"CA":              {provider, `ca_cert = "not a certificate"`, "PEM"},
		"MAC":             {node, `ports = [{ address = "52:54:00:zz:00:01" }]`, "52:54:00:zz:00:01"},
		"BMC scheme":      {node, `bmc = { address = "telnet://127.0.0.1", username = "u", password = "p" }`, "telnet"},
		"hint":            {node, `root_device_hints = { device_name = "sda" }`, "/dev/"},
		"raw hint":        {node, `root_device = { colour = "blue" }`, "colour"},
		"boot mode":       {node, `boot_mode = "floppy"`, "floppy"},
		"capabilities":    {deployment, `instance_info = { capabilities = "secure_boot" }`, "secure_boot"},
		"source URL":      {cache, `source_url = "http://localhost/images/"`, "file name"},
		"layout":          {cache, `layout = "flat"`, "cached"},
		"cluster IP":      {cache, `cluster_provisioning_ip = "cluster"`, "IP"},
	} {
		t.Run(mistake, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			errors := workspace(t, c.in(ironic, c.argument)).PlanErrors()
			if len(errors) == 0 {
				t.Fatal("the plan succeeded")
			}
			mentions(t, errors[0].Snippet.Code, c.argument)
			mentions(t, errors[0].Detail, c.says)
			equal(t, "requests to Ironic", ironic.Requests(), nil)
		})
	}
}

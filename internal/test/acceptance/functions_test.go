package acceptance_test

import (
	"fmt"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func evaluate(t *testing.T, expression string) *testbed.Workspace {
	t.Helper()
	w := workspace(t, block(`output "result"`, "value = "+expression))
	w.RequireVersion("1.8.0", "provider functions")
	return w
}

func TestFunctionsReturnURLsAndDriverSettings(t *testing.T) {
	t.Parallel()
	w := evaluate(t, fmt.Sprintf(`{
    v4      = provider::ironic::image_urls(%[1]q, "172.22.0.2", 80)
    tls      = provider::ironic::image_urls(%[1]q, "172.22.0.2", 443)
    v6      = provider::ironic::image_urls(%[1]q, "2001:db8::2", 6180)
    redfish = provider::ironic::parse_bmc_address("idrac-virtualmedia://[2001:db8::2]/redfish/v1/Systems/1")
    ipmi    = provider::ironic::parse_bmc_address("ipmi://[2001:db8::2]")
  }`, sourceURL))
	apply(w)

	holds(t, testbed.ParseObject(w.Read("terraform.tfstate")).Object("outputs", "result", "value"), fields{
		"v4.image_url":      "http://172.22.0.2:80" + imagePath,
		"v4.checksum_url":   "http://172.22.0.2:80" + imagePath + ".md5sum",
		"v4.deploy_kernel":  "http://172.22.0.2:80/images/ironic-python-agent.kernel",
		"tls.image_url":     "https://172.22.0.2:443" + imagePath,
		"v6.image_url":      "http://[2001:db8::2]:6180" + imagePath,
		"v6.deploy_ramdisk": "http://[2001:db8::2]:6180/images/ironic-python-agent.initramfs",

		"redfish.driver":                        "idrac",
		"redfish.interfaces.boot":               "idrac-redfish-virtual-media",
		"redfish.driver_info.redfish_address":   "https://[2001:db8::2]",
		"redfish.driver_info.redfish_system_id": "/redfish/v1/Systems/1",
		"ipmi.driver":                           "ipmi",
		"ipmi.driver_info.ipmi_address":         "2001:db8::2",
	})
}

func TestFunctionsNameTheArgumentThatIsWrong(t *testing.T) {
	t.Parallel()
	for parameter, call := range map[string]string{
		"source_url": `image_urls("os.qcow2", "127.0.0.1", 80)`,
		"ip":         `image_urls("http://localhost/os.qcow2", "127.0.0", 80)`,
		"port":       `image_urls("http://localhost/os.qcow2", "127.0.0.1", 70000)`,
		"address":    `parse_bmc_address("telnet://127.0.0.1")`,
	} {
		t.Run(parameter, func(t *testing.T) {
			t.Parallel()
			mentions(t, applyFails(t, evaluate(t, "provider::ironic::"+call)), fmt.Sprintf("%q parameter", parameter))
		})
	}
}

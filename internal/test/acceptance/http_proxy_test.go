package acceptance_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// Go sends nothing for loopback through a proxy, so the targets have a name that cannot exist.
// No proxy here forwards anything.
func TestProxyInTheWayIsNamedWithNoProxy(t *testing.T) {
	t.Parallel()
	answering := func(status int) string {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>No.</html>", status) }))
		t.Cleanup(proxy.Close)
		return proxy.URL
	}
	const plain = `url = "http://ironic.invalid:6385"`
	for situation, c := range map[string]struct{ proxy, argument string }{
		"bad gateway":       {answering(http.StatusBadGateway), plain},
		"forbidden":         {answering(http.StatusForbidden), plain},
		"closed":            {"http://" + testbed.ClosedAddress(t), plain},
		"no tunnel":         {answering(http.StatusBadGateway), `url = "https://ironic.invalid:6385"`},
		"Keystone behind":   {answering(http.StatusBadGateway), keystoneStrategy},
		"Keystone withheld": {answering(http.StatusForbidden), keystoneStrategy},
	} {
		t.Run(situation, func(t *testing.T) {
			t.Parallel()
			w := workspace(t, block(`provider "ironic"`, c.argument, "timeout = 2")+nodeBlock("host", fakeHardware))
			proxy := strings.Replace(c.proxy, "//", "//user:proxy-secret@", 1)
			w.Env = keystoneOpenRC(&testbed.Region{AuthURL: "http://ironic.invalid:5000/v3"},
				"HTTP_PROXY="+proxy, "HTTPS_PROXY="+proxy, "http_proxy="+proxy, "https_proxy="+proxy, "NO_PROXY=", "no_proxy=")

			failure := applyFails(t, w)
			mentions(t, failure, "ironic.invalid", "proxy "+c.proxy, "NO_PROXY")
			omits(t, "the error", failure, "proxy-secret")
		})
	}
}

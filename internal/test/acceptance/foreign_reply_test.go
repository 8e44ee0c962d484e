package acceptance_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestStrayReplyDuringARefreshIsAnError(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	id := h.ironic.Node(h.name).Text("uuid")
	another := `{"uuid": "1be26c0b-03f2-4d2e-ae87-c02d7f33c123", "name": "another", "provision_state": "available"}`

	for _, stray := range []testbed.Fault{
		{Status: http.StatusNotFound, Body: `{"error": {"message": "Not Found"}}`, Foreign: true},
		{Status: http.StatusOK, Body: `{"status": "maintenance"}`, Foreign: true},
		{Status: http.StatusOK, Body: `{"status": "maintenance"}`},
		{Status: http.StatusOK, Body: another},
		{Status: http.StatusNotFound, Message: "Chassis 7 could not be found."},
	} {
		stray.Method, stray.PathSuffix = http.MethodGet, id
		h.ironic.Inject(stray)
		mentions(t, applyFails(t, h.w), "Unable to read", h.name)
		h.ironic.ClearFaults()
	}
	plansNothing(t, h.w)
	h.receivedSince()
}

func TestWriteBehindARedirectArrivesOrNamesTheNewURL(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			name := ironic.Name("host")
			front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, ironic.URL+r.URL.RequestURI(), status) //nolint:gosec // To the test's own Ironic.
			}))
			t.Cleanup(front.Close)
			w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, `description = "old"`))
			apply(w)

			w.Write("main.tf", block(`provider "ironic"`, text("url", front.URL))+nodeBlock(name, fakeHardware, `description = "new"`))
			if status == http.StatusTemporaryRedirect {
				apply(w)
				holds(t, ironic.Node(name), fields{"description": "new"})
				return
			}
			mentions(t, applyFails(t, w), ironic.URL)
			mentions(t, fails(t, w, "destroy", "-auto-approve"), ironic.URL)
			holds(t, ironic.Node(name), fields{"description": "old"})
		})
	}
}

func TestFiltersPageIsNoProofOfADelete(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware))
	apply(w)

	ironic.Inject(testbed.Fault{Method: http.MethodDelete, Status: http.StatusOK, Body: "<html>Request blocked</html>", Foreign: true, Times: 1})
	mentions(t, fails(t, w, "destroy", "-auto-approve"), "this is not Ironic")
	w.Run("destroy", "-auto-approve")
	nodesAreGone(t, ironic, name)
}

func TestIronicThatTakesSixteenSecondsIsWaitedFor(t *testing.T) {
	t.Parallel()
	h := newRunningHost(t, testbed.New(t))
	h.ironic.Inject(testbed.Fault{Method: http.MethodGet, PathSuffix: h.ironic.Node(h.name).Text("uuid"), Before: func() { time.Sleep(16 * time.Second) }})
	plansNothing(t, h.w)
}

func TestRedactedDriverInfoIsNoDrift(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, `driver_info = { ipmi_username = "admin" }`))
	apply(w)

	node := ironic.Node(name)
	node["driver_info"] = testbed.Object{"content": "** Redacted - requires baremetal:node:get:driver_info permission. **"}
	ironic.Inject(testbed.Fault{Method: http.MethodGet, PathSuffix: node.Text("uuid"), Status: http.StatusOK, Body: node.Text()})
	plansNothing(t, w)
}

func TestSecretsThatIronicEchoesReachNoErrorOrMarker(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	name := ironic.Name("host")
	long, bios := strings.Repeat("long-secret-", 40)+"tail-of-it", "bios-secret"
	w := workspace(t, providerBlock(ironic)+nodeBlock(name, fakeHardware, "clean = true",
		"driver_info = {", text("ipmi_password", long), "}", `extra = { tokens = jsonencode(["listed-secret"]) }`,
		`bios_settings = jsonencode([{ name = "SetupPassword", value = "`+bios+`" }])`))

	ironic.Inject(testbed.Fault{Method: http.MethodPost, Status: http.StatusBadRequest, Message: "Invalid values " + long + " and listed-secret", Times: 1})
	omits(t, "the error", applyFails(t, w), "tail-of-it", "long-secret", "listed-secret")
	isClean := func(r testbed.Request) bool { return r.Verb() == "clean" }
	ironic.Inject(testbed.Fault{When: isClean, Status: http.StatusBadRequest, Message: "Invalid value " + bios, Times: 1})
	omits(t, "the error", applyFails(t, w), bios)

	apply(w)
	node := ironic.Node(name)
	mentions(t, node.Text("extra", "terraform_provider_ironic", "applied", "bios"), node.Text("uuid")+"$")
	plansNothing(t, w)
}

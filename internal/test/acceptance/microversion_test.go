package acceptance_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	api "github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func microversions(requests []testbed.Request) []string {
	var versions []string
	for _, request := range requests {
		versions = append(versions, request.Microversion())
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

func newestMicroversion(ironic *testbed.Ironic) string {
	return ironic.Call(http.MethodGet, "/", nil).Text("default_version", "version")
}

func TestUnpinnedMicroversionIsTheNewestThatBothKnow(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	apply(workspace(t, providerBlock(ironic)+availableNodeBlock(ironic.Name("host"))))

	servers, err := api.ParseVersion(newestMicroversion(ironic))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "microversions of writes", microversions(ironic.Writes()), []string{min(servers, api.NewestVersion).String()})
}

func TestOlderServerIsSpokenToAtItsOwnVersion(t *testing.T) {
	t.Parallel()
	ironic := testbed.FakeOnly(t, "needs a server that is older than the real one", fakeironic.Options{MaxVersion: "1.58"})
	name := ironic.Name("host")
	w := workspace(t, providerBlock(ironic)+availableNodeBlock(name)+
		deploymentBlock(ownImage(emptyCache(t), "os.qcow2"), `user_data = "hello"`))
	apply(w)

	equal(t, "microversions of writes", microversions(ironic.Writes()), []string{"1.58"})
	holds(t, ironic.Node(name), fields{"provision_state": "active"})
	plansNothing(t, w)
}

func TestPinnedMicroversionIsHonouredAndDeploysUserData(t *testing.T) {
	t.Parallel()
	for _, pin := range []string{"1.52", "1.56", "1.69"} {
		t.Run(pin, func(t *testing.T) {
			t.Parallel()
			ironic := testbed.New(t)
			name := ironic.Name("host")
			w := workspace(t, providerBlock(ironic, text("microversion", pin))+availableNodeBlock(name)+
				deploymentBlock(ownImage(emptyCache(t), "os.qcow2"), `user_data = "hello"`))
			// With no PATH, the provider cannot be using mkisofs.
			w.Env = []string{"PATH="}
			apply(w)

			// Below 1.56 the deploy request alone may ask for more, so that Ironic builds the config drive.
			pinned := slices.DeleteFunc(ironic.Writes(), func(r testbed.Request) bool { return pin == "1.52" && r.Verb() == "active" })
			equal(t, "microversions of writes", microversions(pinned), []string{pin})
			equal(t, "user data", configDrive(t, ironic, name).Text("user_data"), "hello")
			holds(t, ironic.Node(name), fields{"provision_state": "active"})
			plansNothing(t, w)
		})
	}
}

func TestPinBeyondTheServerNamesBothVersions(t *testing.T) {
	t.Parallel()
	ironic := testbed.New(t)
	w := workspace(t, providerBlock(ironic, `microversion = "1.999"`, "timeout = 30")+nodeBlock(ironic.Name("host"), fakeHardware))

	failure := applyFails(t, w)
	mentions(t, failure, "1.999", newestMicroversion(ironic))
	omits(t, "the error", failure, timeoutReached)
}

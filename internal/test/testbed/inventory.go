package testbed

import (
	"net/http"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
)

// NewWithInventory is New with one manageable node that has an inventory, and returns its UUID.
// The real Ironic's fake hardware finds nothing, so it is given what the fake Ironic finds.
func NewWithInventory(t testing.TB) (ironic *Ironic, node string) {
	t.Helper()
	inspect := func(i *Ironic) string {
		uuid := i.Enrol(i.Name("inspected"), i.MAC(1))
		i.Provision(uuid, "manage", "inspect")
		return uuid
	}
	ironic = newFake(t, fakeironic.Options{RichInspection: true}, Front{})
	node = inspect(ironic)
	if !realironic.Wanted() {
		return ironic, node
	}
	inventory := ironic.Call(http.MethodGet, "/v1/nodes/"+node+"/inventory", nil).Text("inventory")
	// Not the shared one: SQLite fails its transactions while another process writes.
	ironic = NewReal(t, "")
	node = inspect(ironic)
	if err := ironic.own.StoreInventory(t.Context(), node, inventory); err != nil {
		t.Fatal(err)
	}
	return ironic, node
}

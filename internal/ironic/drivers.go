package ironic

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Driver is a hardware type that some conductor serves.
type Driver struct{ fields Document }

// IsListed is false if the user may not list drivers, as with a project's token. Nothing is then known about the
// driver.
func (d Driver) IsListed() bool { return d.fields != nil }

// Name is the hardware type, such as "redfish".
func (d Driver) Name() string { return d.fields.Text("name") }

// Enabled lists the driver's implementations, such as "redfish", of a kind of interface, such as "raid".
func (d Driver) Enabled(kind string) (names []string) {
	enabled, _ := d.fields["enabled_"+kind+"_interfaces"].([]any)
	for _, name := range enabled {
		names = append(names, Text(name))
	}
	return names
}

// Offers reports whether an implementation is enabled.
func (d Driver) Offers(kind, implementation string) bool {
	return slices.Contains(d.Enabled(kind), implementation)
}

// Default returns the implementation that a node gets unless it names one.
func (d Driver) Default(kind string) string { return d.fields.Text("default_" + kind + "_interface") }

// driverCatalogue remembers the drivers that have been seen.
type driverCatalogue struct {
	mu     sync.Mutex
	byName map[string]*lazy[Driver]
}

func (d *driverCatalogue) entry(name string) *lazy[Driver] {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byName == nil {
		d.byName = map[string]*lazy[Driver]{}
	}
	if d.byName[name] == nil {
		d.byName[name] = new(lazy[Driver])
	}
	return d.byName[name]
}

// AwaitDriver waits until a conductor serves a driver, because a starting Ironic answers before its conductor has
// registered any. Unless patient is set, it stops waiting as soon as any driver is listed.
func (c *Client) AwaitDriver(ctx context.Context, name string, patient bool) (Driver, error) {
	return c.drivers.entry(name).get(ctx, func() (Driver, error) {
		deadline := time.Now().Add(c.config.StartupWait)
		for pace := newBackOff(); ; {
			drivers, err := listDrivers(ctx, c.call)
			if err != nil {
				return Driver{}, unlessForbidden(err)
			}
			var names []string
			for _, driver := range drivers {
				if driver.Name() == name {
					return driver, nil
				}
				names = append(names, driver.Name())
			}
			left := time.Until(deadline)
			if left <= 0 || (!patient && len(names) > 0) || web.Sleep(ctx, min(left, pace.NextBackOff())) != nil {
				return Driver{}, missingDriver(name, names)
			}
		}
	})
}

func listDrivers(ctx context.Context, send func(context.Context, request, any) error) (drivers []Driver, err error) {
	var reply struct{ Drivers []Document }
	err = send(ctx, request{method: http.MethodGet, path: []string{"drivers"}, query: map[string][]string{"detail": {"true"}}}, &reply)
	for _, fields := range reply.Drivers {
		drivers = append(drivers, Driver{fields})
	}
	return drivers, err
}

func missingDriver(name string, enabled []string) error {
	offer := "it has no drivers, so its conductor is not running"
	if len(enabled) > 0 {
		offer = "its drivers are " + strings.Join(slices.Sorted(slices.Values(enabled)), ", ")
	}
	return &Error{Kind: NoConductor, Message: fmt.Sprintf("Ironic does not offer the driver %q: %s. Choose another, add it to enabled_hardware_types, or raise the provider's timeout", name, offer)}
}

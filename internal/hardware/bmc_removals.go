package hardware

import "fmt"

// Removal says that newer Ironics lack what a BMC scheme selects.
type Removal struct {
	scheme, instead string
	release         int
	// API is the minor number of the microversion by which the removing release is recognised: its own newest, or that
	// of the release before it.
	API int
	// PowerInterface is set if the driver stays, and only its interfaces of this name are gone.
	PowerInterface string
}

var removals = map[string]*Removal{
	"idrac":             {scheme: "idrac", instead: "idrac-redfish or idrac-virtualmedia", release: 26, API: 91, PowerInterface: "idrac-wsman"},
	"ibmc":              {scheme: "ibmc", instead: "redfish", release: 26, API: 91},
	"ilo4":              {scheme: "ilo4", instead: "redfish or ipmi", release: 36, API: 111},
	"ilo4-virtualmedia": {scheme: "ilo4-virtualmedia", instead: "redfish or ipmi", release: 36, API: 111},
	"ilo5":              {scheme: "ilo5", instead: "ilo5-redfish or ilo5-virtualmedia", release: 36, API: 111},
	"irmc":              {scheme: "irmc", instead: "redfish or redfish-virtualmedia", release: 36, API: 111},
}

func (r *Removal) Error() string {
	return fmt.Sprintf("this Ironic cannot reach a BMC by %s://, which Ironic %d removed. Give bmc.address the scheme %s", r.scheme, r.release, r.instead)
}

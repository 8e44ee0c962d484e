package ironic

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Version is the minor number of an API microversion: 82 stands for 1.82.
// Zero means that none is chosen.
type Version int

const (
	// OldestVersion brought allocations, and is the oldest that installers pin.
	OldestVersion Version = 52
	// NewestVersion is the last whose states and fields this client knows.
	NewestVersion Version = 96

	versionDeployTemplates Version = 55
	versionJSONConfigDrive Version = 56
	versionAllocationPatch Version = 57
	versionVendorData      Version = 59
	versionDeploySteps     Version = 69
	versionDisableRamdisk  Version = 70
	versionBIOSRegistry    Version = 74
	versionSecureBoot      Version = 76
	versionHistory         Version = 78
	versionInventory       Version = 81
	versionChildNodes      Version = 83
	versionFirmware        Version = 86
	versionService         Version = 87
	versionRunbooks        Version = 92
)

// fieldVersions lists the writable fields that are newer than OldestVersion.
var fieldVersions = map[string]Version{
	"node":               58, // An allocation's, to record one for a host that already runs.
	"is_smartnic":        53,
	"retired":            61,
	"retired_reason":     61,
	"lessee":             65,
	"shard":              82,
	"network_data":       66,
	"firmware_interface": versionFirmware,
}

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// ParseVersion reads a pinned microversion. "latest" pins nothing.
func ParseVersion(text string) (Version, error) {
	text = strings.ToLower(usertext.Trim(text))
	if text == "" || text == "latest" {
		return 0, nil
	}
	version, ok := parseMinor(text)
	if !ok {
		return 0, fmt.Errorf("%q is not a microversion such as \"1.82\"", text)
	}
	if version < OldestVersion {
		return 0, fmt.Errorf("%s is older than %s, the oldest microversion that the provider works with", version, OldestVersion)
	}
	return version, nil
}

func parseMinor(text string) (Version, bool) {
	minor, found := strings.CutPrefix(text, "1.")
	number, err := strconv.ParseUint(minor, 10, 16)
	return Version(number), found && err == nil
}

// versions is the outcome of the negotiation with one server.
type versions struct {
	inUse, serverMax Version
}

func negotiate(pinned, serverMax Version) (versions, error) {
	agreed := versions{inUse: pinned, serverMax: serverMax}
	if pinned == 0 {
		agreed.inUse = min(serverMax, NewestVersion)
	}
	if pinned > serverMax {
		return agreed, agreed.tooNew("the provider's microversion setting", pinned)
	}
	return agreed, agreed.require("the provider", OldestVersion)
}

func (v versions) require(feature string, needed Version) error {
	if needed <= v.inUse {
		return nil
	}
	return v.tooNew(feature, needed)
}

// requireAll fails if the version in use lacks a feature. The error names the feature that needs the newest
// version.
func (v versions) requireAll(needs map[string]Version) error {
	var feature string
	for name, needed := range needs {
		if needed > needs[feature] {
			feature = name
		}
	}
	return v.require(feature, needs[feature])
}

func (v versions) tooNew(feature string, needed Version) error {
	limit := fmt.Sprintf("this Ironic offers at most %s", v.serverMax)
	if needed <= v.serverMax {
		limit = fmt.Sprintf("microversion is pinned to %s; raise or remove the pin", v.inUse)
	}
	return &Error{Kind: TooNew, Message: fmt.Sprintf("%s needs API version %s, but %s", feature, needed, limit)}
}

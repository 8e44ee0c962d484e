package cluster

import (
	"fmt"
	"regexp"
	"strconv"
)

// version is the N of OpenShift 4.N. It is 0 where the user has named no release.
type version int

// The releases from which the cluster or its installer has something.
const (
	hardwareDetailsFrom version = 8
	// customDeployFrom also renamed the Secrets that hold user data.
	customDeployFrom    version = 10
	dualStackVIPsFrom   version = 12
	userManagedFrom     version = 13
	cpuPartitioningFrom version = 13
	// nmstateFrom is when the machine-config-operator first relied on the host's nmstate.service.
	nmstateFrom           version = 14
	stableUserManagedFrom version = 16
	addressesInSpecFrom   version = 16
	twoMastersFrom        version = 19
)

var versionText = regexp.MustCompile(`^[vV]?4\.([0-9]{1,3})(\.[0-9]+([-+][-.0-9A-Za-z]+)?)?$`)

func parseVersion(text string) (version, error) {
	match := versionText.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf(`%.80q is not a release of OpenShift 4, such as "4.19" or "4.19.3"`, text)
	}
	minor, _ := strconv.Atoi(match[1])
	if version(minor) < hardwareDetailsFrom {
		// Terraform turns the number 4.20 into the text 4.2.
		return 0, fmt.Errorf("%s is before %s, the oldest that fits. If you wrote %[1]s0, put it in quotes", version(minor), hardwareDetailsFrom)
	}
	return version(minor), nil
}

func (v version) String() string { return fmt.Sprintf("4.%d", int(v)) }

// lacks is false where no release is named.
func (v version) lacks(from version) bool { return v != 0 && v < from }

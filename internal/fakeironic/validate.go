package fakeironic

import "strings"

// bmcAddressKeys names, for each power interface, the key of driver_info that it needs.
var bmcAddressKeys = map[text]string{
	"ipmitool": "ipmi_address", "redfish": "redfish_address", "idrac-redfish": "redfish_address",
	"idrac": "drac_address", "idrac-wsman": "drac_address", "ilo": "ilo_address", "irmc": "irmc_address", "ibmc": "ibmc_address",
}

func validatePower(n *node) error {
	key, needed := bmcAddressKeys[n.PowerInterface]
	if needed && !hasValue(n.DriverInfo, key) {
		return badRequest("Missing the following parameters in node %s's driver_info: ['%s'].", n.UUID, key)
	}
	return nil
}

func validateBoot(n *node) error {
	hasAgent := hasValue(n.DriverInfo, "deploy_kernel") && hasValue(n.DriverInfo, "deploy_ramdisk") ||
		hasValue(n.DriverInfo, "deploy_iso") && strings.HasSuffix(string(n.BootInterface), "virtual-media")
	if n.BootInterface != fakeInterface && !hasAgent {
		return badRequest("Cannot validate boot information for node %s. Some parameters were missing in node's driver_info. "+
			"Missing are: ['deploy_kernel', 'deploy_ramdisk']", n.UUID)
	}
	return nil
}

func validateDeploy(n *node) error {
	info := n.InstanceInfo
	var traits []string
	if decode(encode(info["traits"]), &traits) != nil {
		return badRequest("Error parsing traits from Node %s instance_info field. A list of strings is expected.", n.UUID)
	}
	if !n.hasTraits(traits) {
		return badRequest("Cannot specify instance traits that are not also set on the node. Node %s is missing traits from %v", n.UUID, traits)
	}
	if n.DeployInterface != "direct" {
		return nil
	}
	source := stringAt(info, "image_source")
	hasHash := hasValue(info, "image_os_hash_algo") && hasValue(info, "image_os_hash_value")
	switch {
	case source == "":
		return badRequest("Node %s failed to validate deploy image info. Some parameters were missing. Missing are: ['instance_info.image_source']", n.UUID)
	case strings.HasPrefix(source, "http") && !hasHash && !hasValue(info, "image_checksum"):
		return badRequest("image_source's image_checksum, or image_os_hash_algo and image_os_hash_value, must be provided in instance_info for node %s", n.UUID)
	}
	return nil
}

func getValidation(_ *request, n *node) (any, error) {
	problems := map[string]error{
		"power": validatePower(n), "management": validatePower(n),
		"boot": validateBoot(n), "deploy": firstError(validateBoot(n), validateDeploy(n)),
	}
	results := object{}
	for _, kind := range interfaceKinds {
		if kind == "vendor" {
			continue
		}
		results[kind] = object{"result": true}
		if err := firstError(n.checkSupports(kind), problems[kind]); err != nil {
			results[kind] = object{"result": false, "reason": err.Error()}
		}
	}
	return results, nil
}

// getBootDevice is where a real Ironic asks the BMC. A request fault stands in for one that is dead.
func getBootDevice(_ *request, n *node) (any, error) {
	return object{"boot_device": "pxe", "persistent": false}, validatePower(n)
}

package acceptance_test

var (
	argumentImage       = disk("an operating system")
	argumentImageSHA256 = sha256Of(argumentImage)
)

var argumentImagePaths = []string{
	"/one.qcow2", "/two.qcow2", imagePath,
	"/images/rhcos-49.84-openstack.x86_64.qcow2/rhcos-49.84-compressed.x86_64.qcow2",
	"/images/next.qcow2/next.qcow2", "/images/one.qcow2/cached-one.qcow2",
}

// argumentDefaults is what every host starts from. newArgumentRun fills in the <placeholders>.
var argumentDefaults = argumentValues{
	"node.name":                `"<name>"`,
	"node.driver":              `"fake-hardware"`,
	"node.boot_interface":      `"fake"`,
	"node.available":           "true",
	"deployment.node_uuid":     "ironic_node.<label>.id",
	"deployment.instance_info": argumentInstanceInfo("<images>/one.qcow2"),

	// The hosts share their applies, so several go down in one.
	"deployment.rollout.max_unavailable": `"100%"`,
}

func argumentInstanceInfo(url string) string {
	return `{ image_source = "` + url + `", image_checksum = "` + url + `.md5sum" }`
}

// rebuilding completes a row that changes the content.
func (row argumentRow) rebuilding() argumentRow {
	row.wipes, row.verbs = []string{wipeWarning("<name>", "rebuilt")}, []string{"rebuild"}
	return row
}

// reimaging is rebuilding, under an on_change that erases every disk.
func (row argumentRow) reimaging() argumentRow {
	row.wipes, row.verbs = []string{wipeWarning("<name>", "reimaged")}, []string{"deleted", "active"}
	return row
}

var (
	cacheAndDeploymentUpdate = map[string]string{"image_cache": "update", "deployment": "update"}
	nodeAndDeploymentUpdate  = map[string]string{"node": "update", "deployment": "update"}
	deploymentReplacement    = map[string]string{"deployment": "replace"}
)

var argumentHosts = []argumentHost{
	{label: "record", start: argumentValues{"node.resource_class": `"<name>"`}, rows: []argumentRow{
		{argument: "node.resource_class", to: `"other"`, refused: "keeps its resource class"},
		{argument: "node.extra", to: `{ rack = "r1" }`, node: fields{"extra.rack": "r1"}},
		{argument: "node.properties", to: `{ cpu_arch = "aarch64" }`, node: fields{"properties.cpu_arch": "aarch64"}},
		{argument: "node.boot_mode", to: `"legacy"`, node: fields{"properties.capabilities": "boot_mode:bios"}},
		{argument: "node.owner", to: `"us"`, node: fields{"owner": "us"}},
		{argument: "node.lessee", to: `"them"`, node: fields{"lessee": "them"}},
		{argument: "node.description", to: `"top shelf"`, node: fields{"description": "top shelf"}},
		{
			argument: "node.network_data", node: fields{"network_data.services": `[{"address":"192.0.2.1","type":"dns"}]`},
			to: `" { \"links\": [], \"services\": [{\"type\": \"dns\", \"address\": \"192.0.2.1\"}], \"networks\": [] }"`,
		},
		{argument: "node.network_data", node: fields{"network_data.services": ""}},
		{argument: "node.shard", to: `"east"`, node: fields{"shard": "east"}},
		{argument: "node.retired", to: "true", node: fields{"retired": "true"}},
		{argument: "node.retired_reason", to: `"old"`, node: fields{"retired_reason": "old"}},
		{argument: "node.traits", to: `["CUSTOM_A"]`, node: fields{"traits": `["CUSTOM_A"]`}},
		{argument: "node.automated_clean", to: "false", node: fields{"automated_clean": "false"}},
		{argument: "node.maintenance", to: "true", node: fields{"maintenance": "true"}},
		{argument: "node.maintenance_reason", to: `"new fan"`, node: fields{"maintenance_reason": "new fan"}},
		{argument: "node.maintenance", with: argumentValues{"node.maintenance_reason": ""}},
		{argument: "node.name", to: `"<name>-renamed"`, node: fields{"name": "<name>-renamed"}},
		{argument: "node.conductor_group", to: `"east"`, node: fields{"conductor_group": "east"}, fakeOnly: "its one conductor serves the default group"},
	}},

	{label: "flags", rows: []argumentRow{
		{argument: "node.manage", to: "true"},
		{argument: "node.inspect", to: "true"},
		{argument: "node.clean", to: "true"},
		{argument: "node.raid_config", to: `jsonencode({ hardwareRAIDVolumes = [{ level = "1" }] })`, node: fields{"target_raid_config": "{}"}},
		{argument: "node.bios_settings", to: `jsonencode([{ name = "Turbo", value = "On" }])`},
		{argument: "node.available", to: "false"},
		{argument: "node.adopt", to: "true"},
		{argument: "node.power_state_timeout", to: "30"},
		{argument: "node.target_power_state", to: `"power off"`, plans: nodeAndDeploymentUpdate, node: fields{"power_state": "power off"}},
		{argument: "node.skip_hooks", to: "true"},
		{argument: "node.on_destroy", to: `"unregister"`},
		{argument: "node.timeouts.create", to: `"1h"`},
		{argument: "node.timeouts.update", to: `"1h"`},
		{argument: "node.timeouts.delete", to: `"1h"`},
	}},

	{label: "serviced", rows: []argumentRow{
		{argument: "node.service_when_deployed", to: "true"},
		{argument: "node.service_when_deployed", to: "false"},
		{argument: "node.firmware.component", to: `"bios"`, with: argumentValues{"node.firmware.url": `"<images>/one.ign"`}},
		{
			argument: "node.service_when_deployed", to: "true", with: argumentValues{"node.firmware_interface": `"redfish"`, "node.bios_interface": `"redfish"`},
			plans: nodeAndDeploymentUpdate, verbs: []string{"service"}, fakeOnly: noServiceSteps,
		},
		{argument: "node.firmware.url", to: `"<mirror>/one.ign"`},
		{argument: "node.firmware.wait", to: "300"},
		{argument: "node.firmware.url", to: `"<mirror>/two.ign"`, plans: nodeAndDeploymentUpdate, verbs: []string{"service"}, fakeOnly: noServiceSteps},
		{argument: "node.bios_settings", to: `jsonencode([{ name = "Turbo", value = "On" }])`, plans: nodeAndDeploymentUpdate, verbs: []string{"service"}, fakeOnly: noServiceSteps},
	}},
	{label: "vifs", start: argumentValues{"node.ports.address": `"<mac1>"`}, rows: []argumentRow{
		{
			argument: "deployment.vifs", to: `["` + firstVIF + `"]`, with: argumentValues{"node.network_interface": `"flat"`},
			plans: nodeAndDeploymentUpdate, fakeOnly: "needs Neutron",
		},
	}},
	{label: "template", start: argumentValues{"deploy_template.name": `"<trait>"`, "deploy_template.steps": `[{ interface = "bios", step = "a", priority = 1 }]`}, rows: []argumentRow{
		{argument: "deploy_template.name", to: `"<trait>_B"`},
		{argument: "deploy_template.steps", to: `[{ interface = "bios", step = "b", priority = 2 }]`},
		{argument: "deploy_template.extra", to: `{ team = "a" }`},
		{argument: "deploy_template.timeouts.create", to: `"1h"`},
		{argument: "deploy_template.timeouts.update", to: `"1h"`},
		{argument: "deploy_template.timeouts.delete", to: `"1h"`},
	}},
	{label: "runbook", since: 92, start: argumentValues{"runbook.name": `"<trait>"`, "runbook.steps": `[{ interface = "bios", step = "a" }]`}, rows: []argumentRow{
		{argument: "runbook.name", to: `"<trait>_B"`},
		{argument: "runbook.steps", to: `[{ interface = "bios", step = "b" }, { interface = "bios", step = "a" }]`},
		{argument: "runbook.extra", to: `{ team = "a" }`},
		{argument: "runbook.timeouts.create", to: `"1h"`},
		{argument: "runbook.timeouts.update", to: `"1h"`},
		{argument: "runbook.timeouts.delete", to: `"1h"`},
	}},
	{label: "disks", start: argumentValues{"node.ports.address": `"<mac1>"`}, rows: []argumentRow{
		{argument: "node.ports.pxe_enabled", to: "false", port: fields{"pxe_enabled": "false"}},
		{argument: "node.ports.address", to: `"<mac2>"`, port: fields{"address": "<mac2>", "pxe_enabled": "false"}},
		{argument: "node.root_device", to: `{ name = "/dev/sdb" }`, node: fields{"properties.root_device.name": "/dev/sdb"}},
		{argument: "node.root_device_hints.device_name", to: `"/dev/sda"`, with: argumentValues{"node.root_device": ""}},
		{argument: "node.root_device_hints.hctl", to: `"0:0:0:0"`},
		{argument: "node.root_device_hints.model", to: `"Fast"`},
		{argument: "node.root_device_hints.vendor", to: `"Acme"`},
		{argument: "node.root_device_hints.serial_number", to: `"S1"`},
		{argument: "node.root_device_hints.wwn", to: `"0x1"`},
		{argument: "node.root_device_hints.wwn_with_extension", to: `"0x12"`},
		{argument: "node.root_device_hints.wwn_vendor_extension", to: `"0x2"`},
		{argument: "node.root_device_hints.min_size_gigabytes", to: "120"},
		{argument: "node.root_device_hints.rotational", to: "false", node: fields{"properties.root_device.rotational": "false"}},
	}},

	{label: "removals", start: argumentValues{
		"node.ports.address": `"<mac1>"`, "node.ports.pxe_enabled": "false", "node.extra": `{ rack = "r1" }`, "node.boot_mode": `"UEFI"`,
		"node.properties": `{ cpu_arch = "aarch64" }`, "node.root_device": `{ name = "/dev/sdb" }`, "node.traits": `["CUSTOM_A"]`,
		"node.driver_info": `{ ipmi_password = "secret" }`, "node.lessee": `"them"`, "node.description": `"top shelf"`,
		"node.automated_clean": "false", "node.bios_interface": `"no-bios"`, "deployment.user_data": `"one"`,
	}, rows: []argumentRow{
		{argument: "node.ports.pxe_enabled", port: fields{"pxe_enabled": "true"}},
		{argument: "node.extra", node: fields{"extra.rack": ""}},
		{argument: "node.boot_mode", node: fields{"properties.capabilities": "", "properties.cpu_arch": "aarch64"}},
		{argument: "node.properties", node: fields{"properties.cpu_arch": "", "properties.root_device.name": "/dev/sdb"}},
		{argument: "node.root_device", node: fields{"properties": "{}"}},
		{argument: "node.traits", node: fields{"traits": "[]"}},
		{argument: "node.driver_info", node: fields{"driver_info.ipmi_password": ""}},
		{argument: "node.lessee", to: `""`, node: fields{"lessee": ""}},
		{argument: "node.description", node: fields{"description": ""}},
		{argument: "node.automated_clean", node: fields{"automated_clean": ""}},
		{argument: "node.bios_interface", node: fields{"bios_interface": "fake"}},
		argumentRow{argument: "deployment.user_data", node: fields{"instance_info.configdrive": ""}}.rebuilding(),
	}},

	{label: "interfaces", rows: []argumentRow{
		{argument: "node.bios_interface", to: `"no-bios"`, node: fields{"bios_interface": "no-bios"}},
		{argument: "node.console_interface", to: `"no-console"`},
		{argument: "node.inspect_interface", to: `"no-inspect"`},
		{argument: "node.management_interface", to: `"noop"`},
		{argument: "node.raid_interface", to: `"no-raid"`},
		{argument: "node.rescue_interface", to: `"no-rescue"`},
		{argument: "node.vendor_interface", to: `"no-vendor"`},
		{argument: "node.deploy_interface", to: `"direct"`},
		{argument: "node.boot_interface", to: `"ipxe"`},
		{argument: "node.power_interface", to: `"redfish"`},
		{argument: "node.firmware_interface", to: `"no-firmware"`, fakeOnly: "it is older than API 1.86"},
		{argument: "node.network_interface", to: `"flat"`, fakeOnly: "any but noop needs Neutron"},
		// Naming the default, which is the only one that needs no Cinder, changes nothing.
		{argument: "node.storage_interface", to: `"noop"`, plans: map[string]string{}},
	}},

	{label: "bmc", start: argumentValues{
		"node.raid_interface": `"fake"`, "node.bmc.address": `"redfish://127.0.0.1:1/redfish/v1/Systems/1"`,
		"node.bmc.username": `"admin"`, "node.bmc.password": `"one"`,
	}, rows: []argumentRow{
		{argument: "node.bmc.address", to: `"redfish://127.0.0.1:2/redfish/v1/Systems/2"`, node: fields{"driver_info.redfish_address": "https://127.0.0.1:2"}},
		{argument: "node.bmc.username", to: `"root"`, node: fields{"driver_info.redfish_username": "root"}},
		{argument: "node.bmc.password", to: `"two"`},
		{argument: "node.bmc.password_wo", to: `"two"`, with: argumentValues{"node.bmc.password": ""}, node: fields{"driver_info.redfish_password": "******"}},
		{argument: "node.bmc.password_wo", to: `"three"`, plans: map[string]string{}},
		{argument: "node.bmc.password_wo_version", to: `"2"`},
		{argument: "node.bmc.disable_certificate_verification", to: "true", node: fields{"driver_info.redfish_verify_ca": "false"}},
		{argument: "node.driver_info", to: `{ deploy_kernel = "<mirror>/kernel" }`, node: fields{"driver_info.deploy_kernel": "<mirror>/kernel"}},
		{
			argument: "node.driver", with: argumentValues{"node.boot_interface": "", "node.raid_interface": ""},
			node: fields{"driver": "redfish", "boot_interface": "ipxe"},
		},
	}},

	{label: "content", rows: []argumentRow{
		{argument: "deployment.instance_info", to: argumentInstanceInfo("<mirror>/one.qcow2"), node: fields{"instance_info.image_source": "<mirror>/one.qcow2"}},
		argumentRow{argument: "deployment.instance_info", to: argumentInstanceInfo("<mirror>/two.qcow2")}.rebuilding(),
		argumentRow{argument: "deployment.metadata", to: `{ hostname = "web" }`}.rebuilding(),
		argumentRow{argument: "deployment.network_data", to: `{ links = [{ id = "eth0" }] }`}.rebuilding(),
		argumentRow{argument: "deployment.user_data", to: `"one"`}.rebuilding(),
		{argument: "deployment.user_data_wo", to: `"one"`, with: argumentValues{"deployment.user_data": "", "deployment.user_data_wo_version": `"1"`}},
		{argument: "deployment.user_data_wo", to: `"two"`, plans: map[string]string{}},
		argumentRow{argument: "deployment.user_data_wo_version", to: `"2"`}.rebuilding(),
		{argument: "deployment.user_data", to: `"two"`, with: argumentValues{"deployment.user_data_wo": "", "deployment.user_data_wo_version": ""}},
		argumentRow{argument: "deployment.user_data_url", to: `"<images>/two.ign"`}.rebuilding(),
		{argument: "deployment.user_data", to: `"the URL wins over this"`},
		argumentRow{argument: "deployment.deploy_steps", to: `jsonencode([{ interface = "deploy", step = "install_coreos", priority = 80 }])`}.rebuilding(),
	}},

	{label: "vendor", rows: []argumentRow{
		argumentRow{argument: "deployment.vendor_data", to: `{ team = "a" }`}.rebuilding(),
		{argument: "deployment.vendor_data", to: `jsonencode({ team = "a" })`},
		{argument: "deployment.on_change", to: `"reimage"`},
		argumentRow{argument: "deployment.vendor_data", to: `{ team = "b" }`}.reimaging(),
		{argument: "deployment.on_change", to: `"replace"`},
		argumentRow{argument: "deployment.vendor_data", to: `{ team = "c" }`, plans: deploymentReplacement}.reimaging(),
	}},
	{label: "settings", start: argumentValues{"deployment.user_data_url": `"<images>/one.ign"`}, rows: []argumentRow{
		{argument: "deployment.name", to: `"web"`},
		{argument: "deployment.user_data_url_headers", to: `{ Accept = "application/json" }`},
		{argument: "deployment.user_data_url_ca_cert", to: `file("ca.pem")`},
		{argument: "deployment.user_data_url_insecure", to: "true"},
		{argument: "deployment.retries", to: "2"},
		{argument: "deployment.timeouts.create", to: `"1h"`},
		{argument: "deployment.timeouts.update", to: `"1h"`},
		{argument: "deployment.timeouts.delete", to: `"1h"`},
		{argument: "deployment.protected", to: "true", node: fields{"protected": "true"}},
		{argument: "deployment.protected", node: fields{"protected": "false"}},
		{argument: "deployment.on_change", to: `"ignore"`},
		{
			argument: "deployment.node_uuid", to: `"<spare>"`,
			wipes: []string{wipeWarning("<name>", "undeployed"), wipeWarning("spare-<name>", "imaged")},
			verbs: []string{"deleted", "spare manage", "spare provide", "spare active"}, node: fields{"provision_state": "available"},
		},
	}},

	{label: "rollout", start: argumentValues{"deployment.ready.url": `"<images>/one.ign"`, "deployment.rollout.max_unavailable": ""}, rows: []argumentRow{
		{argument: "deployment.rollout.group", to: `"<name>"`, node: fields{"extra.terraform_provider_ironic_rollout.group": "<name>"}},
		{argument: "deployment.rollout.max_unavailable", to: `"50%"`, node: fields{"extra.terraform_provider_ironic_rollout.max_unavailable": "50%"}},
		{argument: "deployment.rollout.after", to: `["true"]`, node: fields{"extra.terraform_provider_ironic_rollout.hooks": "some"}},
		{argument: "deployment.rollout.before", to: `["true"]`},
		argumentRow{argument: "deployment.user_data", to: `"one"`}.rebuilding(),
		{argument: "deployment.ready.timeout", to: `"1m"`},
		{argument: "deployment.ready.url", to: `"https://localhost/"`, node: fields{"extra.terraform_provider_ironic_rollout.url": "https://localhost/"}},
		{argument: "deployment.ready.ca_cert", to: `file("ca.pem")`},
		{argument: "deployment.ready.client_cert", to: `file("ca.pem")`, with: argumentValues{"deployment.ready.client_key": `file("key.pem")`}},
		{argument: "deployment.ready.client_key", with: argumentValues{"deployment.ready.client_cert": "", "deployment.ready.ca_cert": ""}},
		{argument: "deployment.ready.insecure", to: "true"},
		{argument: "deployment.ready.tcp", to: `"localhost:22"`, with: argumentValues{"deployment.ready.url": "", "deployment.ready.insecure": ""}},
		{argument: "deployment.ready.command", to: `["false"]`, with: argumentValues{"deployment.ready.tcp": ""}},
		{
			argument: "deployment.rollout.group", with: argumentValues{"deployment.rollout.max_unavailable": "", "deployment.rollout.before": "", "deployment.rollout.after": ""},
			node: fields{"extra.terraform_provider_ironic_rollout.group": "", "extra.terraform_provider_ironic_rollout.hooks": "none"},
		},
		{argument: "deployment.ready.command", with: argumentValues{"deployment.ready.timeout": ""}, node: fields{"extra.terraform_provider_ironic_rollout": ""}},
	}},

	{label: "cache", start: argumentValues{
		"image_cache.source_url": `"` + sourceURL + `"`, "deployment.instance_info": "ironic_image_cache.<label>.instance_info",
	}, rows: []argumentRow{
		{argument: "image_cache.sha256", to: `"` + argumentImageSHA256 + `"`},
		{argument: "image_cache.uncompressed_sha256", to: `"` + argumentImageSHA256 + `"`},
		{argument: "image_cache.fill", to: `"External"`},
		{argument: "image_cache.cluster_provisioning_ip", to: `"127.0.0.3"`},
		{argument: "image_cache.cluster_http_port", to: "8080"},
		{argument: "image_cache.timeouts.create", to: `"1m"`},
		{argument: "image_cache.timeouts.update", to: `"1m"`},
		{argument: "image_cache.checksum_algorithm", to: `"sha256"`, plans: cacheAndDeploymentUpdate},
		{argument: "image_cache.bootstrap_http_port", to: "<mirror port>", plans: cacheAndDeploymentUpdate},
		{argument: "image_cache.bootstrap_provisioning_ip", to: `"127.0.0.1"`},
		argumentRow{argument: "image_cache.layout", to: `"compressed"`, plans: cacheAndDeploymentUpdate}.rebuilding(),
		argumentRow{
			argument: "image_cache.source_url", to: `"http://localhost/pub/next.qcow2.gz"`,
			plans: cacheAndDeploymentUpdate,
		}.rebuilding(),
		{argument: "deployment.on_destroy", to: `"forget"`},
	}},

	{label: "directory", start: argumentValues{
		"image_cache.source_url": `"<mirror>/one.qcow2"`, "image_cache.fill": `"directory"`, "image_cache.directory": `"first"`,
		"image_cache.layout":       `"cached"`,
		"deployment.instance_info": "ironic_image_cache.<label>.instance_info",
	}, rows: []argumentRow{
		{argument: "image_cache.directory", to: `"second"`},
		{argument: "image_cache.max_size_bytes", to: "1000"},
		{argument: "image_cache.sha256", to: `"` + argumentImageSHA256 + `"`},
		{argument: "image_cache.sha512", to: `filesha512("one.qcow2")`},
		{argument: "image_cache.source_checksum_url", to: `"<mirror>/one.qcow2.sha256sum"`},
		{argument: "image_cache.source_file", to: `"one.qcow2"`, with: argumentValues{"image_cache.source_url": "", "image_cache.sha256": ""}},
	}},

	{label: "port", start: argumentValues{
		"port.node_uuid": "ironic_node.<label>.id", "port.address": `"<mac1>"`, "port_group.node_uuid": "ironic_node.<label>.id",
	}, rows: []argumentRow{
		{argument: "port.address", to: `"<mac2>"`, port: fields{"address": "<mac2>"}},
		{argument: "port.pxe_enabled", to: "false", port: fields{"pxe_enabled": "false"}},
		{argument: "port.extra", to: `{ cable = "blue" }`, port: fields{"extra.cable": "blue"}},
		{argument: "port.port_group_uuid", to: "ironic_port_group.<label>.id"},
		{argument: "port.port_group_uuid", port: fields{"portgroup_uuid": ""}},
		{argument: "port.physical_network", to: `"east"`, port: fields{"physical_network": "east"}},
		{
			argument: "port.local_link_connection", to: `{ switch_id = "<mac3>", port_id = "1", hostname = "nic" }`,
			port: fields{"local_link_connection.port_id": "1"},
		},
		{argument: "port.is_smart_nic", to: "true", port: fields{"is_smartnic": "true"}},
		{argument: "port.timeouts.create", to: `"1h"`},
		{argument: "port.timeouts.update", to: `"1h"`},
		{argument: "port.timeouts.delete", to: `"1h"`},
		{argument: "port.node_uuid", to: `"<spare>"`, plans: map[string]string{"port": "replace"}},
	}},

	{label: "bond", start: argumentValues{"port_group.node_uuid": "ironic_node.<label>.id"}, rows: []argumentRow{
		{argument: "port_group.name", to: `"<name>"`},
		{argument: "port_group.address", to: `"<mac1>"`},
		{argument: "port_group.mode", to: `"802.3ad"`},
		{argument: "port_group.properties", to: `{ miimon = "100" }`},
		{argument: "port_group.extra", to: `{ cable = "blue" }`},
		{argument: "port_group.standalone_ports_supported", to: "false"},
		{argument: "port_group.timeouts.create", to: `"1h"`},
		{argument: "port_group.timeouts.update", to: `"1h"`},
		{argument: "port_group.timeouts.delete", to: `"1h"`},
		{argument: "port_group.node_uuid", to: `"<spare>"`, plans: map[string]string{"port_group": "replace"}},
	}},

	{label: "allocated", start: argumentValues{
		"node.resource_class": `"<name>"`, "allocation.resource_class": `"<name>"`, "allocation.candidate_nodes": "[ironic_node.<label>.id]",
		"deployment.node_uuid": "ironic_allocation.<label>.node_uuid", "node.target_power_state": `"power on"`,
	}, rows: []argumentRow{
		{argument: "allocation.name", to: `"<name>"`},
		{argument: "allocation.extra", to: `{ role = "master" }`},
		{argument: "allocation.candidate_nodes", to: `["<spare>"]`},
		{argument: "allocation.traits", to: `["CUSTOM_NOBODY_HAS"]`},
		{argument: "allocation.resource_class", to: `"other"`},
		{argument: "allocation.timeouts.create", to: `"1h"`},
		{argument: "allocation.timeouts.update", to: `"1h"`},
		{argument: "allocation.timeouts.delete", to: `"1h"`},
		argumentRow{argument: "deployment.user_data", to: `"one"`}.rebuilding(),
		argumentRow{argument: "deployment.user_data", to: `"two"`, with: argumentValues{"deployment.on_change": `"replace"`}, plans: deploymentReplacement}.reimaging(),
	}},
}

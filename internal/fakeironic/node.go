package fakeironic

import "net/http"

type node struct {
	record
	Name                 text      `json:"name" since:"5" write:"create,patch,nonempty"`
	Description          text      `json:"description" since:"51" write:"create,patch"`
	Driver               text      `json:"driver" write:"create,patch"`
	DriverInfo           object    `json:"driver_info" write:"create,patch"`
	DriverInternalInfo   object    `json:"driver_internal_info" since:"3"`
	Properties           object    `json:"properties" write:"create,patch"`
	InstanceInfo         object    `json:"instance_info" write:"create,patch"`
	InstanceUUID         text      `json:"instance_uuid" write:"create,patch"`
	AllocationUUID       text      `json:"allocation_uuid" since:"52"`
	ChassisUUID          text      `json:"chassis_uuid"`
	ResourceClass        text      `json:"resource_class" since:"21" write:"create,patch"`
	Conductor            text      `json:"conductor" since:"49"`
	ConductorGroup       string    `json:"conductor_group" since:"46" write:"create,patch"`
	Owner                text      `json:"owner" since:"50" write:"create,patch"`
	Lessee               text      `json:"lessee" since:"65" write:"create,patch"`
	Shard                text      `json:"shard" since:"82" write:"create,patch"`
	ParentNode           text      `json:"parent_node" since:"83" write:"create,patch"`
	NetworkData          object    `json:"network_data" since:"66" write:"create,patch"`
	Traits               []string  `json:"traits" since:"37"`
	AutomatedClean       *bool     `json:"automated_clean" since:"47" write:"create,patch"`
	Maintenance          bool      `json:"maintenance" write:"create,patch"`
	MaintenanceReason    text      `json:"maintenance_reason"`
	Fault                text      `json:"fault" since:"42"`
	Protected            bool      `json:"protected" since:"48" write:"patch"`
	ProtectedReason      text      `json:"protected_reason" since:"48" write:"patch"`
	Retired              bool      `json:"retired" since:"61" write:"create,patch"`
	RetiredReason        text      `json:"retired_reason" since:"61" write:"create,patch"`
	ProvisionState       state     `json:"provision_state"`
	TargetProvisionState state     `json:"target_provision_state"`
	ProvisionUpdatedAt   timestamp `json:"provision_updated_at"`
	PowerState           text      `json:"power_state"`
	TargetPowerState     text      `json:"target_power_state"`
	LastError            text      `json:"last_error"`
	Reservation          text      `json:"reservation"`
	ConsoleEnabled       bool      `json:"console_enabled"`
	BootMode             text      `json:"boot_mode" since:"75"`
	SecureBoot           *bool     `json:"secure_boot" since:"75"`
	CleanStep            object    `json:"clean_step" since:"7"`
	DeployStep           object    `json:"deploy_step" since:"44"`
	ServiceStep          object    `json:"service_step" since:"87"`
	DisablePowerOff      bool      `json:"disable_power_off" since:"95" write:"create,patch"`
	RAIDConfig           object    `json:"raid_config" since:"12"`
	TargetRAIDConfig     object    `json:"target_raid_config" since:"12"`
	InspectionStartedAt  timestamp `json:"inspection_started_at" since:"6"`
	InspectionFinishedAt timestamp `json:"inspection_finished_at" since:"6"`

	BIOSInterface       text `json:"bios_interface" since:"40" write:"create,patch"`
	BootInterface       text `json:"boot_interface" since:"31" write:"create,patch"`
	ConsoleInterface    text `json:"console_interface" since:"31" write:"create,patch"`
	DeployInterface     text `json:"deploy_interface" since:"31" write:"create,patch"`
	FirmwareInterface   text `json:"firmware_interface" since:"86" write:"create,patch"`
	InspectInterface    text `json:"inspect_interface" since:"31" write:"create,patch"`
	ManagementInterface text `json:"management_interface" since:"31" write:"create,patch"`
	NetworkInterface    text `json:"network_interface" since:"20" write:"create,patch"`
	PowerInterface      text `json:"power_interface" since:"31" write:"create,patch"`
	RAIDInterface       text `json:"raid_interface" since:"31" write:"create,patch"`
	RescueInterface     text `json:"rescue_interface" since:"38" write:"create,patch"`
	StorageInterface    text `json:"storage_interface" since:"33" write:"create,patch"`
	VendorInterface     text `json:"vendor_interface" since:"31" write:"create,patch"`

	host         machine
	biosSettings map[string]string
	biosRegistry map[string]object
	inventory    object
	firmware     []*firmwareComponent
	history      []event
	vifs         []string
	// epoch counts interruptions: work that was scheduled in an earlier one is void.
	epoch int
	// paused is the work that waits for a hold or for maintenance to end.
	paused func()
}

var nodeSchema = newSchema[node]("node", "uuid", "name", "instance_uuid", "maintenance", "power_state", "provision_state")

func (n *node) interfaceOf(kind string) text {
	return text(nodeSchema.value(n, kind+"_interface").String())
}

func (n *node) setInterface(kind string, implementation text) {
	nodeSchema.value(n, kind+"_interface").SetString(string(implementation))
}

func (n *node) checkUnlocked() error {
	if n.Reservation != "" {
		return conflict("Node %s is locked by host %s, please retry after the current operation is completed.", n.UUID, n.Reservation)
	}
	return nil
}

func (n *node) checkUnprotected() error {
	if n.Protected {
		return failure(http.StatusForbidden, "Node %s is protected and cannot be undeployed, rebuilt or deleted.", n.UUID)
	}
	return nil
}

func (n *node) associatedError() error {
	return conflict("Node %s is associated with instance %s.", n.UUID, n.InstanceUUID)
}

func (s *Server) findNode(ident string) (*node, error) {
	if n := find(s.nodes, func(n *node) bool { return identifies(ident, n.UUID, n.Name) }); n != nil {
		return n, nil
	}
	return nil, notFound("Node", ident)
}

// acquire checks what a conductor needs to change the node: its driver and its lock.
func (s *Server) acquire(n *node) error {
	return firstError(s.checkConductor(n, http.StatusNotFound), n.checkUnlocked())
}

func viewNode(r *request, n *node, names []string) object {
	view := nodeSchema.view(r, n, names)
	if _, shown := view["driver_info"]; shown {
		view["driver_info"] = masked(n.DriverInfo)
	}
	if _, shown := view["instance_info"]; shown {
		view["instance_info"] = maskedInstanceInfo(n.InstanceInfo)
	}
	if _, shown := view["provision_state"]; shown {
		view["provision_state"] = n.ProvisionState.asOf(r.version)
	}
	r.redact(view)
	return view
}

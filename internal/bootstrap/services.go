package bootstrap

import (
	"net/netip"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

const (
	ntpPort = 123

	lowPorts  = "CAP_NET_BIND_SERVICE"
	leaseFile = "/var/lib/misc/ironic-bootstrap.leases"
	// cacheUser has the plainest name because people run "cache fetch" as that user.
	cacheUser = "ironic-bootstrap"
)

// service is a systemd unit. Each has a user of its own, and can write only the paths that it names.
type service struct {
	Name, Description, User, Command string
	// Prepare runs before Command. Variables names a private file of environment variables.
	Prepare, Variables string
	// The rest are lists in systemd's syntax.
	Writes, Hidden, Capabilities, MoreSockets string
	// RunsOthers is for Ironic, which starts Python libraries and tools that need more of the kernel than our own program.
	RunsOthers bool
}

func unitFile(service string) string { return "units/ironic-bootstrap-" + service + ".service" }

func (v view) services() []service {
	// Debian's python3-ironic has no commands, and its packages that do would start services of their own.
	const ironic = "/bin/sh " + installDir + "/ironic.sh"
	const certificate = " --tls-cert " + installDir + "/tls.crt --tls-key " + installDir + "/tls.key"
	listen := func(port int) string { return netip.AddrPortFrom(v.IP, uint16(port)).String() } //nolint:gosec // The ports are constants.
	bootFiles := v.Program + " bootstrap serve-boot-files --dir " + StateDir + "/http" + certificate
	for _, address := range v.addresses() {
		bootFiles += " --ip " + address.String()
	}
	services := []service{
		{
			Name: "ironic", Description: "Ironic's API and conductor", Prepare: ironic + " database", Command: ironic + " serve",
			Writes: StateDir, Hidden: StateDir + "/cache", MoreSockets: "AF_NETLINK", RunsOthers: true,
		},
		{Name: "boot-files", Description: "Ironic's boot scripts and virtual CDs", Command: bootFiles, Variables: "boot-files.env"},
		{
			Name: "cache", Description: "The image cache", Variables: "cache.env", Writes: StateDir + "/cache " + v.AgentLogs, Capabilities: lowPorts,
			Command: v.Program + " cache serve --dir " + StateDir + "/cache --listen " + listen(bootimage.HTTP.DefaultPort()) +
				" --tls-listen " + listen(v.Cache.Port) + certificate + " --agent-logs " + v.AgentLogs,
		},
		{Name: "time", Description: "The time for Ironic's agents", Command: v.Program + " bootstrap serve-time --listen " + listen(ntpPort), Capabilities: lowPorts},
	}
	if v.HasDHCP() {
		// One dnsmasq would serve TFTP on every address of the DHCP interface.
		const dnsmasq = "/usr/sbin/dnsmasq --keep-in-foreground --conf-file=" + installDir
		services = append(services,
			service{
				Name: "dhcp", Description: "DHCP for the provisioning network", Command: dnsmasq + "/dnsmasq.conf",
				Writes: leaseFile, Capabilities: lowPorts + " CAP_NET_ADMIN CAP_NET_RAW", MoreSockets: "AF_NETLINK",
			},
			service{Name: "tftp", Description: "iPXE by TFTP", Command: dnsmasq + "/dnsmasq-tftp.conf", Capabilities: lowPorts, MoreSockets: "AF_NETLINK"})
	}
	for i, unit := range services {
		if services[i].User = cacheUser; unit.Name != "cache" {
			services[i].User += "-" + unit.Name
		}
	}
	return services
}

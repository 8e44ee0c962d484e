package bootstrap

import (
	"bytes"
	"embed"
	"io/fs"
	"net/netip"
	"slices"
	"strings"
	"text/template"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "templates/*"))

const (
	// InstallScript is the one command's script, under the directory.
	InstallScript = "install.sh"
	// EnvironmentFile has the provider's variables, for a shell to read.
	EnvironmentFile = "provider.env"
	programFile     = "terraform-provider-ironic"

	bootFilesPort = 6180
	// The files name these places, and never their own directory, so that it can be copied anywhere.
	installDir = "/usr/local/lib/ironic-bootstrap"
	// StateDir has Ironic's database and the cache.
	StateDir = "/var/lib/ironic-bootstrap"

	public, private fs.FileMode = 0o644, 0o600
)

// file is one that Init writes, by its slash-separated path under the directory.
type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// view is what the templates see.
type view struct {
	Settings
	Secrets                             secrets
	State, Installed, Program, Username string
	AgentLogs                           string
	Cache, BootFiles                    bootimage.Host
	Services                            []service
}

func unitFile(service string) string { return "units/ironic-bootstrap-" + service + ".service" }

// service is a systemd unit.
type service struct {
	Name, Description, Command string
	// Prepare runs before Command. Secrets names a file of variables.
	Prepare, Secrets string
	// AsRoot is for a program that drops its own rights. Ports under 1024 need LowPort.
	AsRoot, LowPort bool
}

func (s Settings) view(kept secrets) view {
	v := view{
		Settings: s, Secrets: kept, State: StateDir, Installed: installDir, Program: installDir + "/" + programFile, Username: username, AgentLogs: StateDir + "/agent-logs",
		Cache: bootimage.Host{IP: s.IP, Port: bootimage.DefaultBootstrapPort}, BootFiles: bootimage.Host{IP: s.IP, Port: bootFilesPort},
	}
	serve := func(dir string, port uint16) string {
		return v.Program + " cache serve --dir " + StateDir + dir + " --listen " + netip.AddrPortFrom(s.IP, port).String()
	}
	// Debian's python3-ironic has no commands, and its packages that do would start services of their own.
	const ironic = "/bin/sh " + installDir + "/ironic.sh"
	v.Services = []service{
		{Name: "ironic", Description: "Ironic's API and conductor", Prepare: ironic + " database", Command: ironic + " serve"},
		{Name: "boot-files", Description: "Ironic's boot scripts and virtual CDs", Command: serve("/http", bootFilesPort)},
		{Name: "cache", Description: "The image cache", Command: serve("/cache", bootimage.DefaultBootstrapPort) + " --agent-logs " + v.AgentLogs, Secrets: "cache.env", LowPort: true},
	}
	if s.HasDHCP() {
		// One dnsmasq would serve TFTP on every address of the DHCP interface.
		const dnsmasq = "/usr/sbin/dnsmasq --keep-in-foreground --conf-file=" + installDir
		v.Services = append(v.Services,
			service{Name: "dhcp", Description: "DHCP for the provisioning network", Command: dnsmasq + "/dnsmasq.conf", AsRoot: true},
			service{Name: "tftp", Description: "iPXE by TFTP", Command: dnsmasq + "/dnsmasq-tftp.conf", AsRoot: true})
	}
	return v
}

// IronicRoot is the API's URL as the agent takes it.
func (v view) IronicRoot() string { return strings.TrimSuffix(v.Cache.IronicURL(), "/v1") }

// AgentURLs returns where Ironic finds an architecture's kernel and ramdisk.
func (v view) AgentURLs(architecture bootimage.Architecture) []string {
	kernel, ramdisk := architecture.AgentPaths()
	return []string{v.Cache.URL(kernel), v.Cache.URL(ramdisk)}
}

func (s Settings) render(kept secrets) (files []file, err error) {
	v := s.view(kept)
	settings, err := s.file()
	files = append(files, settings)
	add := func(name, template string, mode fs.FileMode, data any) {
		var content bytes.Buffer
		if failure := templates.ExecuteTemplate(&content, template, data); failure != nil {
			err = failure
		}
		files = append(files, file{name, mode, content.Bytes()})
	}
	names := []string{InstallScript, "prepare.sh", "packages", "ironic.sh", "ironic.conf"}
	if s.HasDHCP() {
		names = append(names, "dnsmasq.conf", "dnsmasq-tftp.conf")
	}
	for _, name := range names {
		add(name, name+".tmpl", public, v)
	}
	for _, name := range []string{EnvironmentFile, "cache.env"} {
		add(name, name+".tmpl", private, v)
	}
	for _, unit := range v.Services {
		add(unitFile(unit.Name), "unit.tmpl", public, struct {
			service
			Host view
		}{unit, v})
	}
	return slices.Concat(kept.files(), files), err
}

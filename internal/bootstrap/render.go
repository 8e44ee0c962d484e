package bootstrap

import (
	"bytes"
	"embed"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/metalseed/terraform-provider-ironic/internal/bootfiles"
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

	// The services' files name these places, and never their own directory, so that it can be copied anywhere.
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
	AgentLogs, LeaseFile                string
	// CAPath is a word for a shell: the CAFile in the directory that Init writes.
	CAPath string
	// PlainCache and PlainBootFiles are for iPXE. BMCFiles is BootFiles as the BMCs reach it.
	Cache, PlainCache, BootFiles, PlainBootFiles, BMCFiles bootimage.Host
	Services                                               []service
}

func (s Settings) view(kept secrets) view {
	v := view{
		Settings: s, Secrets: kept, State: StateDir, Installed: installDir, Program: installDir + "/" + programFile, Username: username,
		AgentLogs: StateDir + "/agent-logs", LeaseFile: leaseFile,
		Cache:          bootimage.Host{Scheme: bootimage.HTTPS, IP: s.IP, Port: bootimage.HTTPS.DefaultPort()},
		PlainCache:     bootimage.Host{IP: s.IP, Port: bootimage.HTTP.DefaultPort()},
		BootFiles:      bootimage.Host{Scheme: bootimage.HTTPS, IP: s.IP, Port: bootfiles.TLSPort},
		PlainBootFiles: bootimage.Host{IP: s.IP, Port: bootfiles.PlainPort},
		BMCFiles:       bootimage.Host{Scheme: bootimage.HTTPS, IP: s.BMCIP, Port: bootfiles.TLSPort},
	}
	v.Services = v.services()
	return v
}

// IronicRoot is the API's URL as the agent takes it.
func (v view) IronicRoot() string { return strings.TrimSuffix(v.Cache.IronicURL(), "/v1") }

// AgentURLs returns where Ironic finds an architecture's kernel and ramdisk.
func (v view) AgentURLs(architecture bootimage.Architecture) []string {
	kernel, ramdisk := architecture.AgentPaths()
	return []string{v.Cache.URL(kernel), v.Cache.URL(ramdisk)}
}

// AgentForIPXE is AgentURLs with no TLS.
func (v view) AgentForIPXE(architecture bootimage.Architecture) []string {
	kernel, ramdisk := architecture.AgentPaths()
	return []string{v.PlainCache.URL(kernel), v.PlainCache.URL(ramdisk)}
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// ShellWord quotes a text, if a shell would otherwise not read it as one word.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return quoted(text)
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (s Settings) render(dir string, kept secrets) (files []file, err error) {
	v := s.view(kept)
	v.CAPath = quoted(filepath.Join(dir, CAFile))
	settings, err := s.file()
	files = append(files, settings)
	add := func(name, template string, mode fs.FileMode, data any) {
		var content bytes.Buffer
		if failure := templates.ExecuteTemplate(&content, template, data); failure != nil {
			err = failure
		}
		files = append(files, file{name, mode, content.Bytes()})
	}
	names := []string{InstallScript, "prepare.sh", "packages", "ironic.sh", "ironic.conf", "boot.ipxe"}
	if s.HasDHCP() {
		names = append(names, "dnsmasq.conf", "dnsmasq-tftp.conf")
	}
	for _, name := range names {
		add(name, name+".tmpl", public, v)
	}
	for _, name := range []string{EnvironmentFile, "cache.env", "boot-files.env"} {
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

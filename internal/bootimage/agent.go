package bootimage

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// The paths of the generic agent's kernel and ramdisk under a cache's web root.
const (
	KernelPath  = agentPath + ".kernel"
	RamdiskPath = agentPath + ".initramfs"

	agentPath = imagesPath + "ironic-python-agent"
)

// Architecture is a node's cpu_arch. Empty stands for the generic agent's.
type Architecture string

// The architectures for which the Ironic project publishes an agent.
const (
	X86   Architecture = "x86_64"
	ARM64 Architecture = "aarch64"
)

// architectureAliases maps the names of Go and Debian to those of Linux, which Ironic and CoreOS use.
var architectureAliases = map[string]string{"amd64": string(X86), "arm64": string(ARM64)}

const architectureForm = `[a-z0-9_]{1,32}`

var (
	architectureName = regexp.MustCompile(`^` + architectureForm + `$`)
	anyAgentPath     = regexp.MustCompile(`^` + agentPath + `(_` + architectureForm + `)?\.(kernel|initramfs)$`)
)

// ParseArchitecture reads an architecture in any letter case.
func ParseArchitecture(text string) (Architecture, error) {
	name := strings.ToLower(usertext.Trim(text))
	if name != "" && !architectureName.MatchString(name) {
		return "", fmt.Errorf("%.40q is not an architecture such as %s or %s", text, X86, ARM64)
	}
	return Architecture(cmp.Or(architectureAliases[name], name)), nil
}

// AgentPaths returns where a cache has the architecture's agent.
func (a Architecture) AgentPaths() (kernel, ramdisk string) {
	if a == "" {
		return KernelPath, RamdiskPath
	}
	return agentPath + "_" + string(a) + ".kernel", agentPath + "_" + string(a) + ".initramfs"
}

// IsAgentPath reports whether AgentPaths gives this path for some architecture.
func IsAgentPath(path string) bool { return anyAgentPath.MatchString(path) }

// AgentFiles says where nodes get their agent from. Empty means GenericAgent.
type AgentFiles string

// The values of agent_files.
const (
	GenericAgent        AgentFiles = "generic"
	AgentByArchitecture AgentFiles = "by_architecture"
	IronicsAgent        AgentFiles = "ironic"
)

// DriverInfo returns the keys that give a node its agent.
func (f AgentFiles) DriverInfo(host Host, cpuArch string) (map[string]string, error) {
	var architecture Architecture
	var err error
	switch f {
	case IronicsAgent:
		return nil, nil
	case AgentByArchitecture:
		architecture, err = ParseArchitecture(cpuArch)
	default:
	}
	kernel, ramdisk := architecture.AgentPaths()
	return map[string]string{"deploy_kernel": host.URL(kernel), "deploy_ramdisk": host.URL(ramdisk)}, err
}

// MayNotFit reports whether a node gets the generic agent by default, although that is usually one for x86_64.
func (f AgentFiles) MayNotFit(cpuArch string) bool {
	architecture, _ := ParseArchitecture(cpuArch)
	return f == "" && architecture != "" && architecture != X86
}

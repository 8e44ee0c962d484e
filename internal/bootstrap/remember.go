package bootstrap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// settingsFile holds the Flags of the last Init. It is a stored format.
const settingsFile = "settings.json"

// Given are the flags on one command line. A nil one was left out, and an empty one asks for the default.
type Given struct {
	IP, BMCIP, Interface, DHCPRange, AgentURL *string
	Architectures                             *[]string
	OwnCertificate                            *bool
}

// Over returns the given flags, and for each of the others what the folder remembers.
func (g Given) Over(folder fs.FS) (Flags, error) {
	flags, err := remembered(folder)
	if err != nil {
		return flags, err
	}
	flags.IP, flags.Interface = *cmp.Or(g.IP, &flags.IP), *cmp.Or(g.Interface, &flags.Interface)
	flags.DHCPRange, flags.AgentURL = *cmp.Or(g.DHCPRange, &flags.DHCPRange), *cmp.Or(g.AgentURL, &flags.AgentURL)
	flags.BMCIP, flags.OwnCertificate = *cmp.Or(g.BMCIP, &flags.BMCIP), *cmp.Or(g.OwnCertificate, &flags.OwnCertificate)
	flags.Architectures = *cmp.Or(g.Architectures, &flags.Architectures)
	if flags.DHCPRange == unreadableRange {
		return flags, errors.New(`this folder serves DHCP, but its dnsmasq.conf does not say with which range. Give init a --dhcp-range, or --dhcp-range "" to turn DHCP off`)
	}
	flags.AgentURL = cmp.Or(usertext.Trim(flags.AgentURL), DefaultAgentURL)
	if len(flags.Architectures) == 0 {
		flags.Architectures = []string{string(bootimage.X86)}
	}
	return flags, nil
}

// SettingsOf returns the settings of a folder that Init wrote.
func SettingsOf(folder fs.FS) (Settings, error) {
	flags, err := Given{}.Over(folder)
	switch {
	case err != nil:
		return Settings{}, err
	case flags.IP == "":
		return Settings{}, errors.New(`it is not a folder that "bootstrap init" wrote`)
	}
	return flags.Parse()
}

func remembered(folder fs.FS) (flags Flags, err error) {
	content, err := fs.ReadFile(folder, settingsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return flagsInFiles(folder), nil
	}
	if err != nil {
		return flags, err
	}
	decoder := json.NewDecoder(strings.NewReader(usertext.Decode(content)))
	// A setting of a later release must not be dropped in silence.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&flags); err != nil {
		return flags, fmt.Errorf("%s is damaged, or from a later release (%w). Correct it, or remove it to have the settings worked out from the other files", settingsFile, err)
	}
	return flags, nil
}

// unreadableRange stands for the range of a folder that serves DHCP from a dnsmasq.conf which was edited beyond recognition.
const unreadableRange = "?"

// The lines in which a folder without a settingsFile shows its flags.
var (
	addressLine = regexp.MustCompile(`(?m)^ip -oneline address show (?:dev (\S+) )?to (\S+) `)
	rangeLine   = regexp.MustCompile(`(?m)^\s*dhcp-range\s*=\s*([\d.]+\s*,\s*[\d.]+)`)
	agentLines  = regexp.MustCompile(`--arch (\S+) \\\s+--kernel '([^']+)\.kernel'`)
)

// flagsInFiles works out the flags of a folder from the release that remembered none. It finds none in a new folder.
func flagsInFiles(folder fs.FS) (flags Flags) {
	read := func(name string) string {
		content, _ := fs.ReadFile(folder, name) // Init reports a file that cannot be read.
		return string(content)
	}
	if line := addressLine.FindStringSubmatch(read(InstallScript)); line != nil {
		flags.Interface, flags.IP = line[1], line[2]
	}
	if read(unitFile("dhcp")) != "" {
		flags.DHCPRange = unreadableRange
		if line := rangeLine.FindStringSubmatch(read("dnsmasq.conf")); line != nil {
			flags.DHCPRange = line[1]
		}
	}
	for _, lines := range agentLines.FindAllStringSubmatch(read("prepare.sh"), -1) {
		flags.Architectures = append(flags.Architectures, lines[1])
		if mirror, found := strings.CutSuffix(lines[2], "/"+agentBuilds[bootimage.Architecture(lines[1])]); found {
			flags.AgentURL = mirror
		}
	}
	return flags
}

// Flags returns the flags that give these settings. The default agent URL is left out, so that a later release can change it.
func (s Settings) Flags() Flags {
	flags := Flags{IP: s.IP.String(), Interface: s.Interface, OwnCertificate: s.ownCertificate}
	if s.BMCIP != s.IP {
		flags.BMCIP = s.BMCIP.String()
	}
	if s.HasDHCP() {
		flags.DHCPRange = s.FirstLease.String() + "," + s.LastLease.String()
	}
	if s.agentURL != DefaultAgentURL {
		flags.AgentURL = s.agentURL
	}
	for _, agent := range s.Agents {
		flags.Architectures = append(flags.Architectures, string(agent.Architecture))
	}
	return flags
}

// String returns the flags that are set, as on a command line.
func (f Flags) String() string {
	var words []string
	for _, flag := range [][2]string{
		{"--ip", f.IP}, {"--bmc-ip", f.BMCIP}, {"--interface", f.Interface}, {"--dhcp-range", f.DHCPRange},
		{"--arch", strings.Join(f.Architectures, ",")}, {"--agent-url", f.AgentURL},
	} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	if f.OwnCertificate {
		words = append(words, "and your own certificate")
	}
	return strings.Join(words, " ")
}

func (s Settings) file() (file, error) {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(s.Flags())
	return file{settingsFile, public, content.Bytes()}, err
}

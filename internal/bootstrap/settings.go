// Package bootstrap writes the files that make a Debian host a bootstrap host, and checks any such host.
package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// DefaultAgentURL is the folder under which the Ironic project publishes its agents.
const DefaultAgentURL = "https://tarballs.opendev.org/openstack"

// agentBuilds match the Ironic release in Debian 13. For aarch64 there is no stable build.
var agentBuilds = map[bootimage.Architecture]string{
	bootimage.X86:   "ironic-python-agent/dib/files/ipa-centos9-stable-2025.1",
	bootimage.ARM64: "ironic-python-agent-builder/dib/files/ipa-debian-arm64-master",
}

// Flags are the settings as a person typed them.
type Flags struct {
	IP            string   `json:"ip"`
	BMCIP         string   `json:"bmc_ip,omitempty"`
	Interface     string   `json:"interface,omitempty"`
	DHCPRange     string   `json:"dhcp_range,omitempty"`
	AgentURL      string   `json:"agent_url,omitempty"`
	Architectures []string `json:"arch"`
	// OwnCertificate says that the folder's certificate is the user's, and not one from Init's CA.
	OwnCertificate bool `json:"own_certificate,omitempty"`
}

// Settings are valid. Each is parsed, or matches a narrow form, so none can break out of a file.
type Settings struct {
	// BMCIP is the address at which BMCs reach this host. It is IP unless the user gave another.
	IP, BMCIP netip.Addr
	Interface string
	// FirstLease and LastLease are zero without DHCP.
	FirstLease, LastLease netip.Addr
	// Agents has the generic one first.
	Agents   []Agent
	agentURL string

	ownCertificate bool
	// Brought has those parts of the user's own certificate that are to replace the folder's. Init checks them.
	Brought Certificate
}

// Agent is where one architecture's agent comes from.
type Agent struct {
	Architecture bootimage.Architecture
	// URL lacks only .kernel or .initramfs.
	URL string
}

var (
	interfaceName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,14}$`)
	plainURL      = regexp.MustCompile(`^(?i:https?)://[A-Za-z0-9.:\[\]-]+(/[A-Za-z0-9._~%+/-]{0,1000})?$`)
)

// Parse names the flag of any bad value.
func (f Flags) Parse() (s Settings, err error) {
	if s.IP, err = bootimage.ParseIP(f.IP); err != nil {
		return s, fmt.Errorf("--ip: %w", err)
	}
	if s.BMCIP, err = bootimage.ParseIP(cmp.Or(usertext.Trim(f.BMCIP), f.IP)); err != nil {
		return s, fmt.Errorf("--bmc-ip: %w", err)
	}
	s.ownCertificate = f.OwnCertificate
	if s.Interface = usertext.Trim(f.Interface); s.Interface != "" && !interfaceName.MatchString(s.Interface) {
		return s, fmt.Errorf("--interface: %.40q is not a name such as eth1: at most 15 letters, digits, dots, dashes and underscores", f.Interface)
	}
	if err := s.setRange(usertext.Trim(f.DHCPRange)); err != nil {
		return s, fmt.Errorf("--dhcp-range: %w", err)
	}
	if s.agentURL = strings.TrimRight(usertext.Trim(f.AgentURL), "/"); !plainURL.MatchString(s.agentURL) {
		return s, errors.New("--agent-url: give the http or https URL of a folder, with no credentials or query, and any special character percent-encoded")
	}
	for _, name := range f.Architectures {
		architecture, _ := bootimage.ParseArchitecture(name)
		if agentBuilds[architecture] == "" {
			return s, fmt.Errorf("--arch: the Ironic project publishes agents for %s and %s, not for %.40q", bootimage.X86, bootimage.ARM64, name)
		}
		if agent := (Agent{architecture, s.agentURL + "/" + agentBuilds[architecture]}); !slices.Contains(s.Agents, agent) {
			s.Agents = append(s.Agents, agent)
		}
	}
	if len(s.Agents) == 0 {
		return s, errors.New("--arch: name at least one architecture")
	}
	return s, nil
}

func (s *Settings) setRange(text string) (err error) {
	if text == "" {
		return nil
	}
	ends := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '-' || r == ' ' })
	if len(ends) != 2 {
		return errors.New("write the first and the last address, as in 172.22.0.10,172.22.0.100")
	}
	if s.FirstLease, err = bootimage.ParseIP(ends[0]); err != nil {
		return err
	}
	if s.LastLease, err = bootimage.ParseIP(ends[1]); err != nil {
		return err
	}
	switch {
	case !s.IP.Is4() || !s.FirstLease.Is4() || !s.LastLease.Is4():
		return errors.New("DHCP is set up for IPv4 only. On IPv6, leave the range out and boot by virtual media")
	case s.LastLease.Less(s.FirstLease):
		return errors.New("the first address comes after the last")
	case !s.IP.Less(s.FirstLease) && !s.LastLease.Less(s.IP):
		return fmt.Errorf("it holds the bootstrap host's own address, %s", s.IP)
	case s.FirstLease.As4()[0] != s.IP.As4()[0] || s.LastLease.As4()[0] != s.IP.As4()[0]:
		return fmt.Errorf("it is not on the network of %s", s.IP)
	case s.Interface == "":
		return errors.New("it needs --interface, so that no other network gets our answers")
	}
	return nil
}

// HasDHCP reports whether the host runs dnsmasq.
func (s Settings) HasDHCP() bool { return s.FirstLease.IsValid() }

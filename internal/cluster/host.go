package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Role is what a host is meant to be. A host may have none.
type Role string

// The roles of hosts.
const (
	Master Role = "master"
	// An Arbiter is etcd's third member beside two masters.
	Arbiter Role = "arbiter"
	Worker  Role = "worker"
)

const maxHosts = 5000

// Host is one bare-metal server.
type Host struct {
	Name string
	Role Role
	// BMC has no address in a cluster whose hosts are booted by hand.
	BMC hardware.BMC

	Username, Password             string
	DisableCertificateVerification bool

	BootMAC         string
	BootMode        hardware.BootMode
	RootDeviceHints hardware.RootDeviceHints
	// NetworkConfig is an nmstate document, or "".
	NetworkConfig string
	// Addresses are the static ones that NetworkConfig sets on the machine networks.
	Addresses Addresses
}

// HasBMC is false for a host that is booted by hand, as with the agent-based installer.
func (h Host) HasBMC() bool { return h.BMC.Address != "" }

// HostInput is a Host as the user wrote it.
type HostInput struct {
	// Index orders the masters, and so numbers their Machines. Names break a tie.
	Index int64

	Name, Role, BMCAddress, Username, Password, BootMAC, BootMode Text
	DisableCertificateVerification                                bool

	RootDeviceHints hardware.RootDeviceHints
	// HintPath gives the path of a hint from its name in snake case.
	HintPath      func(hint string) string
	NetworkConfig string
	Addresses     List
}

// HostSetting is a value for the host that it names.
type HostSetting[T any] struct {
	Host  Text
	Value T
}

func byHost[T any](p *Problems, hosts claims, settings []HostSetting[T]) map[string]T {
	values, seen := map[string]T{}, claims{}
	for _, setting := range settings {
		name := required(p, setting.Host, parseName)
		if _, known := hosts[name]; !known {
			p.addf(setting.Host.Path, "the install-config has no such host")
		}
		seen.claim(p, setting.Host.Path, name)
		values[name] = setting.Value
	}
	return values
}

func inOrder(hosts []HostInput) []HostInput {
	return slices.SortedStableFunc(slices.Values(hosts), func(a, b HostInput) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), strings.Compare(a.Name.Value, b.Name.Value))
	})
}

func parseHostName(text string) (string, error) {
	if uuid.Validate(text) == nil {
		return "", errors.New("a UUID cannot be a host's name, as Ironic would take it for the node's ID")
	}
	return parseName(text)
}

// parseHosts also refuses two entries that are the same server.
func parseHosts(p *Problems, inputs []HostInput) []Host {
	if len(inputs) > maxHosts {
		p.addf(inputs[maxHosts].Name.Path, "this host is past the limit of %d", maxHosts)
		return nil
	}
	hosts := make([]Host, len(inputs))
	names, macs, bmcs := claims{}, claims{}, claims{}
	// One host without a BMC among others is more likely a slip than a choice.
	withBMCs := slices.ContainsFunc(inputs, HostInput.hasBMC)
	for i, in := range inputs {
		hosts[i] = in.parse(p, withBMCs)
		names.claim(p, in.Name.Path, hosts[i].Name)
		macs.claim(p, in.BootMAC.Path, hosts[i].BootMAC)
		bmcs.claim(p, in.BMCAddress.Path, serverBehind(hosts[i].BMC))
	}
	return hosts
}

func (in HostInput) hasBMC() bool {
	return in.BMCAddress.isSet() || in.Username.isSet() || in.Password.isSet()
}

func (in HostInput) parse(p *Problems, withBMC bool) Host {
	host := Host{
		Name:     required(p, in.Name, parseHostName),
		Role:     optional(p, in.Role, oneOf(Master, Worker, Arbiter)),
		BootMAC:  required(p, in.BootMAC, hardware.ParseMAC),
		BootMode: required(p, in.BootMode.or(string(hardware.UEFI)), hardware.ParseBootMode),

		DisableCertificateVerification: in.DisableCertificateVerification,
		RootDeviceHints:                in.RootDeviceHints,
		NetworkConfig:                  in.NetworkConfig,
	}
	if withBMC {
		host.BMC, host.Username = required(p, in.BMCAddress, hardware.ParseBMC), required(p, in.Username, parseLine)
		// Spaces may be part of a password. The end of its line is not, here as in ironic_node.
		if host.Password = usertext.TrimSecret(in.Password.Value); host.Password == "" {
			p.addf(in.Password.Path, "%w; in YAML, quote one that starts with a symbol", errRequired)
		}
	}
	if host.BootMode == hardware.UEFISecureBoot && host.BMC.Driver != "" && !host.BMC.SecureBoot {
		p.addf(in.BootMode.Path, "the %s driver cannot turn secure boot on", host.BMC.Driver)
	}
	if _, err := in.RootDeviceHints.Ironic(); err != nil {
		if bad := new(hardware.HintError); errors.As(err, &bad) {
			p.add(in.HintPath(bad.Hint), errors.New(bad.Reason))
		}
	}
	return host
}

// serverBehind is equal for two addresses of one server, however they boot it or log in.
func serverBehind(bmc hardware.BMC) string {
	var server strings.Builder
	for _, key := range slices.Sorted(maps.Keys(bmc.DriverInfo)) {
		if key != "ipmi_priv_level" {
			fmt.Fprintf(&server, "%s=%s ", key, strings.TrimSuffix(bmc.DriverInfo[key], ":443"))
		}
	}
	return server.String()
}

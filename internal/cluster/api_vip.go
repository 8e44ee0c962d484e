package cluster

import (
	"fmt"
	"net/netip"
	"strings"
)

// APIVIPInput is what the user wrote to get an API VIP alone.
type APIVIPInput struct {
	Revision  Text
	VIPs      List
	Interface Text
	// Others are the paths of the arguments that are set, but that only RenderServices reads.
	Others []string
}

// RenderAPIVIP returns the files, by absolute path, that run keepalived as a service of a master.
// They name no host, so they are the same for any number of masters.
func RenderAPIVIP(in APIVIPInput) (map[string]string, error) {
	var p Problems
	checkRevision(&p, in.Revision)
	for _, path := range in.Others {
		p.addf(path, "it has no use with %s, which renders the API VIP alone", in.VIPs.Path)
	}
	if len(in.VIPs.Items) == 0 {
		p.addf(in.VIPs.Path, "it needs an address, or one of each IP family")
	}
	service := apiVIPService{ConfigDir: configDir, StateDir: stateDir, Interface: optional(&p, in.Interface, parseInterface)}
	for i, vip := range parseAddresses(&p, in.VIPs) {
		if !vip.IsGlobalUnicast() {
			p.addf(in.VIPs.Items[i].Path, "%s cannot be a VIP: give a free address of the masters' network", vip)
		}
		service.VIPs = append(service.VIPs, apiVIP{vip})
	}
	if err := p.err(); err != nil {
		return nil, err
	}
	rendered := files{}
	rendered.render(configDir+"/vip.conf", "vip.conf", service)
	rendered.render(configDir+"/vip.sh", "vip.sh", service)
	rendered.render("/etc/systemd/system/control-plane-vip.service", "vip.service", service)
	return rendered, nil
}

// apiVIPService is what the templates see. Interface is "" if the host finds it.
type apiVIPService struct {
	ConfigDir, StateDir, Interface string
	VIPs                           []apiVIP
}

type apiVIP struct{ netip.Addr }

func (v apiVIP) Family() string { return strings.ToLower(family(v.Addr)) }

// RouterID is the address's last byte, so no two VIPs of a /24 share one. VRRP has no ID 0.
func (v apiVIP) RouterID() byte {
	if last := v.As16()[15]; last != 0 {
		return last
	}
	return 255
}

// Password keeps apart two IPv4 VIPs that do share a router ID. It is no secret.
func (v apiVIP) Password() string { return fmt.Sprintf("%x", v.AsSlice()) }

package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// healthURL has no character that ends a quoted word in check.sh, and no login.
var healthURL = regexp.MustCompile(`^(?i:https?)://[-A-Za-z0-9.:\[\]]{1,253}(/[-A-Za-z0-9._~/?=&%]{0,999})?$`)

func parseHealthURL(text string) (string, error) {
	if !healthURL.MatchString(text) {
		return "", errors.New("it must be a plain http or https URL with no login, such as http://localhost:10254/healthz")
	}
	return text, nil
}

func (in ServicesInput) parseIngressHosts(p *Problems, hosts claims) map[string]bool {
	if in.IngressHosts == nil {
		return nil
	}
	if len(in.IngressHosts.Items) > maxMasters {
		p.addf(in.IngressHosts.Path, "it has more than the limit of %d hosts", maxMasters)
	}
	var settings []HostSetting[bool]
	for _, name := range in.IngressHosts.Items {
		settings = append(settings, HostSetting[bool]{name, true})
	}
	return byHost(p, hosts, settings)
}

func (c controlPlane) ingressHosts() []node {
	return slices.DeleteFunc(slices.Concat(c.Masters, c.Workers), func(n node) bool { return !n.Ingress })
}

func (c controlPlane) ingressCandidacy() candidacy {
	if c.IngressHealthURL != "" {
		return candidacy{20, []check{{"ingress", 0}}}
	}
	return candidacy{20, []check{{"router", 0}, {"router_ready", 10}, {"default_router", 50}}}
}

func (in ServicesInput) warnings(p *Problems, plane controlPlane) Warnings {
	const summary = "Nobody may hold the ingress VIP"
	var w Warnings
	switch workers := required(p, in.WorkerReplicas.or(fmt.Sprint(len(in.Workers))), parseCount); {
	case !plane.servesVIPs():
	case in.IngressHosts == nil && workers > 0:
		w.addf(summary, "Only masters can hold it, but a cluster with workers runs its routers on those. "+
			"Set ingress_hosts to the hosts that run them.")
	case in.IngressHosts != nil && len(in.IngressHosts.Items) == 0:
		w.addf(summary, "%s is empty. Set it to the hosts that run the routers.", in.IngressHosts.Path)
	}
	return w
}

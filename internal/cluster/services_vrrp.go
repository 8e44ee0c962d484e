package cluster

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// A VRRP password has at most this many characters.
const vrrpPasswordLength = 8

// vipGroup is one service's VIPs, and how hosts compete for them.
type vipGroup struct {
	name      string
	addresses Addresses
	// hosts compete with the candidacy.
	hosts     []node
	candidacy candidacy
	// bootstrap has no priority if the bootstrap host does not compete.
	bootstrap candidacy
}

type candidacy struct {
	Priority int
	Checks   []check
}

// check names a test in check.sh. A positive weight is added while it passes, and a negative one
// while it fails. With no weight, a failure takes the host out of the running.
type check struct {
	Name   string
	Weight int
}

// vipGroups are in the order in which they get their router IDs.
func (c controlPlane) vipGroups() []vipGroup {
	if !c.servesVIPs() {
		return nil
	}
	// The bootstrap host starts above any master, and falls below them all once it is not needed.
	groups := []vipGroup{{
		name: "api", addresses: c.APIVIPs, hosts: c.Masters,
		candidacy: candidacy{40, []check{{"balancer", 20}, {"api", 5}, {"config_server", 3}}},
		bootstrap: candidacy{70, []check{{"bootstrap_needed", -60}}},
	}}
	if c.DNSVIP.IsValid() {
		groups = append(groups, vipGroup{
			name: "dns", addresses: Addresses{c.DNSVIP}, hosts: c.Masters,
			candidacy: candidacy{40, []check{{"dns", 50}}},
			bootstrap: candidacy{140, []check{{"dns", -60}, {"bootstrap_needed", -60}}},
		})
	}
	return append(groups, vipGroup{name: "ingress", addresses: c.IngressVIPs, hosts: c.ingressHosts(), candidacy: c.ingressCandidacy()})
}

// routerIDs gives each group the ID that OpenShift's own keepalived would have.
func (c controlPlane) routerIDs() map[string]int {
	ids := map[string]int{}
	var taken []int
	for _, group := range c.vipGroups() {
		id := fletcher8(c.Name+"-"+group.name) + 1
		for slices.Contains(taken, id) {
			id++
		}
		ids[group.name], taken = id, append(taken, id)
	}
	return ids
}

func fletcher8(text string) int {
	var sum, sumOfSums int
	for _, b := range []byte(text) {
		sum = (sum + int(b)) % 15
		sumOfSums = (sumOfSums + sum) % 15
	}
	return sumOfSums<<4 | sum
}

// vrrpInstance is one host's part in the election for one VIP.
type vrrpInstance struct {
	candidacy
	Name, Password string
	RouterID       int
	VIP            netip.Prefix
	// Source and Peers are unset for multicast.
	Source netip.Addr
	Peers  []netip.Addr
}

// VRRPInstances has one instance for each VIP that the host competes for.
func (h servicesHost) VRRPInstances() []vrrpInstance {
	var instances []vrrpInstance
	for _, group := range h.vipGroups() {
		own, candidates := group.candidacy, group.hosts
		if h.IsBootstrap() {
			own = group.bootstrap
		}
		if group.bootstrap.Priority > 0 && h.hasBootstrap() {
			candidates = append([]node{h.Bootstrap}, candidates...)
		}
		if !slices.ContainsFunc(candidates, func(n node) bool { return n.Name == h.Self.Name }) {
			continue
		}
		for _, vip := range group.addresses {
			instance := vrrpInstance{
				candidacy: own, RouterID: h.routerIDs()[group.name], VIP: netip.PrefixFrom(vip, vip.BitLen()),
				Name:     group.name + "_" + strings.ToLower(family(vip)),
				Password: fmt.Sprintf("%.*s", vrrpPasswordLength, h.Name+"_"+group.name+"_vip"),
			}
			// keepalived has no unicast without a peer, as for the ingress VIP of a lone master.
			if h.Unicast && len(candidates) > 1 {
				instance.Source, _ = h.Self.Addresses.like(vip)
				for _, candidate := range candidates {
					if peer, _ := candidate.Addresses.like(vip); peer != instance.Source {
						instance.Peers = append(instance.Peers, peer)
					}
				}
			}
			instances = append(instances, instance)
		}
	}
	return instances
}

// CheckNames lists the checks that the host's instances track.
func (h servicesHost) CheckNames() []string {
	var names []string
	for _, instance := range h.VRRPInstances() {
		for _, tracked := range instance.Checks {
			names = append(names, tracked.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

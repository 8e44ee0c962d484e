package netlab_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"testing"
	"time"
)

const (
	// limit is what the services' timers must achieve, on any machine that keeps up with them.
	limit = 15 * time.Second
	// steady is how long all must be well for a recovery to be over. A master that was lost gets
	// every third connection, so a single answer proves nothing.
	steady = 4 * time.Second
)

func TestControlPlaneServices(t *testing.T) {
	coreDNS := enterSandbox(t)
	withIgnition := func(s *site) {
		for _, master := range s.masters {
			master.serveIgnition()
		}
	}
	t.Run("IPv4", func(t *testing.T) { newSite(t, coreDNS, "unicast", "192.0.2.0/24").install(withIgnition) })
	t.Run("IPv6", func(t *testing.T) { newSite(t, coreDNS, "unicast", "2001:db8::/64").install(withIgnition) })
	t.Run("dual stack", func(t *testing.T) {
		newSite(t, coreDNS, "multicast", "192.0.2.0/24", "2001:db8::/64").install(func(s *site) { s.bootstrap.stop("API server") })
	})
}

// install goes through a control plane's life. handOver is what lets the masters take the VIP.
func (s *site) install(handOver func(*site)) {
	s.client.serveSiteDNS(s.coreDNS)
	s.bootstrap.serveAPI(http.StatusOK)
	s.bootstrap.runPods(s.coreDNS)
	s.within("the bootstrap host serves the API", s.servedBy(s.bootstrap))

	for _, master := range s.masters {
		master.runPods(s.coreDNS)
		master.serveAPI(http.StatusOK)
	}
	// Masters that cannot serve Ignition yet must leave the VIP alone.
	for start := time.Now(); time.Since(start) < limit; time.Sleep(100 * time.Millisecond) {
		if err := s.servedBy(s.bootstrap)(); err != nil {
			s.t.Fatalf("before the masters were ready: %v", err)
		}
	}
	for _, h := range s.hosts() {
		s.checkNames(h.addresses[0])
		s.checkProbes(h)
	}

	handOver(s)
	s.within("the VIP leaves the bootstrap host", s.servedBy(s.masters...))
	s.bootstrap.powerOff()
	s.within("the bootstrap host is lost", s.servedBy(s.masters...))
	s.checkBalancing(s.client)
	s.checkBalancing(s.apiHolder())
	s.checkIngress()

	holder := s.apiHolder()
	others := slices.DeleteFunc(slices.Clone(s.masters), func(h *host) bool { return h == holder })
	holder.stop("API server")
	s.within("the holder's API server is lost", s.servedBy(others...))
	holder.serveAPI(http.StatusOK)
	others[0].serveAPI(http.StatusServiceUnavailable)
	s.within("another API server is not ready", s.servedBy(holder, others[1]))
	others[0].serveAPI(http.StatusOK)

	holder.stop("haproxy")
	s.within("the holder's haproxy is lost", func() error {
		if holder.holds(s.addresses(apiPlace)[0]) {
			return fmt.Errorf("%s still has the VIP", holder.name)
		}
		return s.servedBy(s.masters...)()
	})
	holder.runPods(s.coreDNS)

	// A keepalived that is killed leaves its VIPs behind.
	holder = s.apiHolder()
	holder.stop("keepalived")
	time.Sleep(2 * steady)
	if _, err := s.holder(s.addresses(apiPlace)[0]); err == nil {
		s.t.Error("the VIP should now be on two hosts")
	}
	holder.runPods(s.coreDNS)
	s.within("the holder's keepalived is back after a kill", s.servedBy(s.masters...))

	s.apiHolder().powerOff()
	s.within("the master that holds the VIP is lost", s.servedBy(s.masters...))
}

// condition returns what is wrong.
type condition func() error

// within logs how long it took until a condition held for good. It watches for the whole limit,
// as a health check may act long after the fault.
func (s *site) within(what string, wrong condition) {
	s.t.Helper()
	start := time.Now()
	lastWrong := start
	for time.Since(start) < limit || time.Since(lastWrong) < steady {
		if err := wrong(); err != nil {
			if lastWrong = time.Now(); lastWrong.Sub(start) > limit {
				s.t.Fatalf("%s: after %s: %v", what, limit, err)
			}
		}
		time.Sleep(50 * time.Millisecond)
	}
	s.t.Logf("%s: %.1f s", what, lastWrong.Sub(start).Seconds())
}

// servedBy holds if the client resolves api-int at the DNS VIP, and one of the hosts answers at
// each of its addresses.
func (s *site) servedBy(hosts ...*host) condition {
	return func() error {
		vips, err := s.lookUp(s.addresses(dnsPlace)[0], "api-int."+domain)
		if err != nil {
			return err
		}
		return s.answerAt(vips, hosts)
	}
}

func (s *site) apiHolder() *host {
	s.t.Helper()
	holder, err := s.holder(s.addresses(apiPlace)[0])
	if err != nil {
		s.t.Fatal(err)
	}
	return holder
}

func (s *site) lookUp(server netip.Addr, name string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Second)
	defer cancel()
	addresses, err := s.client.resolver(server).LookupNetIP(ctx, "ip", name+".")
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	return addresses, err
}

func (s *site) checkNames(server netip.Addr) {
	for name, want := range map[string][]netip.Addr{
		"api." + domain:          s.addresses(apiPlace),
		"api-int." + domain:      s.addresses(apiPlace),
		"console.apps." + domain: s.addresses(ingressPlace),
		"a.b.apps." + domain:     s.addresses(ingressPlace),
		"master-1." + domain:     s.masters[1].addresses,
		"master-2":               s.masters[2].addresses,
		"etcd-0." + domain:       s.masters[0].addresses,
		siteName:                 {netip.MustParseAddr(siteAddress)},
	} {
		if got, err := s.lookUp(server, name); err != nil || !slices.Equal(got, want) {
			s.t.Errorf("%s resolves %s to %v, want %v: %v", server, name, got, want, err)
		}
	}
	_, records, err := s.client.resolver(server).LookupSRV(s.t.Context(), "etcd-server-ssl", "tcp", domain+".")
	for i := range s.masters {
		want := net.SRV{Target: fmt.Sprintf("etcd-%d.%s.", i, domain), Port: 2380, Weight: 10}
		if !slices.ContainsFunc(records, func(record *net.SRV) bool { return *record == want }) {
			s.t.Errorf("%s lacks the SRV record %v: %v", server, want, err)
		}
	}
}

// checkProbes does what the kubelet would do to see whether a container is alive.
func (s *site) checkProbes(h *host) {
	for _, pod := range h.staticPods() {
		for _, container := range pod.Spec.Containers {
			if container.LivenessProbe == nil {
				continue
			}
			probe := container.LivenessProbe.HTTPGet
			if _, err := h.get("http", netip.MustParseAddrPort(probe.Host+":"+probe.Port.String()), probe.Path); err != nil {
				s.t.Errorf("%s on %s fails its probe: %v", container.Name, h.name, err)
			}
		}
	}
}

func (s *site) checkBalancing(from *host) {
	for _, vip := range s.addresses(apiPlace) {
		answers := map[string]int{}
		for range 9 {
			answerer, err := from.get("https", netip.AddrPortFrom(vip, 6443), "/version")
			if err != nil {
				s.t.Fatal(err)
			}
			answers[answerer]++
		}
		if len(answers) != len(s.masters) {
			s.t.Errorf("from %s, %s is answered by %v, want every master", from.name, vip, answers)
		}
	}
}

func (s *site) checkIngress() {
	for _, vip := range s.addresses(ingressPlace) {
		if holder, err := s.holder(vip); err == nil {
			s.t.Errorf("%s has %s, but no router", holder.name, vip)
		}
	}
	// The default router is on the master that would lose a tie.
	s.masters[0].serveRouter(http.StatusOK)
	s.masters[2].serveRouter(http.StatusServiceUnavailable)
	s.within("the ingress VIP finds the default router", func() (err error) {
		for _, vip := range s.addresses(ingressPlace) {
			_, failure := s.client.get("https", netip.AddrPortFrom(vip, 443), "/")
			err = errors.Join(err, failure)
		}
		return err
	})
}

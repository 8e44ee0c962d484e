package netlab_test

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

var nodeNamespaces = []string{"unshare", "--mount", "--cgroup", "--uts", "--ipc", "./run-node"}

func TestKubernetesBehindTheVIP(t *testing.T) {
	coreDNS, _ := enterKubernetesSandbox(t)
	images := t.TempDir()
	run(t, "./make-images", images, coreDNS)
	t.Cleanup(func() { run(t, nodeNamespaces[0], slices.Concat(nodeNamespaces[1:], []string{"clean"})...) })

	s := newSite(t, coreDNS, "unicast", "192.0.2.0/24")
	vip := s.addresses(apiPlace)[0]
	plane := startEtcd(t, s.masters...)
	kubectl := plane.kubectlOn(s.client, s.addresses(dnsPlace)[0], "https://api-int."+domain+":6443")
	kubeconfig := plane.kubeconfig("kubelet.json", "https://"+netip.AddrPortFrom(vip, 6443).String())
	boot := func(h *host) {
		plane.startAPIServer(h)
		h.start("kubelet", slices.Concat(nodeNamespaces, []string{h.name, h.root, images, kubeconfig, h.addresses[0].String()}))
	}
	// A read of one object needs etcd's quorum.
	servedAt := func(hosts ...*host) condition {
		return func() error {
			_, err := kubectl("", "get", "--request-timeout=1s", "--raw", "/api/v1/namespaces/default")
			holder, notOne := s.holder(vip)
			if notOne == nil && !slices.Contains(hosts, holder) {
				notOne = fmt.Errorf("%s has the VIP", holder.name)
			}
			return errors.Join(err, notOne)
		}
	}

	boot(s.bootstrap)
	await(t, "the bootstrap host's pods", servedAt(s.bootstrap))
	for _, master := range s.masters {
		boot(master)
	}
	await(t, "the kubelets to report their pods", func() error { return s.podsRun(kubectl) })
	nodes, err := kubectl("", "get", "nodes", "-o", `jsonpath={.items[*].status.conditions[?(@.type=="Ready")].message}`)
	if err != nil || strings.Count(nodes, "NetworkPluginNotReady") != len(s.hosts()) {
		t.Errorf("every node should lack a network plugin: %s: %v", nodes, err)
	}
	s.within("the masters leave the VIP alone", servedAt(s.bootstrap))

	s.bootstrap.stop("API server")
	s.within("the bootstrap host's API server stops, and the VIP leaves it", servedAt(s.masters...))
	s.bootstrap.powerOff()
	s.within("the bootstrap host is lost", servedAt(s.masters...))
	if err := s.podsRun(kubectl); err != nil {
		t.Error(err)
	}
	s.apiHolder().powerOff()
	s.within("the master that holds the VIP is lost", servedAt(s.masters...))
}

// podsRun holds if the API shows each host's static pods, running and never restarted.
func (s *site) podsRun(kubectl kubectl) error {
	report, err := kubectl("", "get", "pods", "-n", "kube-system", "-o",
		`jsonpath={range .items[*]}{.metadata.name}:{range .status.containerStatuses[*]} {.ready} {.restartCount}{end};{end}`)
	for _, h := range s.hosts() {
		for _, pod := range h.staticPods() {
			if want := pod.Name + "-" + h.name + ":" + strings.Repeat(" true 0", len(pod.Spec.Containers)) + ";"; !strings.Contains(report, want) {
				return errors.Join(err, fmt.Errorf("%q is missing from %q", want, report))
			}
		}
	}
	return err
}

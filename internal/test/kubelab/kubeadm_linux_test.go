package kubelab_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// Each stage goes on from the cluster that the last one left, in this run or in an earlier one.
func TestKubeadm(t *testing.T) {
	dir := os.Getenv("KUBE_LAB_DIR")
	if dir == "" {
		t.Skip(`needs a lab of servers in namespaces: run "make test-kubeadm" as root`)
	}
	for _, stage := range []struct {
		name string
		run  func(*site)
	}{
		{"form", (*site).form},
		{"upgrade", (*site).upgrade},
		{"go-back", (*site).goBack},
		{"rebuild-founder", (*site).rebuildFounder},
		{"cut-off-founder", (*site).cutOffFounder},
		{"replace-master", (*site).replaceMaster},
		{"remove-worker", (*site).removeWorker},
		{"add-worker", (*site).addWorker},
		{"kill-terraform", (*site).killTerraform},
		{"destroy", (*site).destroy},
		{"secrets", (*site).secrets},
	} {
		if !t.Run(stage.name, func(t *testing.T) { stage.run(openSite(lab{t: t, dir: dir})) }) {
			return
		}
	}
}

func (s *site) form() {
	s.apply()
	founders := slices.DeleteFunc(s.masters(), func(h host) bool { return !s.mayFound(h) })
	s.must(differs("masters that may found", len(founders), 1))
	s.Founder, s.ClusterUID = founders[0].Name, s.clusterUID()
	s.save()
	s.checkWhole()
	s.checkConfigDrives()

	s.command("kubectl", "--kubeconfig", "secrets/admin.conf", "apply", "--filename", "workload.yaml")
	s.await("a master to reach the workload by its name", func() error {
		_, err := s.shell(s.Hosts[0].Server, `ip=$(busybox nslookup -type=a web.default.svc.cluster.local 10.96.0.10 | sed -n 's/^Address: //p')
			curl -sf -m 10 "http://${ip:?}/"`)
		return err
	})
}

func (s *site) mayFound(h host) bool {
	return testbed.ParseObject(s.read(h.Server.configDrive("meta_data.json"))).Get("rollout_founder") != nil
}

// change runs work under load, and demands that it writes the disks of these hosts alone, once each.
func (s *site) change(written []string, work func()) {
	s.t.Helper()
	writes := s.countWrites()
	s.underLoad(work)
	s.checkWhole()
	s.must(differs("disks written", writes(), written))
}

func (s *site) upgrade() {
	s.Version = newerVersion
	s.change([]string{"master-1", "master-2", "master-3", "worker-1", "worker-2"}, func() { s.apply() })
	snapshots, err := filepath.Glob(s.path("secrets/etcd-*.db"))
	if err != nil || len(snapshots) == 0 || !strings.Contains(s.read(snapshots[0]), "/registry/deployments/default/web") {
		s.t.Errorf("the upgrade should save a snapshot with the workload in it: %v, %v", snapshots, err)
	}
}

func (s *site) goBack() {
	s.change(nil, func() {
		s.Version = olderVersion
		refused := s.startApply()
		err := <-refused.ended
		s.Version = newerVersion
		s.save()
		if said := strings.Join(strings.Fields(s.read(refused.output)), " "); err == nil || !strings.Contains(said, "cannot go back across a minor version") {
			s.t.Errorf("the older version should be refused: %v. See %s", err, refused.output)
		}
		s.apply()
	})
}

func (s *site) rebuildFounder() {
	founder := *s.host(s.Founder)
	s.change([]string{founder.Name}, func() { s.apply("-replace", founder.deployment()) })
	s.must(differs("the rebuilt founder may found", s.mayFound(founder), false))
}

func (s *site) cutOffFounder() {
	founder := *s.host(s.Founder)
	s.change([]string{founder.Name}, func() {
		s.handle(founder.Server, "plug/wrong-vlan")
		s.awaitNotReady(founder)
		writes := s.countWrites()
		a := s.startApply("-replace", founder.deployment())
		s.awaitDuring(a, "the new system to have tried the VIP several times", func() error {
			if err := differs("disks written", writes(), []string{founder.Name}); err != nil {
				return err
			}
			_, err := s.shell(founder.Server, `[ "$(journalctl -u kubernetes-boot | grep -c 'Unable to connect to the server')" -ge 3 ]`)
			return err
		})
		signs, err := s.shell(founder.Server, "find /etc/kubernetes/manifests /var/lib/etcd -type f 2>/dev/null || true; ip -brief address show to "+vip)
		s.must(errors.Join(err, differs("signs of a new cluster", signs, ""), differs("it may found", s.mayFound(founder), false)))

		s.handle(founder.Server, "plug/br0")
		s.finish(a)
	})
}

func (s *site) replaceMaster() {
	const spare = 6
	dead := s.vipHolder()
	s.change([]string{dead.Name}, func() {
		s.handle(dead.Server, "break")
		s.awaitNotReady(dead)
		s.host(dead.Name).Server = spare
		s.apply()
	})
}

// removeWorker takes the worker that runs more of the workload.
func (s *site) removeWorker() {
	leaving := *s.host("worker-2")
	if _, err := s.shell(leaving.Server, "pgrep -f '^busybox httpd'"); err != nil {
		leaving = *s.host("worker-1")
	}
	s.change(nil, func() {
		s.Hosts = slices.DeleteFunc(s.Hosts, func(h host) bool { return h == leaving })
		s.apply()
	})
	s.must(differs("the worker that left is on", s.look(leaving.Server).Get("on"), false))
}

// addWorker gives the server of the worker that left a new name and address.
func (s *site) addWorker() {
	hosts := firstHosts()
	left := hosts[slices.IndexFunc(hosts, func(h host) bool { return h.Role == "worker" && !slices.Contains(s.Hosts, h) })]
	s.Hosts = append(s.Hosts, host{"worker-3", "worker", "192.0.2.23", left.Server})
	s.change([]string{"worker-3"}, func() { s.apply() })
}

func (s *site) killTerraform() {
	masters := s.masters()
	leaving, witness := masters[0], masters[1]
	s.change([]string{leaving.Name}, func() {
		writes := s.countWrites()
		a := s.startApply("-replace", leaving.deployment())
		membersAreTwo := func() error {
			members, err := s.etcdMembers(witness)
			return errors.Join(err, differs("etcd's members", members, []string{masters[1].Name, masters[2].Name}))
		}
		s.awaitDuring(a, "the member's removal", membersAreTwo)
		s.must(a.cmd.Cancel())
		<-a.ended
		s.must(membersAreTwo())
		s.t.Logf("disks written when Terraform was killed: %v", writes())
		s.apply()
	})
}

func (s *site) destroy() {
	for _, h := range s.masters() {
		s.handle(h.Server, "plug/wrong-vlan")
	}
	if s.api().get(s.t.Context(), vip, "/version", new(testbed.Object)) == nil {
		s.t.Fatal("the API still answers")
	}
	s.apply("-destroy")
	s.must(differs("resources in state", s.w.Run("state", "list"), ""))
	s.must(differs("nodes in Ironic", len(s.ask(http.MethodGet, s.ironicURL()+"/v1/nodes").Objects("nodes")), 0))
	for _, h := range s.Hosts {
		_, err := os.Stat(fmt.Sprintf("/mnt/%d", h.Server))
		s.must(errors.Join(differs(h.Name+" is on", s.look(h.Server).Get("on"), false), differs(h.Name+" has its disk", err == nil, false)))
	}
}

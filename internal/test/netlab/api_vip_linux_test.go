package netlab_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestControlPlaneServicesWithTheAPIVIPAlone(t *testing.T) {
	enterSandbox(t)
	s := &site{t: t, networks: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("2001:db8::/64")}}
	newSegment(t)
	// The bootstrap host runs nothing here.
	s.client, s.bootstrap = s.plugIn("client", "eth0", clientPlace), s.plugIn("bootstrap", "eth0", bootstrapPlace)
	files := s.renderAPIVIP()
	for i, link := range []string{"eth0", "enp0s4", "bond0.12"} {
		master := s.plugIn(fmt.Sprint("master-", i), link, firstMasterPlace+i)
		// Another interface has a wider network that holds the VIP too.
		run(t, "ip", "-n", master.name, "link", "add", "other", "up", "type", "bridge")
		run(t, "ip", "-n", master.name, "route", "add", "192.0.0.0/16", "dev", "other")
		master.startAPIVIP(files)
		s.masters = append(s.masters, master)
	}
	s.within("nobody holds the VIP without an API server", func() error {
		if at := slices.IndexFunc(s.masters, func(h *host) bool { return h.holds(s.addresses(apiPlace)[0]) }); at >= 0 {
			return fmt.Errorf("%s has it", s.masters[at].name)
		}
		return nil
	})

	// The first master has the lowest address, and so would lose a tie.
	first, others := s.masters[0], s.masters[1:]
	first.serveAPI(http.StatusOK)
	s.within("the first API server starts", s.answeredBy(first))
	for _, master := range others {
		master.serveAPI(http.StatusOK)
	}
	s.within("the others start, and leave the VIP alone", s.answeredBy(first))

	first.leave()
	s.within("the holder is told to leave", s.answeredBy(others...))
	holder := s.apiHolder()
	last := others[1-slices.Index(others, holder)]
	holder.serveAPI(http.StatusInternalServerError)
	s.within("the holder's API server is not ready", s.answeredBy(last))
	last.powerOff()
	s.within("the holder is lost, and only the master that left is ready", s.answeredBy(first))
}

func (s *site) renderAPIVIP() testbed.Object {
	vips, _ := json.Marshal(s.addresses(apiPlace))
	w := testbed.NewWorkspace(s.t)
	w.Write("main.tf", testbed.RequiredProviders+fmt.Sprintf(`
data "ironic_control_plane_services" "vip" {
  revision = 3
  api_vips = %s
}

output "files" {
  value = data.ironic_control_plane_services.vip.every_master.files
}
`, vips))
	w.Run("apply", "-auto-approve")
	return testbed.ParseObject(w.Run("output", "-json", "files"))
}

// startAPIVIP writes the files, and runs the unit's command with a /run of the host's own.
func (h *host) startAPIVIP(files testbed.Object) {
	for name := range files {
		h.write(name, []byte(files.Text(name)))
	}
	command := regexp.MustCompile(`ExecStart=(.*)`).FindStringSubmatch(files.Text("/etc/systemd/system/control-plane-vip.service"))[1]
	h.start("keepalived", []string{"sh", "-ec", `mkdir "$0/run"; mount -t overlay -o "lowerdir=$0/etc:/etc" overlay /etc; mount --bind "$0/run" /run; exec ` + command, h.root})
}

func (h *host) leave() {
	if err := os.WriteFile(filepath.Join(h.root, "run/control-plane-services/leave"), nil, 0o600); err != nil {
		h.t.Fatal(err)
	}
}

// answeredBy holds if each VIP is on one host alone, and one of the hosts answers there.
func (s *site) answeredBy(hosts ...*host) condition {
	return func() error { return s.answerAt(s.addresses(apiPlace), hosts) }
}

func (s *site) answerAt(vips []netip.Addr, hosts []*host) error {
	for _, vip := range vips {
		answerer, err := s.client.get("https", netip.AddrPortFrom(vip, 6443), "/version")
		holder, notOne := s.holder(vip)
		if err := errors.Join(err, notOne); err != nil {
			return err
		}
		if !slices.ContainsFunc(hosts, func(h *host) bool { return h.name == answerer }) {
			return fmt.Errorf("%s answered at %s, which %s has", answerer, vip, holder.name)
		}
	}
	return nil
}

package netlab_test

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// controlPlane is a real etcd and real API servers, with one administrator.
type controlPlane struct {
	t *testing.T
	// w holds their files.
	w    *testbed.Workspace
	etcd []*host
}

// enterKubernetesSandbox returns the path of CoreDNS, and the folder with Metal3's CRDs.
func enterKubernetesSandbox(t *testing.T) (coreDNS, metal3CRDs string) {
	if metal3CRDs = os.Getenv("IRONIC_TEST_METAL3_CRDS"); metal3CRDs == "" {
		t.Skip(`needs Kubernetes and namespaces of its own: run "make test-kubernetes" as root`)
	}
	return enterSandbox(t), metal3CRDs
}

func (h *host) url(scheme string, port uint16) string {
	return scheme + "://" + netip.AddrPortFrom(h.addresses[0], port).String()
}

func startEtcd(t *testing.T, members ...*host) *controlPlane {
	c := &controlPlane{t: t, w: testbed.NewWorkspace(t), etcd: members}
	certificate := testbed.NewCertificate(t)
	c.w.Write("server.crt", certificate.CertPEM)
	c.w.Write("server.key", certificate.KeyPEM)
	c.w.Write("tokens.csv", "lab,admin,admin,system:masters\n")
	var peers []string
	for _, h := range members {
		peers = append(peers, h.name+"="+h.url("http", 2380))
	}
	for _, h := range members {
		h.start("etcd", []string{
			"etcd", "--name", h.name, "--data-dir", "/run/etcd-" + h.name, "--initial-cluster", strings.Join(peers, ","),
			"--listen-peer-urls", h.url("http", 2380), "--initial-advertise-peer-urls", h.url("http", 2380),
			"--listen-client-urls", h.url("http", 2379), "--advertise-client-urls", h.url("http", 2379),
		})
	}
	return c
}

func (c *controlPlane) file(name string) string { return filepath.Join(c.w.Dir, name) }

// startAPIServer uses the host's own member of etcd, as kubeadm does, or else the first.
func (c *controlPlane) startAPIServer(h *host) {
	member := c.etcd[max(slices.Index(c.etcd, h), 0)]
	h.start("API server", []string{
		"kube-apiserver", "--etcd-servers", member.url("http", 2379), "--advertise-address", h.addresses[0].String(),
		"--tls-cert-file", c.file("server.crt"), "--tls-private-key-file", c.file("server.key"),
		"--token-auth-file", c.file("tokens.csv"), "--authorization-mode", "RBAC", "--service-cluster-ip-range", "198.18.0.0/24",
		"--service-account-issuer", "lab", "--service-account-key-file", c.file("server.crt"), "--service-account-signing-key-file", c.file("server.key"),
	})
	await(c.t, "the API server of "+h.name, func() error {
		_, err := h.get("https", netip.AddrPortFrom(h.addresses[0], 6443), "/readyz")
		return err
	})
}

// kubeconfig returns the path of a file for the administrator.
func (c *controlPlane) kubeconfig(name, server string) string {
	c.w.Write(name, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "lab",
  "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "admin"}}], "users": [{"name": "admin", "user": {"token": "lab"}}],
  "clusters": [{"name": "lab", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}]}`, server))
	return c.file(name)
}

// kubectl runs a command and returns what it printed.
type kubectl func(input string, args ...string) (string, error)

// kubectlOn runs on a host that has one DNS server.
func (c *controlPlane) kubectlOn(h *host, resolver netip.Addr, server string) kubectl {
	c.w.Write("resolv.conf", fmt.Sprintf("nameserver %s\noptions timeout:1 attempts:1\n", resolver))
	command := []string{
		"netns", "exec", h.name, "sh", "-ec", `mount --bind "$0" /etc/resolv.conf; exec "$@"`, c.file("resolv.conf"),
		"kubectl", "--kubeconfig", c.kubeconfig("kubectl.json", server), "--cache-dir", c.file("cache"),
	}
	return func(input string, args ...string) (string, error) {
		process := exec.CommandContext(c.t.Context(), "ip", slices.Concat(command, args)...)
		var complaints strings.Builder
		process.Stdin, process.Stderr, process.Env = strings.NewReader(input), &complaints, []string{"PATH=" + os.Getenv("PATH")}
		out, err := process.Output()
		if err != nil {
			err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, &complaints)
		}
		return string(out), err
	}
}

// await is for starts, whose speed is not ours to judge.
func await(t *testing.T, what string, wrong condition) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(500 * time.Millisecond) {
		err := wrong()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: %v", what, err)
		}
	}
}

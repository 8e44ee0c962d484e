package kubelab_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// api is a client of the cluster, with the admin's kubeconfig.
type api struct{ *http.Client }

func (s *site) api() api {
	pair, err := tls.X509KeyPair(s.adminData("client-certificate-data"), s.adminData("client-key-data"))
	s.must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.adminData("certificate-authority-data"))
	// A kept connection would stay with a master that has lost the VIP.
	return api{&http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: roots, MinVersion: tls.VersionTLS12},
	}}}
}

func (s *site) adminData(key string) []byte {
	data, err := base64.StdEncoding.DecodeString(regexp.MustCompile(key + `: (\S+)`).FindStringSubmatch(s.w.Read("secrets/admin.conf"))[1])
	s.must(err)
	return data
}

func apiURL(ip, path string) string { return "https://" + net.JoinHostPort(ip, "6443") + path }

func (a api) get(ctx context.Context, ip, path string, into any) error {
	body, err := send(ctx, a.Client, http.MethodGet, apiURL(ip, path), nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func (s *site) clusterUID() string {
	var namespace corev1.Namespace
	s.await("the API", func() error { return s.api().get(s.t.Context(), vip, "/api/v1/namespaces/kube-system", &namespace) })
	return string(namespace.UID)
}

func isReady(node corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func (s *site) awaitNotReady(h host) {
	s.await("the cluster to miss "+h.Name, func() error {
		var node corev1.Node
		err := s.api().get(s.t.Context(), vip, "/api/v1/nodes/"+h.Name, &node)
		return errors.Join(err, differs("Ready", isReady(node), false))
	})
}

// etcdMembers asks a master's own member, and not the API. A learner's name is marked.
func (s *site) etcdMembers(on host) ([]string, error) {
	out, err := s.shell(on.Server, "cd /etc/kubernetes/pki/etcd; "+
		"etcdctl --cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key member list --write-out json")
	var names []string
	for _, member := range testbed.ParseObject(out).Objects("members") {
		name := member.Text("name")
		if member.Text("isLearner") == "true" {
			name += " (learner)"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names, err
}

// checkWhole demands that the cluster is the first one, has the site's hosts and version, and that no change is left to plan.
func (s *site) checkWhole() {
	s.t.Helper()
	var masters, nodes []string
	for _, h := range s.masters() {
		masters = append(masters, h.Name)
	}
	for _, h := range s.Hosts {
		nodes = append(nodes, fmt.Sprintf("%s v%s ready=true cordoned=false", h.Name, s.Version))
	}
	s.must(differs("the cluster's UID", s.clusterUID(), s.ClusterUID))
	for _, h := range s.masters() {
		members, err := s.etcdMembers(h)
		s.must(errors.Join(err, differs("etcd's members on "+h.Name, members, masters)))
		var version testbed.Object
		s.must(s.api().get(s.t.Context(), h.IP, "/version", &version))
		s.must(differs("the API server of "+h.Name, version.Text("gitVersion"), "v"+s.Version))
	}

	var list corev1.NodeList
	s.must(s.api().get(s.t.Context(), vip, "/api/v1/nodes", &list))
	var got []string
	for _, node := range list.Items {
		got = append(got, fmt.Sprintf("%s %s ready=%t cordoned=%t", node.Name, node.Status.NodeInfo.KubeletVersion, isReady(node), node.Spec.Unschedulable))
	}
	s.must(differs("Nodes", got, nodes))

	// A DaemonSet's pods start in their own time. kube-proxy tells its version among its metrics.
	for _, h := range s.Hosts {
		s.await("kube-proxy "+s.Version+" on "+h.Name, func() error {
			_, err := s.shell(h.Server, `curl -s -m 10 127.0.0.1:10249/metrics | grep -qF 'git_version="v`+s.Version+`"'`)
			return err
		})
	}
	s.must(differs("planned changes", s.w.Changes(), map[string]string{}))
}

// vipHolder returns the master that has the VIP.
func (s *site) vipHolder() (holder host) {
	s.await("one master to have the VIP", func() error {
		holders := slices.DeleteFunc(s.masters(), func(h host) bool {
			addresses, _ := s.shell(h.Server, "ip -brief address") // A server that is off has none.
			return !strings.Contains(addresses, " "+vip+"/")
		})
		if len(holders) == 1 {
			holder = holders[0]
		}
		return differs("holders", len(holders), 1)
	})
	return holder
}

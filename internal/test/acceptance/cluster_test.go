package acceptance_test

import (
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const handWrittenCluster = `install_config = {
    cluster_name     = "lab"
    base_domain      = "example.com"
    platform         = "openstack"
    machine_networks = ["2001:db8::/64"]
    api_vips         = ["2001:db8::5"]
    ingress_vips     = ["2001:db8::4"]
    masters = {
      one = { bmc = { address = "localhost", username = "admin" }, ports = [{ address = "52:54:00:00:00:01" }], addresses = ["2001:db8::20"] }
    }
    bmc_passwords = { one = "replace-me" }
  }`

func TestClusterDataSourcesNeedNoIronicAndNoFunction(t *testing.T) {
	t.Parallel()
	w := workspace(t, block(`data "ironic_cluster_manifests" "this"`, handWrittenCluster)+
		block(`data "ironic_control_plane_services" "this"`, handWrittenCluster, text("interface", "ens3"), text("vrrp", "Multicast"), "revision = 3",
			`images = { coredns = "localhost/a", haproxy-router = "localhost/b", keepalived-ipfailover = "localhost/c" }`)+
		block(`output "manifests"`, "value = data.ironic_cluster_manifests.this.manifests")+
		block(`output "pods"`, `value = data.ironic_control_plane_services.this.masters.one.static_pods`))
	mentions(t, apply(w), `apiServerInternalIP: "2001:db8::5"`, `name: "lab-master-0"`, `namespace: "kube-system"`)
	plansNothing(t, w)

	w.Write("leak.tf", block(`output "secrets"`, "value = data.ironic_cluster_manifests.this.secrets"))
	mentions(t, applyFails(t, w), "sensitive")
}

func TestTheAPIVIPAloneNeedsOnlyItsAddressAndARevision(t *testing.T) {
	t.Parallel()
	services := func(arguments ...string) string {
		return block(`data "ironic_control_plane_services" "this"`, append(arguments, `api_vips = ["192.0.2.5"]`)...) +
			block(`output "files"`, "value = data.ironic_control_plane_services.this.every_master.files")
	}
	w := workspace(t, services("revision = 3"))
	mentions(t, apply(w), "/etc/systemd/system/control-plane-vip.service", "192.0.2.5/32")

	w.Write("main.tf", services(text("vrrp", "unicast")))
	mentions(t, applyFails(t, w), "revision = 3", "no use with api_vips")
}

func TestWorkerWarningIsInAPlanThatPutsTheReadOff(t *testing.T) {
	t.Parallel()
	w := workspace(t, providerBlock(testbed.New(t), text("bootstrap_provisioning_ip", "127.0.0.1"))+
		cacheBlock("os", sourceURL, text("cluster_provisioning_ip", "127.0.0.3"))+
		block(`data "ironic_cluster_manifests" "this"`, handWrittenCluster, "worker_replicas = 1",
			"image = { url = ironic_image_cache.os.cluster_image_url, checksum = ironic_image_cache.os.cluster_checksum_url }"))
	mentions(t, w.Run("plan"), "will be read during apply", "More workers than free hosts")
}

func TestPointerIgnitionFunction(t *testing.T) {
	t.Parallel()
	certificate := testbed.NewCertificate(t)
	w := evaluate(t, `provider::ironic::pointer_ignition("2001:db8::5", "worker", file("ca.pem"))`)
	w.Write("ca.pem", certificate.CertPEM)
	mentions(t, apply(w), "https://[2001:db8::5]:22623/config/worker")

	w.Write("ca.pem", certificate.CertPEM+certificate.KeyPEM)
	mentions(t, applyFails(t, w), "ca_pem", "PRIVATE KEY")
}

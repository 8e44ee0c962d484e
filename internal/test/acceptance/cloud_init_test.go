package acceptance_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/cloudinit"
	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// firstBootLocals has an archive in the form that the data source cloudinit_config gives.
const firstBootLocals = `
locals {
  config  = "#cloud-config\nwrite_files: [{path: /etc/motd, content: Grüße €}]\n"
  part    = "--MIMEBOUNDARY\r\nContent-Transfer-Encoding: 7bit\r\nContent-Type: %s\r\nMime-Version: 1.0\r\n\r\n%s\r\n"
  archive = join("", [
    "Content-Type: multipart/mixed; boundary=\"MIMEBOUNDARY\"\nMIME-Version: 1.0\r\n\r\n",
    format(local.part, "text/cloud-config", "runcmd: [ü]"), format(local.part, "text/plain", "#!/bin/sh\necho €\n"), "--MIMEBOUNDARY--\r\n",
  ])
  a = { mac = "52:54:00:ab:cd:01" }
  b = { mac = "52:54:00:ab:cd:02" }
}
`

var firstBootNICs = map[string]string{"52:54:00:ab:cd:01": "enp130s0f0np0", "52:54:00:ab:cd:02": "enp130s0f1np1"}

// firstBoot is a deployment's arguments, and what cloud-init must make of them.
// Unless a row says otherwise, the host is named after its node.
type firstBoot struct {
	arguments string
	want      fields
}

func userDataBoots(url string) map[string]firstBoot {
	config := fields{"config.write_files": `[{"content":"Grüße €","path":"/etc/motd"}]`}
	archive := fields{"config.runcmd": `["ü"]`, "scripts": `["#!/bin/sh\necho €\n"]`}
	return map[string]firstBoot{
		"text":           {`user_data = local.config`, config},
		"windows":        {`user_data = "\ufeff${replace(local.config, "\n", "\r\n")}"`, config},
		"base64encode":   {`user_data = base64encode(local.config)`, config},
		"base64gzip":     {`user_data = base64gzip(local.config)`, config},
		"write-only":     {`user_data_wo = base64gzip(local.config)`, config},
		"url":            {text("user_data_url", url), fields{"config.runcmd": `["fetched"]`}},
		"archive":        {`user_data = local.archive`, archive},
		"packed-archive": {`user_data = base64gzip(local.archive)`, archive},
		"packed-twice":   {`user_data = base64encode(base64gzip(local.archive))`, archive},
		"script":         {`user_data = base64gzip("#!/bin/sh\r\ntrue\r\n")`, fields{"scripts": `["#!/bin/sh\ntrue\n"]`}},
		"mentions-mime":  {`user_data = "${local.config}a: 'MIME-Version: 1.0'"`, config},
		"template":       {`user_data = base64gzip("## template: jinja\n#cloud-config\na: {{ v1.platform }}")`, fields{"config.a": "openstack"}},
		"vendor":         {`vendor_data = { cloud-init = base64gzip("#cloud-config\na: b") }`, fields{"vendor_config.a": "b"}},
		"warned-of":      {`user_data = "---\n${local.config}"`, fields{"config": "{}"}},
		"named-in-data":  {`user_data = base64gzip("#cloud-config\nfqdn: web.example.com")`, fields{"hostname": "web", "fqdn": "web.example.com"}},
		"named-in-meta":  {`metadata = { hostname = "web.example.com" }`, fields{"hostname": "web", "fqdn": "web.example.com"}},
		"named-as-local": {`metadata = { local-hostname = "web" }`, fields{"hostname": "web"}},
		"left-to-dhcp":   {`metadata = { hostname = "" }`, fields{"hostname": ""}},
	}
}

func networkBoots() map[string]firstBoot {
	network := func(lines ...string) string {
		return "network_data = provider::ironic::network_data({\n" + strings.Join(lines, "\n") + "\n})"
	}
	return map[string]firstBoot{
		"static": {network(
			`interfaces = { a = merge(local.a, { addresses = ["192.0.2.10/24", "2001:db8::10/64"], routes = [`,
			`  { to = "default", via = "192.0.2.1", metric = 200 }, { to = "default", via = "fe80::1" }, { to = "198.51.100.0/25", via = "192.0.2.2" }] }) }`,
			`dns = ["192.0.2.53", "2001:db8::53"]`,
		), fields{
			"netplan.ethernets.enp130s0f0np0.addresses":             `["192.0.2.10/24","2001:db8::10/64"]`,
			"netplan.ethernets.enp130s0f0np0.nameservers.addresses": `["192.0.2.53","2001:db8::53"]`,
			"netplan.ethernets.enp130s0f0np0.routes": `[{"metric":200,"to":"0.0.0.0/0","via":"192.0.2.1"},` +
				`{"to":"198.51.100.0/25","via":"192.0.2.2"},{"to":"::/0","via":"fe80::1"}]`,
		}},
		"dynamic": {network(
			`interfaces = { a = merge(local.a, { dhcp4 = true, slaac = true }), b = merge(local.b, { addresses = ["2001:db8::10/64"], slaac = true, dhcp6 = true }) }`,
		), fields{
			"netplan.ethernets.enp130s0f0np0.dhcp4": "true", "netplan.ethernets.enp130s0f0np0.dhcp6": "true", "netplan.ethernets.enp130s0f0np0.accept-ra": "",
			"netplan.ethernets.enp130s0f1np1.accept-ra": "true", "netplan.ethernets.enp130s0f1np1.addresses": `["2001:db8::10/64"]`,
		}},
		"lacp": {network(
			`interfaces = { a = local.a, b = local.b }`,
			`bonds = { uplink = { interfaces = ["a", "b"], mode = "802.3ad", xmit_hash_policy = "layer3+4", lacp_rate = "fast", mtu = 9000 } }`,
			`vlans = { storage = { link = "uplink", id = 20, mtu = 9000, addresses = ["192.0.2.10/24"] }, web = { link = "uplink", id = 10, dhcp4 = true } }`,
		), fields{
			"netplan.bonds.bond0.interfaces": `["enp130s0f0np0","enp130s0f1np1"]`, "netplan.bonds.bond0.mtu": "9000",
			"netplan.bonds.bond0.parameters": `{"lacp-rate":"fast","mii-monitor-interval":100,"mode":"802.3ad","transmit-hash-policy":"layer3+4"}`,
			"netplan.vlans": `{"bond0.10":{"dhcp4":true,"id":10,"link":"bond0","macaddress":"52:54:00:ab:cd:01"},` +
				`"bond0.20":{"addresses":["192.0.2.10/24"],"id":20,"link":"bond0","macaddress":"52:54:00:ab:cd:01","mtu":9000}}`,
		}},
		"failover": {network(
			`interfaces = { a = local.a, b = merge(local.b, { name = "lan1" }) }`,
			`bonds = { uplink = { interfaces = ["a", "b"], primary = "b", miimon = 50, addresses = ["192.0.2.10/24"] } }`,
		), fields{
			"netplan.bonds.bond0.interfaces": `["enp130s0f0np0","lan1"]`, "netplan.bonds.bond0.addresses": `["192.0.2.10/24"]`,
			"netplan.bonds.bond0.parameters": `{"mii-monitor-interval":50,"mode":"active-backup","primary":"lan1"}`,
		}},
		"vlan-on-nic": {network(
			`interfaces = { a = merge(local.a, { name = "lan0" }) }`,
			`vlans = { web = { link = "a", id = 100, addresses = ["192.0.2.10/24"] } }`,
		), fields{
			"netplan.ethernets": `{"lan0":{"match":{"macaddress":"52:54:00:ab:cd:01"},"set-name":"lan0"}}`,
			"netplan.vlans":     `{"lan0.100":{"addresses":["192.0.2.10/24"],"id":100,"link":"lan0","macaddress":"52:54:00:ab:cd:01"}}`,
		}},
	}
}

func TestCloudInitReadsWhatWasMeant(t *testing.T) {
	t.Parallel()
	if !realironic.Wanted() {
		t.Skip("real only: the config drives are built by Ironic")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "\xff\xfe"+strings.Join(strings.Split("#cloud-config\r\nruncmd: [fetched]", ""), "\x00")+"\x00") // UTF-16.
	}))
	t.Cleanup(server.Close)
	boots := userDataBoots(server.URL)
	names := slices.Sorted(maps.Keys(boots))
	// A deploy is slow, so each network shares a host with a form of user data.
	networks := networkBoots()
	for i, name := range slices.Sorted(maps.Keys(networks)) {
		shared := firstBoot{boots[names[i]].arguments + "\n" + networks[name].arguments, networks[name].want}
		maps.Copy(shared.want, boots[names[i]].want)
		boots[names[i]] = shared
	}

	ironic, image := testbed.New(t), ownImage(emptyCache(t), "os.qcow2")
	config := providerBlock(ironic) + firstBootLocals
	for _, name := range names {
		config += block(`resource "ironic_node" "`+name+`"`, text("name", ironic.Name(name)), fakeHardware, "available = true") +
			block(`resource "ironic_deployment" "`+name+`"`, "node_uuid = ironic_node."+name+".id", image, boots[name].arguments)
	}
	w := workspace(t, config)
	w.RequireVersion("1.11.0", "write-only arguments")
	apply(w)
	plansNothing(t, w)

	var deploys []realironic.Deploy
	for _, name := range names {
		deploys = append(deploys, realironic.Deploy{Node: ironic.Node(ironic.Name(name)), ConfigDrive: configDrive(t, ironic, ironic.Name(name))})
	}
	images, err := realironic.BuildConfigDrives(t.Context(), deploys)
	if err != nil {
		t.Fatal(err)
	}
	hosts := cloudinit.Read(t, images, firstBootNICs)
	for i, name := range names {
		t.Run(name, func(t *testing.T) {
			want := fields{"hostname": ironic.Name(name)}
			maps.Copy(want, boots[name].want)
			holds(t, hosts[i], want)
		})
	}
}

package acceptance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKubernetesReadsTheCSVAsSpreadsheetsSaveIt(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	clean := k.list("master-0", "worker-0")
	k.workersAnswer(1)
	apply(k.Workspace)

	each := func(before, after string) string {
		return before + strings.ReplaceAll(strings.TrimSuffix(clean, "\n"), "\n", after+"\n"+before) + after + "\n"
	}
	for form, list := range map[string]string{
		"a BOM, CRLF and semicolons":     "\uFEFF" + strings.NewReplacer("\n", "\r\n", ",", ";").Replace(clean),
		"tabs, CR and no last newline":   strings.NewReplacer("\n", "\r", ",", "\t").Replace(strings.TrimSpace(clean)),
		"quotes and spaces":              strings.ReplaceAll(each(`"`, `" `), ",", ` ", "`),
		"capitals and another MAC form":  strings.NewReplacer("name,role,bmc", "Name,ROLE,Bmc", "master", "Master", "52:54:00:ab:00:", "52-54-00-AB-00-").Replace(clean),
		"a title and empty rows":         "sep=,\nOur hosts,,\n\n" + strings.ReplaceAll(each(",", ",,"), "\n", "\n,,,\n \n"),
		"notes of two lines in front":    "notes," + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\n\"a\nb\","),
		"notes, and rows that are short": strings.NewReplacer("address\n", "address,Root Device,notes\n", "10/24", "10/24,,\"a, \"\"b\"\";\nc\"", "20/24", `20/24,,19" rack`).Replace(clean),
	} {
		k.Write("hosts.csv", list)
		equal(t, "changes with "+form, k.Changes(), nil)
	}
}

func TestKubernetesPlanErrorsNameTheRow(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	good := k.list("master-0", "master-1", "master-2")
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(good) }
	worker := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(k.row("worker-0")) }

	for list, want := range map[string][]string{
		good + "\n" + worker("worker-0", "MASTER-1", "6220", "6210", "ab:00:20", "AB:00:12", k.workersNetwork+"20/24", mastersNetwork+"10/25"): {
			"Row 6: its name is also in row 3.", "Row 6: its BMC is also in row 2.", "Row 6: its MAC is also in row 4.", "Row 6: its address is also in row 2.",
		},
		good + worker("worker-0", "$(reboot)", ",worker,", ",boss,", "ipmi:", "telnet:", "52:54", "5x:54", "/24", ""): {
			`Row 5: the name "$(reboot)" must`, `Row 5: the role "boss" must`, "Row 5: the BMC must", "Row 5: the MAC must", "Row 5: the address", "with a prefix length",
		},
		edit(k.row("master-2"), "", ".10/24", ".10/29", ".11/24", ".5/24") + worker(k.workersNetwork, "10.96.0."): {
			"Rows 2, 3: these are 2 masters", "Row 2: api_vip " + mastersNetwork + "5 is outside this master's network",
			"Row 3: api_vip " + mastersNetwork + "5 is this host's address", "Row 4: the address 10.96.0.20 is inside service_subnet",
		},
		edit("address\n", "address,gateway,vlan,root_device\n", ".10/24", ".10/24,198.51.100.1,5000,a: b"): {
			`Row 2: the gateway "198.51.100.1" must`, `Row 2: the VLAN "5000" must`, `Row 2: the root device "a: b" must`,
		},
		edit("mac,address", "name,address,root disk"): {"Row 1: the column mac is missing.", "the column name is there twice", `the column "root_disk" is none of`},
		edit(".11/24", ".255/24"):                     {"Row 3: the address " + mastersNetwork + "255 is the first or the last"},
		edit(".11/24", ".11/24,more"):                 {"Row 3: a cell is in a column that has no heading"},
		worker() + good:                               {"Row 1: this looks like a host, and is above the header"},
		edit("address\n", "address,notes\n", ".10/24", `.10/24,"a`, ".12/24", `.12/24,b"`): {"Row 2: a cell seems to hold the next row"},
		kubernetesHeader: {"No row is a master"},
		"":               {"the column name is missing"},
		good + "\xe9":    {`save it as "CSV UTF-8"`},
	} {
		k.Write("hosts.csv", list)
		mentions(t, k.planErrors(), want...)
	}
	equal(t, "writes to Ironic", len(k.ironic.Writes()), 0)
}

func TestKubernetesRefusesSettingsThatDisagree(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	k.list("master-0")
	apply(k.Workspace)

	k.configure("1.34.3")
	mentions(t, k.planErrors(), "Host master-0 is protected")

	k.Write("terraform.tfvars", strings.Replace(k.Read("terraform.tfvars"), `"1.34.3"`, `"1.34.30"`, 1))
	mentions(t, k.planErrors(), "The image's name or URL must have its version")

	k.configure("1.33.4", text("pod_subnet", "10.0.0.0/16"))
	mentions(t, k.planErrors(), "they have changed: pod_subnet.")

	k.configure("1.33.4", `kubeadm = { kubelet_config = {} }`, `hardware = { master-0 = { bios = "{}" } }`)
	mentions(t, k.planErrors(), "The keys are cluster_configuration", "The keys for each host are firmware")

	k.configure("1.33.4")
	k.Write("hosts.csv", strings.Replace(k.list("master-0"), "master-0", "renamed", 1))
	k.Write("moved.tf", block("moved", `from = module.cluster.module.master["master-0"]`, `to = module.cluster.module.master["renamed"]`))
	mentions(t, k.planErrors(), "A host keeps its name and its role, and this is the master master-0.")
	k.Write("moved.tf", "")
	k.list("master-0")

	out, _ := k.script(nil, "make-secrets.sh", mastersNetwork+"5")
	mentions(t, out, "secrets is not empty")
	plansNothing(t, k.Workspace)

	if err := os.RemoveAll(filepath.Join(k.Dir, "secrets")); err != nil {
		t.Fatal(err)
	}
	mentions(t, k.planErrors(), "bring back the folder")
	if out, err := k.script(nil, "make-secrets.sh", mastersNetwork+"5"); err != nil {
		t.Fatal(out)
	}
	mentions(t, k.planErrors(), "they have changed: secrets_dir.")
	receivedVerbs(t, k.ironic, "master-0", "manage", "provide", "active")
}

func TestKubernetesPutsAnAddressOnABondWithAVLAN(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	k.Write("hosts.csv", strings.NewReplacer("address\n", "address,gateway,vlan,root_device\n", ":00:10,", ":00:10 52:54:00:ab:01:10,",
		"/24", "/24,"+mastersNetwork+"1,7,/dev/sdb").Replace(k.list("master-0")))
	apply(k.Workspace)

	network := configDrive(t, k.ironic, "master-0").Object("network_data")
	links := map[string]string{}
	for _, link := range network.Objects("links") {
		links[link.Text("type")] = link.Text("id")
	}
	equal(t, "kinds of link", len(links), 3)
	holds(t, network.Objects("networks")[0], fields{"link": links["vlan"], "ip_address": mastersNetwork + "10"})
	mentions(t, network.Text(), `"vlan_id":7`, `"gateway":"`+mastersNetwork+`1"`)
	equal(t, "root device", k.ironic.Node("master-0").Text("properties", "root_device", "name"), "s== /dev/sdb")
}

package acceptance_test

import (
	"archive/zip"
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestKubernetesKeepsItsSecrets(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	k.list("master-0", "worker-0", "worker-1")
	k.workersAnswer(2)
	k.Env = append(k.Env, "TF_LOG=TRACE", "TF_LOG_PATH="+filepath.Join(k.Dir, "trace.log"))
	output := k.Run("plan", "-out=saved") + k.Run("show", "-json", "saved") + k.Run("apply", "saved")

	// A worker's token is what the hook made valid, and then deleted.
	token := regexp.MustCompile(`(\w{6})\.(\w{16})`).FindStringSubmatch(k.files("worker-0")["/etc/kubernetes-boot/join.conf"])
	mentions(t, k.Read("token-worker-0"), `token-id: "`+token[1]+`"`, `token-secret: "`+token[2]+`"`)
	k.called("create --filename", "delete secret --namespace kube-system bootstrap-token-"+token[1], "uncordon worker-0")

	keys := []string{strings.TrimSpace(k.Read("secrets/join.key"))}
	for _, name := range []string{"ca.key", "front-proxy-ca.key", "etcd/ca.key", "sa.key"} {
		key := k.Read("secrets/" + name)
		equal(t, name+" on the master", k.files("master-0")["/etc/kubernetes-boot/pki/"+name], key)
		keys = append(keys, strings.Split(key, "\n")[5], base64.StdEncoding.EncodeToString([]byte(key))[400:440])
	}
	omits(t, "another worker's files", strings.Join(slices.Collect(maps.Values(k.files("worker-1"))), "\n"), append(keys, token[2], "PRIVATE KEY")...)

	plan, err := zip.OpenReader(filepath.Join(k.Dir, "saved"))
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	planned, err := fs.ReadFile(plan, "tfplan")
	if err != nil {
		t.Fatal(err)
	}
	joinFile := base64.StdEncoding.EncodeToString([]byte(k.files("worker-0")["/etc/kubernetes-boot/join.conf"]))
	mentions(t, written(k.ironic), "bmc-secret", joinFile)
	mentions(t, k.Read("trace.log"), "tf_resource_type=ironic_deployment")
	for what, content := range map[string]string{
		"the state": k.Read("terraform.tfstate"), "the saved plan": string(planned), "the log": k.Read("trace.log"),
		"Terraform's output": output, "kubectl's arguments": k.Read("calls"),
	} {
		omits(t, what, content, append(keys, token[2], joinFile, "bmc-secret")...)
	}
}

func TestKubernetesHostsComeAndGoAlone(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	k.workersAnswer(2)
	k.list("master-0", "master-1", "master-2", "worker-0")
	apply(k.Workspace)

	list := k.list("worker-1", "master-4", "master-3", "master-0", "master-1", "master-2", "worker-0")
	want := map[string]string{}
	for _, host := range []string{`master["master-3"]`, `master["master-4"]`, `worker["worker-1"]`} {
		for _, resource := range []string{"terraform_data.member", "ironic_node.this", "ironic_deployment.this"} {
			want["module.cluster.module."+host+"."+resource] = "create"
		}
	}
	equal(t, "changes", k.Changes(), want)
	apply(k.Workspace)

	// master-1 is replaced by another server, and its drain fails because it is dead.
	k.runs("v1.33.4", "v1.33.4", "v1.33.4", "v1.33.4", "v1.33.4")
	k.Write("hosts.csv", strings.NewReplacer("6211", "6299", "ab:00:11", "ab:00:99").Replace(list))
	k.Write("failing", "drain master-1\nwait .* node master-1$\n")
	k.ironic.Inject(testbed.Fault{
		When:   func(request testbed.Request) bool { return request.Verb() == "rebuild" },
		Before: func() { _ = os.Truncate(filepath.Join(k.Dir, "failing"), 0) }, // Otherwise the apply fails.
	})
	apply(k.Workspace)
	receivedVerbs(t, k.ironic, "master-1", "manage", "provide", "active", "rebuild")

	k.Write("hosts.csv", strings.NewReplacer(k.row("master-3"), "", k.row("master-4"), "", k.row("worker-1"), "").Replace(k.Read("hosts.csv")))
	apply(k.Workspace)
	k.called("drain worker-1", "delete node worker-1")
	k.called("drain master-3", "member remove a3", "delete node master-3")
	k.called("drain master-4", "member remove a4", "delete node master-4")
	nodesAreGone(t, k.ironic, "master-3", "master-4", "worker-1")
	for _, host := range []string{"master-0", "master-2", "worker-0"} {
		receivedVerbs(t, k.ironic, host, "manage", "provide", "active")
	}

	k.Write("failing", ".\n")
	k.Run("destroy", "-auto-approve")
	nodesAreGone(t, k.ironic, "master-0", "master-1", "master-2", "worker-0")
}

func TestKubernetesUpgradesMastersFirstAndSkipsNoVersion(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	k.workersAnswer(1)
	hosts := []string{"master-0", "master-1", "master-2", "worker-0"}
	k.list(hosts...)
	apply(k.Workspace)

	k.configure("1.35.0")
	mentions(t, applyFails(t, k.Workspace), "Kubernetes cannot skip a minor version")
	omits(t, "kubectl's calls", k.Read("calls"), "drain")

	k.Write("calls", "")
	k.configure("1.34.3")
	apply(k.Workspace)
	for _, host := range hosts {
		receivedVerbs(t, k.ironic, host, "manage", "provide", "active", "rebuild")
		if host != "worker-0" {
			k.called("drain "+host, "member remove", "uncordon "+host, "drain worker-0", "uncordon worker-0")
		}
	}
	plansNothing(t, k.Workspace)
}

func TestKubernetesWorkerWithABadBMCHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	k.workersAnswer(2)
	k.list("master-0", "worker-0", "worker-1")
	k.ironic.Fake.FailStep(fakeironic.StepFault{Node: "worker-0", Step: "verify", Message: "The BMC does not answer."})
	mentions(t, applyFails(t, k.Workspace), "The BMC does not answer.")
	receivedVerbs(t, k.ironic, "worker-1", "manage", "provide", "active")
	k.called("uncordon worker-1")
}

func TestKubernetesSaysThatKubectlIsMissingBeforeAHostIsTouched(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	k.workersAnswer(1)
	onlyShell := t.TempDir()
	if err := os.Symlink("/bin/sh", filepath.Join(onlyShell, "sh")); err != nil {
		t.Fatal(err)
	}
	usual := k.Env
	for _, hosts := range [][]string{{"master-0"}, {"master-0", "worker-0"}} {
		k.list(hosts...)
		k.Env = append(slices.Clone(usual), "PATH="+onlyShell)
		mentions(t, applyFails(t, k.Workspace), `"kubectl": executable file not found`)
		receivedVerbs(t, k.ironic, hosts[len(hosts)-1])
		k.Env = usual
		apply(k.Workspace)
	}
}

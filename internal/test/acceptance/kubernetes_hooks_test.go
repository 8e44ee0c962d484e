package acceptance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (k *kubernetesExample) beforeMaster(reason, version string) (string, error) {
	k.Write("calls", "")
	return k.script([]string{"IRONIC_NODE_NAME=master-0", "IRONIC_TURN_REASON=" + reason}, "cluster/hooks/before-master.sh", "secrets", version)
}

func TestKubernetesMasterLeavesInOrder(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	succeeds := func(reason, version string) {
		t.Helper()
		if out, err := k.beforeMaster(reason, version); err != nil {
			t.Fatalf("%s: %v\n%s", reason, err, out)
		}
	}

	succeeds("service", "1.33.4")
	k.called("kube-scheduler-master-2", "drain master-0", "move-leader a1")
	omits(t, "the calls for servicing", k.Read("calls"), "member remove", "snapshot")

	succeeds("rebuild", "1.34.3")
	k.called("kube-scheduler-master-2", "alarm list", "drain master-0", "snapshot save", "move-leader a1", "kube-scheduler-master-2", "member remove a0")
	for _, call := range strings.Split(strings.TrimSpace(k.Read("calls")), "\n")[1:] {
		mentions(t, call, "--server=https://"+mastersNetwork+"11:6443")
	}
	snapshots, _ := filepath.Glob(filepath.Join(k.Dir, "secrets", "etcd-*.db"))
	if len(snapshots) != 1 {
		t.Fatalf("the snapshots are %q", snapshots)
	}
	if info, err := os.Stat(snapshots[0]); err != nil || info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("the snapshot is %v: %v", info, err)
	}

	// As after a kill: the member is gone, and its etcd has stopped.
	k.Write("failing", "etcd-master-0\n")
	succeeds("rebuild", "1.34.3")
	k.called("nodes/master-1/proxy/logs/etcd/snapshot.db")
	omits(t, "the calls of the second run", k.Read("calls"), "member remove")
}

func TestKubernetesMasterStaysIfTheClusterNeedsIt(t *testing.T) {
	t.Parallel()
	k := newKubernetesExample(t)
	edit := func(file, old, replacement string) func() {
		return func() { k.Write(file, strings.Replace(k.Read(file), old, replacement, 1)) }
	}
	for want, trouble := range map[string]func(){
		"cannot skip a minor version: master-0 runs v1.32.9":           func() { k.runs("v1.32.9", "v1.33.4", "v1.33.4") },
		"cannot go back across a minor version: master-2 runs v1.35.0": func() { k.runs("v1.34.3", "v1.34.3", "v1.35.0") },
		"too few masters would be left":                                func() { k.runs("v1.33.4", "v1.33.4") },
		"The cluster's API does not answer":                            edit("failing", "", ".\n"),
		"The API server of master-1 is not ready":                      edit("failing", "", "11:6443 get --raw /readyz\n"),
		"A control plane pod of master-2 is not Ready":                 edit("failing", "", "kube-scheduler-master-2\n"),
		"No snapshot of etcd could be saved":                           edit("failing", "", "proxy/logs\n"),
		"The test makes this call fail":                                edit("failing", "", " drain \n"),
		"etcd has an alarm: NOSPACE":                                   edit("alarms", "", "NOSPACE\n"),
		"(learner:a1 master-2) are not the other masters":              edit("members", "11:2379, false", "11:2379, true"),
		"(master-1 master-2 stranger) are not the other masters":       edit("members", "", "b, started, stranger, , , false\n"),
	} {
		k.runs("v1.33.4", "v1.33.4", "v1.33.4")
		k.Write("failing", "")
		k.Write("alarms", "")
		trouble()
		out, err := k.beforeMaster("rebuild", "1.34.3")
		if err == nil {
			t.Errorf("the hook succeeded, and should say %q", want)
		}
		// The provider quotes only the end of the output.
		mentions(t, out[max(0, len(out)-300):], want)
		omits(t, "the calls", k.Read("calls"), "member remove")
	}
}

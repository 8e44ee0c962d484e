package planrecord

import (
	"os"
	"path/filepath"
	"testing"
)

func TestApplyReadsWhatTheLastPlanOfEachHostWrote(t *testing.T) {
	dir := t.TempDir()
	first, second := In(dir), In(dir)
	for _, name := range []string{"a", "b", "../c"} {
		first.Write(Entry{Kind: Deployment, Name: name, Leaves: true})
	}
	second.Write(Entry{Kind: Deployment, Name: "a"})
	second.Remove(Deployment, "b")
	if err := os.WriteFile(filepath.Join(dir, "ironic", "damaged.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}

	apply := In(dir)
	if got := apply.Deployments(first.Plan()); len(got) != 1 || !got["../c"].Leaves {
		t.Errorf("the first plan still has %v", got)
	}
	if got := apply.Read(Deployment, "a"); got.Plan != second.Plan() || got.Leaves {
		t.Errorf("host a has %+v", got)
	}
	if got := apply.Read(Node, "a"); got != (Entry{}) || len(apply.Deployments("")) > 0 {
		t.Errorf("what was never written is %+v", got)
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("a name has left the folder: %v", files)
	}
}

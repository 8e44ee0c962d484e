// Package planrecord passes what a plan has learnt of all its hosts on to the apply.
//
// Terraform plans each resource on its own and in any order, and gives the apply only that resource's plan. So the first
// host that is destroyed cannot know whether the others go too. The plan therefore leaves one small file for each host
// in Terraform's data folder. The files hold no secret. An apply without them assumes the case that is safest for the
// hosts, such as that the rest of a group stays.
package planrecord

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// Kind is what an entry is about.
type Kind string

// The kinds of entry. An Entry's Name is the group's name for a Group or a RunningGroup, and else the node's UUID.
const (
	Deployment Kind = "deployment"
	// Node is recorded if its work waits for its deployment's turn, or if it is a member that has no deployment.
	Node Kind = "node"
	// Group is recorded if the plan creates a member of it.
	Group Kind = "group"
	// RunningGroup is recorded if the plan adds a running host to it, or recovers one of its members.
	RunningGroup Kind = "running-group"
	// DeletedNode is the one kind that an apply records, for the next plan, in case Terraform is killed before it saves its state.
	DeletedNode Kind = "deleted-node"
)

// Entry is what the last plan that concerned a host, or a group, has to say of it.
type Entry struct {
	// Plan is random, and the same in all the entries of one plan.
	Plan string `json:"plan"`
	Kind Kind   `json:"kind"`
	Name string `json:"name"`

	// Leaves says that the deployment is destroyed, or that the node is a member that has none.
	Leaves bool `json:"leaves,omitempty"`
	// Membership is set for a host that has a turn, or that joins a group.
	Membership *marker.Membership `json:"membership,omitempty"`
	// HandOn is set for a replacement on the same node, and SeenAt is then the node's provision_updated_at.
	HandOn marker.HandOn `json:"hand_on,omitempty"`
	SeenAt string        `json:"seen_at,omitempty"`
}

// Folder holds the entries.
type Folder struct {
	path, plan string
	entries    func() []Entry
}

// In returns the record's folder under dataDir. If dataDir is "", it uses TF_DATA_DIR, or else .terraform, as Terraform
// does.
func In(dataDir string) *Folder {
	folder := &Folder{path: filepath.Join(cmp.Or(dataDir, os.Getenv("TF_DATA_DIR"), ".terraform"), "ironic"), plan: rand.Text()}
	folder.entries = sync.OnceValue(folder.read)
	return folder
}

// Plan identifies the entries that this process writes.
func (f *Folder) Plan() string { return f.plan }

func (f *Folder) file(kind Kind, name string) string {
	return filepath.Join(f.path, string(kind)+"-"+url.QueryEscape(name)+".json")
}

// Write stores an entry in place of any earlier one of the same kind and name. It ignores errors, so that a read-only
// folder stops no plan.
func (f *Folder) Write(entry Entry) {
	entry.Plan = f.plan
	if encoded, err := json.Marshal(entry); err == nil && os.MkdirAll(f.path, 0o750) == nil {
		_ = os.WriteFile(f.file(entry.Kind, entry.Name), encoded, 0o600)
	}
}

// Remove drops an entry, if there is one.
func (f *Folder) Remove(kind Kind, name string) { _ = os.Remove(f.file(kind, name)) }

// Read returns an entry as it was when this process first read any. It is the zero value if there is none.
func (f *Folder) Read(kind Kind, name string) Entry {
	for _, entry := range f.entries() {
		if entry.Kind == kind && entry.Name == name {
			return entry
		}
	}
	return Entry{}
}

// Deployments returns the deployments that one plan has recorded, by UUID.
func (f *Folder) Deployments(plan string) map[string]Entry {
	found := map[string]Entry{}
	for _, entry := range f.entries() {
		if entry.Kind == Deployment && entry.Plan == plan {
			found[entry.Name] = entry
		}
	}
	return found
}

// read loads all entries. It skips a damaged file, which is no worse than a missing one.
func (f *Folder) read() (entries []Entry) {
	files, _ := os.ReadDir(f.path)
	for _, file := range files {
		var entry Entry
		stored, err := os.ReadFile(filepath.Join(f.path, file.Name()))
		if err == nil && json.Unmarshal(stored, &entry) == nil && entry.Plan != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

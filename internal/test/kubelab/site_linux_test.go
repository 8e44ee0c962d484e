package kubelab_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

const (
	vip          = "192.0.2.5"
	olderVersion = "1.33.4"
	newerVersion = "1.34.3"
	bmcPassword  = "planted-bmc-password"
)

// host is a row of hosts.csv.
type host struct {
	Name, Role, IP string
	Server         server
}

func (h host) deployment() string {
	return fmt.Sprintf("module.cluster.module.%s[%q].ironic_deployment.this", h.Role, h.Name)
}

func firstHosts() []host {
	return []host{
		{"master-1", "master", "192.0.2.11", 1}, {"master-2", "master", "192.0.2.12", 2}, {"master-3", "master", "192.0.2.13", 3},
		{"worker-1", "worker", "192.0.2.21", 4}, {"worker-2", "worker", "192.0.2.22", 5},
	}
}

// notes are what one stage leaves for the next, which may run in another process.
type notes struct {
	Version string
	Hosts   []host
	// Founder is the name of the master that founded the cluster, and ClusterUID the UID of its kube-system.
	Founder, ClusterUID string
}

// site is a copy of examples/kubernetes that lasts as long as the lab.
type site struct {
	lab
	notes
	w *testbed.Workspace
}

// openSite copies the example afresh, so that a stage can be tried again with a corrected one.
func openSite(l lab) *site {
	s := &site{lab: l, w: testbed.NewWorkspace(l.t)}
	s.w.CopyFrom(filepath.Join(testbed.Root(), "examples", "kubernetes"))
	s.w.CopyFrom("testdata")
	fresh := s.w.Dir
	s.w.Dir = filepath.Join(l.dir, "run", "workspace")
	s.must(os.MkdirAll(s.path("records"), 0o700))
	s.command("cp", "-RT", fresh, s.w.Dir)
	s.w.Env = []string{"IRONIC_ENDPOINT=" + l.ironicURL(), "TF_VAR_bmc_password=" + bmcPassword}
	s.w.Run("get")

	if _, err := os.Stat(s.path("notes.json")); !errors.Is(err, fs.ErrNotExist) {
		s.must(json.Unmarshal([]byte(s.w.Read("notes.json")), &s.notes))
	} else {
		s.command("sh", "make-secrets.sh", vip)
		s.notes = notes{Version: olderVersion, Hosts: firstHosts()}
	}
	s.save()
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.w.Dir, name) }

func (s *site) command(program string, args ...string) {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir = s.w.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func (s *site) host(name string) *host {
	return &s.Hosts[slices.IndexFunc(s.Hosts, func(h host) bool { return h.Name == name })]
}

func (s *site) masters() []host {
	return slices.DeleteFunc(slices.Clone(s.Hosts), func(h host) bool { return h.Role != "master" })
}

// save writes the notes, and the two files that a user would edit.
func (s *site) save() {
	rows := []string{"name,role,bmc,mac,address,gateway"}
	for _, h := range s.Hosts {
		rows = append(rows, strings.Join([]string{h.Name, h.Role, h.Server.bmc(), h.Server.mac(), h.IP + "/24", "192.0.2.1"}, ","))
	}
	s.w.Write("hosts.csv", strings.Join(rows, "\n"))

	checksum, _, _ := strings.Cut(s.read(filepath.Join(s.dir, "images", "v"+s.Version, "SHA256SUMS")), " ")
	variables, err := json.Marshal(testbed.Object{
		"api_vip": vip, "kubernetes_version": s.Version,
		"image": testbed.Object{"url": roomURL + "/images/v" + s.Version + "/node.raw", "checksum": checksum},
	})
	s.must(err)
	s.w.Write("terraform.tfvars.json", string(variables))

	saved, err := json.Marshal(s.notes)
	s.must(err)
	s.w.Write("notes.json", string(saved))
}

// applying is a "terraform apply" that has started.
type applying struct {
	cmd    *exec.Cmd
	output string
	ended  chan error
}

// startApply saves a plan and starts to apply it. All that Terraform stores or prints is kept in
// the folder "records", where the stage "secrets" searches it.
func (s *site) startApply(planFlags ...string) applying {
	s.t.Helper()
	s.save()
	record := s.path("records/" + time.Now().Format("150405"))
	traced := func(args ...string) *exec.Cmd {
		cmd := s.w.Command(args...)
		cmd.Env = append(cmd.Env, "TF_LOG=trace", "TF_LOG_PATH="+record+".trace")
		output, err := os.OpenFile(record+".out", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		s.must(err)
		s.t.Cleanup(func() { _ = output.Close() })
		cmd.Stdout, cmd.Stderr = output, output
		return cmd
	}
	if err := traced(append([]string{"plan", "-out", record + ".plan"}, planFlags...)...).Run(); err != nil {
		s.t.Fatalf("terraform plan: %v\n%s", err, s.read(record+".out"))
	}
	a := applying{cmd: traced("apply", "-backup", record+".state", record+".plan"), output: record + ".out", ended: make(chan error, 1)}
	ownProcessGroup(a.cmd)
	s.must(a.cmd.Start())
	go func() { a.ended <- a.cmd.Wait() }()
	return a
}

func (s *site) finish(a applying) {
	s.t.Helper()
	if err := <-a.ended; err != nil {
		output := s.read(a.output)
		s.t.Fatalf("terraform apply: %v. %s ends with:\n%s", err, a.output, output[max(0, len(output)-5000):])
	}
}

func (s *site) apply(planFlags ...string) {
	s.t.Helper()
	s.finish(s.startApply(planFlags...))
}

// awaitDuring is await for something that must happen before an apply ends.
func (s *site) awaitDuring(a applying, what string, condition func() error) {
	s.t.Helper()
	s.await(what, func() error {
		if len(a.ended) > 0 {
			s.finish(a)
			s.t.Fatalf("the apply ended before %s", what)
		}
		return condition()
	})
}

// ownProcessGroup makes the end of a command's context, or its Cancel, kill the provider and the hooks too.
func ownProcessGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// countWrites returns a function that names the hosts whose disks have been written since, once for each time.
func (s *site) countWrites() func() []string {
	writes := func(of server) int {
		count, err := strconv.Atoi(s.look(of).Text("writes"))
		s.must(err)
		return count
	}
	before := map[server]int{}
	for _, h := range s.Hosts {
		before[h.Server] = writes(h.Server)
	}
	return func() (names []string) {
		for _, h := range s.Hosts {
			names = append(names, slices.Repeat([]string{h.Name}, writes(h.Server)-before[h.Server])...)
		}
		return names
	}
}

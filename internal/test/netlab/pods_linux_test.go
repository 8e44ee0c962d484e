package netlab_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// defaultCapabilities are what CRI-O gives every container.
var defaultCapabilities = []string{"chown", "dac_override", "fowner", "fsetid", "kill", "net_bind_service", "setgid", "setpcap", "setuid"}

// ignite writes the files of an Ignition config.
func (h *host) ignite(config string) {
	for _, file := range testbed.ParseObject(config).Object("storage").Objects("files") {
		_, encoded, _ := strings.Cut(file.Text("contents", "source"), ";base64,")
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			h.t.Fatal(err)
		}
		h.write(file.Text("path"), content)
	}
}

func (h *host) write(name string, content []byte) {
	path := filepath.Join(h.root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, content, 0o600)); err != nil {
		h.t.Fatal(err)
	}
}

func (h *host) staticPods() []core.Pod {
	files, _ := filepath.Glob(filepath.Join(h.root, "etc/kubernetes/manifests/*"))
	pods := make([]core.Pod, len(files))
	for i, file := range files {
		content, err := os.ReadFile(file)
		if err = errors.Join(err, yaml.UnmarshalStrict(content, &pods[i])); err != nil {
			h.t.Fatal(err)
		}
	}
	return pods
}

// runPods starts each container that is not running, with its pod's command, mounts and
// capabilities. This machine stands in for every image.
func (h *host) runPods(coreDNS string) {
	for _, pod := range h.staticPods() {
		for _, container := range pod.Spec.Containers {
			if h.running[container.Name] != nil {
				continue
			}
			command := container.Command
			if len(command) == 0 {
				command = []string{coreDNS}
			}
			capabilities := slices.Clone(defaultCapabilities)
			if container.SecurityContext != nil {
				for _, added := range container.SecurityContext.Capabilities.Add {
					capabilities = append(capabilities, strings.ToLower(string(added)))
				}
			}
			h.start(container.Name, slices.Concat(
				[]string{"sh", "-ec", h.mounts(pod, container) + `exec "$@"`, "-", "setpriv", "--bounding-set=-all,+" + strings.Join(capabilities, ",+")},
				command, container.Args))
		}
	}
}

// mounts returns the commands that give a container its volumes and a /run of its own.
func (h *host) mounts(pod core.Pod, container core.Container) string {
	script := fmt.Sprintf("mkdir -p %[1]s/run; mount -t overlay -o lowerdir=%[1]s/etc:/etc overlay /etc; mount -t tmpfs tmpfs /run\n", h.root)
	for _, mount := range container.VolumeMounts {
		volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v core.Volume) bool { return v.Name == mount.Name })]
		source, options := h.root+volume.HostPath.Path, "bind"
		if mount.ReadOnly {
			options += ",ro"
		}
		script += fmt.Sprintf("mkdir -p %s %s\n", source, mount.MountPath)
		if volume.HostPath.Path == "/" {
			script += fmt.Sprintf("mount --rbind / %[2]s; mount -o %[3]s %[1]s/run %[2]s/run\n", h.root, mount.MountPath, options)
		} else {
			script += fmt.Sprintf("mount -o %s %s %s\n", options, source, mount.MountPath)
		}
	}
	return script
}

// start runs a program as the first process of its own namespace. Stopping it is a SIGKILL.
func (h *host) start(name string, command []string) {
	t := h.t
	process := exec.CommandContext(t.Context(), "ip",
		slices.Concat([]string{"netns", "exec", h.name, "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"}, command)...)
	var log strings.Builder
	process.Stdout, process.Stderr = &log, &log
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	h.running[name] = func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		if t.Failed() {
			t.Logf("%s on %s:\n%s", name, h.name, &log)
		}
	}
}

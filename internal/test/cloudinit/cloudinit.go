// Package cloudinit lets Debian's cloud-init read config drives, as a library and from files alone.
package cloudinit

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

//go:embed read.py
var reader string

// Read returns what cloud-init makes of each ISO image, on a host that has the given NICs. They map a MAC to the kernel's name.
// A result has the members hostname, fqdn, config, vendor_config, scripts and netplan.
func Read(t testing.TB, images [][]byte, nics map[string]string) (hosts []testbed.Object) {
	t.Helper()
	encodedNICs, _ := json.Marshal(nics) // Strings always encode.
	args := []string{"-B", "-c", reader, string(encodedNICs)}
	for i, image := range images {
		args = append(args, extract(t, image, filepath.Join(t.TempDir(), strconv.Itoa(i))))
	}
	library := os.Getenv("IRONIC_TEST_CLOUD_INIT")
	if library == "" {
		library = strings.TrimSpace(string(output(t, exec.CommandContext(t.Context(), filepath.Join(testbed.Root(), ".ci", "cloud-init")))))
	}
	python := exec.CommandContext(t.Context(), "/usr/bin/python3", args...)
	python.Env = append(os.Environ(), "PYTHONPATH="+library)
	if err := json.Unmarshal(output(t, python), &hosts); err != nil {
		t.Fatal(err)
	}
	return hosts
}

// extract copies an image's files into a folder, which unlike mounting it needs no privilege.
func extract(t testing.TB, image []byte, dir string) string {
	t.Helper()
	write := func(name string, content []byte) {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	isoinfo := func(args ...string) []byte {
		return output(t, exec.CommandContext(t.Context(), "isoinfo", append([]string{"-R", "-i", dir + ".iso"}, args...)...))
	}
	write(dir+".iso", image)
	for name := range strings.FieldsSeq(string(isoinfo("-f"))) {
		if isFile := strings.Count(name, "/") == 3; isFile { // Such as /openstack/latest/user_data.
			write(filepath.Join(dir, name), isoinfo("-x", name))
		}
	}
	return dir
}

func output(t testing.TB, command *exec.Cmd) []byte {
	t.Helper()
	var complaint bytes.Buffer
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command.Path, err, &complaint)
	}
	return out
}

package bootstrap

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

var withDHCP = Flags{
	IP: "172.22.0.2", Interface: "eth1", DHCPRange: "172.22.0.100,172.22.0.199", AgentURL: DefaultAgentURL, Architectures: []string{"x86_64"},
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func changed(change func(*Flags)) Flags {
	flags := withDHCP
	change(&flags)
	return flags
}

func initWith(t *testing.T, dir string, flags Flags, force bool) ([]string, error) {
	t.Helper()
	settings, err := flags.Parse()
	must(t, err)
	return Init(dir, settings, []byte("the binary"), force)
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(os.DirFS(dir), name)
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func written(t *testing.T, dir string, flags Flags) map[string]string {
	t.Helper()
	_, err := initWith(t, dir, flags, false)
	must(t, err)
	return filesIn(t, dir)
}

func TestBadFlagsAreRefusedByName(t *testing.T) {
	for _, test := range []struct {
		flags Flags
		want  string
	}{
		{changed(func(f *Flags) { f.IP = "bootstrap.example" }), "--ip: \"bootstrap.example\" is a host name"},
		{changed(func(f *Flags) { f.IP = "0.0.0.0" }), "--ip"},
		{changed(func(f *Flags) { f.IP = "172.22.0.2/24" }), "CIDR"},
		{changed(func(f *Flags) { f.IP = "172.22.0.100" }), "own address"},
		{changed(func(f *Flags) { f.IP = "172.22.0.199" }), "own address"},
		{changed(func(f *Flags) { f.IP = "2001:db8::2" }), "IPv4 only"},
		{changed(func(f *Flags) { f.IP = "10.0.0.2" }), "not on the network"},
		{changed(func(f *Flags) { f.BMCIP = "10.0.0.0/24" }), "--bmc-ip"},
		{changed(func(f *Flags) { f.Interface = "" }), "needs --interface"},
		{changed(func(f *Flags) { f.Interface = "eth*" }), "--interface"},
		{changed(func(f *Flags) { f.Interface = "eth1\nport=53" }), "--interface"},
		{changed(func(f *Flags) { f.Interface = "-x" }), "--interface"},
		{changed(func(f *Flags) { f.DHCPRange = "172.22.0.0/24" }), "the first and the last"},
		{changed(func(f *Flags) { f.DHCPRange = "172.22.0.99,172.22.0.10" }), "comes after"},
		{changed(func(f *Flags) { f.AgentURL = "http://m/it's" }), "--agent-url"},
		{changed(func(f *Flags) { f.AgentURL = "http://me:pw@m" }), "--agent-url"},
		{changed(func(f *Flags) { f.Architectures = []string{"s390x"} }), "--arch"},
	} {
		if _, err := test.flags.Parse(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v, want %q", test.flags, err, test.want)
		}
	}
}

func TestUntidyFlagsAndASecondRunChangeNothing(t *testing.T) {
	dir := t.TempDir()
	first := written(t, dir, withDHCP)
	again := written(t, dir, Flags{
		IP: " 172.22.0.2\r\n", Interface: "eth1 ", DHCPRange: "172.22.0.100 - 172.22.0.199", AgentURL: DefaultAgentURL + "/", Architectures: []string{"AMD64", "x86_64"},
	})
	if !maps.Equal(first, again) {
		t.Error("the files differ")
	}
}

func TestEveryAddressFollowsFromTheIP(t *testing.T) {
	addresses := regexp.MustCompile(`\d+\.\d+\.\d+\.\d+`)
	for name, content := range written(t, t.TempDir(), changed(func(f *Flags) { f.IP, f.DHCPRange = "10.1.2.3", "10.1.2.50,10.1.2.60" })) {
		for _, address := range addresses.FindAllString(content, -1) {
			if address != "10.1.2.3" && !strings.Contains("10.1.2.50 10.1.2.60", address) {
				t.Errorf("%s has %s", name, address)
			}
		}
	}
	files := written(t, t.TempDir(), Flags{IP: "2001:db8::2", AgentURL: "http://[2001:db8::9]", Architectures: []string{"arm64", "x86_64"}})
	for name, lines := range map[string][]string{
		"ironic.conf": {
			"host_ip = 2001:db8::2", "http_url = http://[2001:db8::2]:6180", "auth_strategy = http_basic", "deploy_logs_local_path = /var/lib/ironic-bootstrap/agent-logs\n",
			"deploy_kernel_by_arch = aarch64:https://[2001:db8::2]:443/images/ironic-python-agent_aarch64.kernel,x86_64:",
		},
		"units/ironic-bootstrap-cache.service": {"--listen [2001:db8::2]:80 --tls-listen [2001:db8::2]:443 ", " --agent-logs /var/lib/ironic-bootstrap/agent-logs\n"},
		"boot.ipxe":                            {"set agent-kernel http://[2001:db8::2]:80/images/ironic-python-agent_aarch64.kernel\n", "iseq ${buildarch} x86_64 && set agent-kernel http://[2001:db8::2]:80/images/ironic-python-agent_x86_64.kernel "},
		"prepare.sh":                           {"--arch aarch64", "--arch x86_64", "ln -sf ironic-python-agent_aarch64."},
	} {
		for _, line := range lines {
			if !strings.Contains(files[name], line) {
				t.Errorf("%s lacks %q", name, line)
			}
		}
	}
}

func TestOnlyBMCsAreSentToTheBMCAddress(t *testing.T) {
	var lines []string
	for name, content := range written(t, t.TempDir(), changed(func(f *Flags) { f.BMCIP = " 10.0.0.2" })) {
		for line := range strings.Lines(content) {
			if strings.Contains(line, "10.0.0.2") && name != InstallScript && name != settingsFile {
				lines = append(lines, line)
			}
		}
	}
	if slices.Sort(lines); len(lines) != 2 || !strings.HasSuffix(lines[0], " --ip 172.22.0.2 --ip 10.0.0.2\n") || lines[1] != "external_http_url = https://10.0.0.2:6183\n" {
		t.Errorf("it is in %q", lines)
	}
}

func TestEachServiceHasItsOwnUserAndOnlyIronicWritesTheDatabase(t *testing.T) {
	settings, err := withDHCP.Parse()
	must(t, err)
	files, users := written(t, t.TempDir(), withDHCP), map[string]bool{}
	for _, service := range settings.view(secrets{}).Services {
		unit := files[unitFile(service.Name)]
		if users[service.User] || len(service.User) > 31 || !strings.Contains(unit, "\nUser="+service.User+"\n") || !strings.Contains(unit, "\nProtectSystem=strict\n") {
			t.Errorf("%s is not confined:\n%s", service.Name, unit)
		}
		if users[service.User] = true; slices.Contains(strings.Fields(service.Writes), StateDir) != (service.Name == "ironic") {
			t.Errorf("%s writes %s", service.Name, service.Writes)
		}
	}
}

func TestSecretsArePrivateAndAgree(t *testing.T) {
	dir := t.TempDir()
	token := written(t, dir, withDHCP)[tokenFile]
	must(t, os.WriteFile(filepath.Join(dir, passwordFile), []byte("\ufeffa-password-of-my-own\r\n"), 0o600))
	files := written(t, dir, withDHCP)

	for name, content := range files {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if secret := strings.Contains(content, "a-password-of-my-own") || strings.Contains(content, strings.TrimSpace(token)) || strings.Contains(content, "PRIVATE KEY"); secret && info.Mode() != private {
			t.Errorf("%s has mode %s", name, info.Mode())
		}
		if strings.HasSuffix(name, ".sh") {
			if out, err := exec.CommandContext(t.Context(), "sh", "-n", filepath.Join(dir, name)).CombinedOutput(); err != nil {
				t.Errorf("%s: %s", name, out)
			}
		}
	}
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `. "$0"; echo "$IRONIC_HTTP_BASIC_PASSWORD $IRONIC_CACHE_TOKEN"`, filepath.Join(dir, EnvironmentFile)).Output()
	if err != nil || string(out) != "a-password-of-my-own "+token {
		t.Errorf("the environment file gives %q, %v", out, err)
	}
	must(t, bcrypt.CompareHashAndPassword([]byte(strings.TrimSpace(strings.TrimPrefix(files[htpasswdFile], username+":"))), []byte("a-password-of-my-own")))

	must(t, os.WriteFile(filepath.Join(dir, tokenFile), []byte("it's $(long enough), too"), 0o600))
	if _, err := initWith(t, dir, withDHCP, false); err == nil || !strings.Contains(err.Error(), tokenFile) {
		t.Errorf("a secret that needs quoting: %v", err)
	}
}

func TestAnEditIsNeverLost(t *testing.T) {
	dir, moved := t.TempDir(), changed(func(f *Flags) { f.IP, f.DHCPRange = "172.22.0.3", "" })
	written(t, dir, withDHCP)
	for _, name := range []string{"ironic.conf", "dnsmasq.conf", "ironic.conf.d/mine.conf"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
	}
	before := filesIn(t, dir)
	if !maps.Equal(written(t, dir, withDHCP), before) {
		t.Error("the same settings changed a file")
	}
	if _, err := initWith(t, dir, moved, false); err == nil || !strings.Contains(err.Error(), "dnsmasq.conf, ironic.conf.") || !maps.Equal(filesIn(t, dir), before) {
		t.Errorf("other settings should name both files, and write nothing: %v", err)
	}

	edited, err := initWith(t, dir, moved, true)
	must(t, err)
	after := filesIn(t, dir)
	if !slices.Equal(edited, []string{"dnsmasq.conf", "ironic.conf"}) || !strings.Contains(after["ironic.conf"], "172.22.0.3") ||
		after["ironic.conf.edited"]+after["dnsmasq.conf.edited"]+after["ironic.conf.d/mine.conf"] != "mineminemine" || after[passwordFile] != before[passwordFile] {
		t.Errorf("edited = %v, and the files are %v", edited, slices.Sorted(maps.Keys(after)))
	}
	for name, content := range after {
		if strings.Contains(name+content, "dnsmasq") && name != "dnsmasq.conf.edited" {
			t.Errorf("%s is left of DHCP", name)
		}
	}
}

// FuzzFlags checks that no accepted value adds a line or a quote to any file.
func FuzzFlags(f *testing.F) {
	f.Add(withDHCP.IP, withDHCP.Interface, withDHCP.DHCPRange, withDHCP.AgentURL)
	shape := func(t *testing.T, settings Settings) (marks []rune) {
		files, err := settings.render("/folder", secrets{})
		must(t, err)
		for _, file := range files {
			marks = append(marks, slices.DeleteFunc([]rune(string(file.content)), func(r rune) bool { return !strings.ContainsRune("\n\r '\"`$\\;&|#", r) })...)
		}
		return marks
	}
	f.Fuzz(func(t *testing.T, ip, name, leases, url string) {
		settings, err := Flags{IP: ip, Interface: name, DHCPRange: leases, AgentURL: url, Architectures: withDHCP.Architectures}.Parse()
		usual, _ := withDHCP.Parse()
		if err == nil && settings.HasDHCP() && !slices.Equal(shape(t, settings), shape(t, usual)) {
			t.Errorf("%+v changes the files' shape", settings)
		}
	})
}

func TestEnvironmentFileServesIronicsClientAndLeavesAKeystoneLoginAlone(t *testing.T) {
	dir := t.TempDir()
	password := written(t, dir, withDHCP)[passwordFile]
	must(t, os.WriteFile(filepath.Join(dir, "baremetal"), []byte("#!/bin/sh\necho \"$2|$OS_CLOUD$OS_PROJECT_NAME|$OS_AUTH_TYPE $OS_ENDPOINT $OS_USERNAME $OS_PASSWORD\"\n"), 0o700)) //nolint:gosec // It must be executable.
	shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", `. "$0"; baremetal node "two words"; echo "$OS_CLOUD $OS_PASSWORD"`, filepath.Join(dir, EnvironmentFile))
	shell.Env = []string{"PATH=" + dir + ":/usr/bin:/bin", "OS_PROJECT_NAME=p", "OS_CLOUD=other", "OS_PASSWORD=keystone"}
	if out, err := shell.CombinedOutput(); err != nil || string(out) != "two words||http_basic https://172.22.0.2:6385 terraform "+password+"other keystone\n" {
		t.Errorf("got %s, %v", out, err)
	}
}

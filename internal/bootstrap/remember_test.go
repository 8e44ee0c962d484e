package bootstrap

import (
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestFlagsThatAreLeftOutAreRemembered(t *testing.T) {
	mirrored := changed(func(f *Flags) { f.AgentURL, f.Architectures = "http://172.22.0.9/m", []string{"aarch64", "x86_64"} })
	plain := Flags{IP: "2001:db8::2", AgentURL: DefaultAgentURL, Architectures: []string{"x86_64"}}
	for _, flags := range []Flags{withDHCP, mirrored, plain} {
		for _, fromFiles := range []bool{false, true} {
			dir := t.TempDir()
			first := written(t, dir, flags)
			if fromFiles {
				must(t, os.Remove(filepath.Join(dir, settingsFile)))
			}
			again, err := Given{IP: &flags.IP}.Over(os.DirFS(dir))
			must(t, err)
			if again.String() != flags.String() || !maps.Equal(written(t, dir, again), first) {
				t.Errorf("%q came back as %q (from the files: %v)", flags, again, fromFiles)
			}
		}
	}
}

func TestAnEmptyFlagDropsWhatWasRemembered(t *testing.T) {
	dir := t.TempDir()
	written(t, dir, changed(func(f *Flags) { f.AgentURL, f.Architectures = "http://172.22.0.9/m", []string{"aarch64"} }))
	flags, err := Given{DHCPRange: new(string), AgentURL: new(string), Architectures: new([]string)}.Over(os.DirFS(dir))
	must(t, err)
	if _, left := written(t, dir, flags)[unitFile("dhcp")]; left {
		t.Error("the DHCP unit is left")
	}
	settings, err := SettingsOf(os.DirFS(dir))
	if got := settings.Flags().String(); err != nil || got != "--ip 172.22.0.2 --interface eth1 --arch x86_64" {
		t.Errorf("the folder remembers %q, %v", got, err)
	}
}

func TestSettingsThatCannotBeReadAreNotGuessed(t *testing.T) {
	dir := t.TempDir()
	written(t, dir, withDHCP)
	for _, content := range []string{"", `{"ip": 1}`, `{"ip": "172.22.0.2", "later": true}`} {
		must(t, os.WriteFile(filepath.Join(dir, settingsFile), []byte(content), 0o600))
		_, err := SettingsOf(os.DirFS(dir))
		refused(t, err, "settings.json is damaged")
	}
	must(t, os.Remove(filepath.Join(dir, settingsFile)))
	must(t, os.WriteFile(filepath.Join(dir, "dnsmasq.conf"), []byte("conf-dir=/etc/mine\n"), 0o600))
	_, err := SettingsOf(os.DirFS(dir))
	refused(t, err, "does not say with which range")
	_, err = Given{DHCPRange: &withDHCP.DHCPRange}.Over(os.DirFS(dir))
	must(t, err)
}

func refused(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want an error with %q", err, says)
	}
}

var rangesOnA24 = map[string]bool{"172.22.0.100,172.22.0.199": true, "172.22.0.100,172.22.1.9": false, "172.22.1.10,172.22.1.99": false}

func TestRangeOffTheSubnetIsRefused(t *testing.T) {
	other := &net.IPNet{IP: net.IPv4(172, 22, 1, 2), Mask: net.CIDRMask(24, 32)}
	own := &net.IPNet{IP: net.IPv4(172, 22, 0, 2), Mask: net.CIDRMask(24, 32)}
	for leases, fits := range rangesOnA24 {
		settings, err := changed(func(f *Flags) { f.DHCPRange = leases }).Parse()
		must(t, err)
		must(t, settings.CheckSubnet([]net.Addr{other}))
		if err := settings.CheckSubnet([]net.Addr{other, own}); fits {
			must(t, err)
		} else {
			refused(t, err, "not within 172.22.0.0/24")
		}
	}
}

func TestInstallScriptRefusesARangeOffTheSubnet(t *testing.T) {
	inNamespace := func(script string) ([]byte, error) {
		const network = "PATH=$PATH:/usr/sbin; ip address add 172.22.0.2/24 dev lo; ip address add 172.22.1.2/24 dev lo\n"
		return exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--net", "sh", "-euc", network+script).CombinedOutput()
	}
	if out, err := inNamespace(""); err != nil {
		t.Skipf("needs iproute2 and a network namespace: %v: %s", err, out)
	}
	for leases, fits := range rangesOnA24 {
		script := written(t, t.TempDir(), changed(func(f *Flags) { f.Interface, f.DHCPRange = "lo", leases }))[InstallScript]
		out, err := inNamespace(`fail() { echo "$*"; exit 1; }` + script[strings.Index(script, "\nip -oneline"):strings.Index(script, "\nsh prepare.sh")])
		if (err == nil) != fits || !fits && !strings.Contains(string(out), "not in the subnet of 172.22.0.2/24") {
			t.Errorf("%s: %v: %s", leases, err, out)
		}
	}
}

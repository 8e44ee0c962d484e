package bootstrap

import (
	"crypto/tls"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// issued returns a certificate from a new CA, as Init would have made it some time ago.
func issued(t *testing.T, flags Flags, age time.Duration) (c Certificate, authority string) {
	t.Helper()
	settings, err := flags.Parse()
	must(t, err)
	c, authority, err = settings.loadCertificate(os.DirFS(t.TempDir()), time.Now().Add(-age))
	must(t, err)
	return c, authority
}

func certificateOf(files map[string]string) Certificate {
	return Certificate{files[certificateFile], files[keyFile], files[CAFile]}
}

func TestInitRenewsTheCertificateAndKeepsTheCA(t *testing.T) {
	twoNetworks := changed(func(f *Flags) { f.BMCIP = "10.0.0.2" })
	for name, test := range map[string]struct {
		age     time.Duration
		flags   Flags
		renewed bool
	}{
		"young":            {certificateLifetime - renewBefore - day, withDHCP, false},
		"near its end":     {certificateLifetime - renewBefore + day, withDHCP, true},
		"ended":            {certificateLifetime + day, withDHCP, true},
		"with one more IP": {0, twoNetworks, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			old, authority := issued(t, withDHCP, test.age)
			must(t, os.Mkdir(filepath.Join(dir, "secrets"), 0o700))
			for name, content := range map[string]string{certificateFile: old.Chain, keyFile: old.Key, authorityFile: authority} {
				must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
			}
			got := certificateOf(written(t, dir, test.flags))
			if got.CA != old.CA || (got.Chain != old.Chain) != test.renewed {
				t.Errorf("the CA stayed: %t, and the certificate: %t", got.CA == old.CA, got.Chain == old.Chain)
			}
			settings, _ := test.flags.Parse()
			for _, clock := range []time.Time{time.Now().AddDate(-20, 0, 0), time.Now().Add(warnBefore)} {
				must(t, got.check(settings.addresses(), clock))
			}
		})
	}
}

func bring(t *testing.T, dir string, brought Certificate) error {
	t.Helper()
	settings, err := changed(func(f *Flags) { f.OwnCertificate = true }).Parse()
	must(t, err)
	settings.Brought = brought
	_, err = Init(dir, settings, nil, false)
	return err
}

func TestABadCertificateIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	good, _ := issued(t, withDHCP, 0)
	elsewhere, _ := issued(t, changed(func(f *Flags) { f.IP = "172.22.0.3" }), 0)
	ended, _ := issued(t, withDHCP, certificateLifetime+day)
	for says, brought := range map[string]Certificate{
		"does not cover 172.22.0.2":     elsewhere,
		"it ended on":                   ended,
		"the certificate's own key":     {good.Chain, elsewhere.Key, good.CA},
		"would refuse it":               {good.Chain, good.Key, elsewhere.CA},
		"--ca-cert must hold":           {good.Chain, good.Key, ""},
		"--tls-cert holds no PEM certi": {good.Key, good.Chain, good.CA},
	} {
		dir := filepath.Join(t.TempDir(), "new")
		refused(t, bring(t, dir, brought), says)
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s: the folder was made", says)
		}
	}
}

func TestYourOwnCertificateIsRememberedAndItsKeyStaysPrivate(t *testing.T) {
	dir := t.TempDir()
	ours := certificateOf(written(t, dir, withDHCP))
	own, authority := issued(t, withDHCP, 0)
	must(t, bring(t, dir, Certificate{strings.ReplaceAll(own.Key+own.Chain, "\n", "\r\n"), own.Key, "it's ours\n" + authority}))
	first := filesIn(t, dir)
	if certificateOf(first) != own || strings.Contains(first[EnvironmentFile], "PRIVATE") {
		t.Error("the folder does not have just the certificates")
	}
	flags, err := Given{}.Over(os.DirFS(dir))
	must(t, err)
	if again := written(t, dir, flags); again[CAFile] != own.CA || !maps.Equal(again, written(t, dir, flags)) {
		t.Error("a run with no flags replaced the certificate")
	}
	flags.BMCIP = "10.0.0.2"
	_, err = initWith(t, dir, flags, false)
	refused(t, err, "does not cover 10.0.0.2")
	if back := certificateOf(written(t, dir, withDHCP)); back.CA != ours.CA || back.check([]netip.Addr{netip.MustParseAddr(withDHCP.IP)}, time.Now()) != nil {
		t.Error("the folder's first CA did not come back")
	}
}

func TestEnvironmentFileAloneGivesAnotherMachineTheCA(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's $HOME")
	files := written(t, dir, withDHCP)
	trusted := func() string {
		shell := exec.CommandContext(t.Context(), "sh", "-euc", `. "$0"; printenv IRONIC_CACERT`, filepath.Join(dir, EnvironmentFile))
		shell.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
		out, err := shell.Output()
		must(t, err)
		return strings.TrimSuffix(string(out), "\n")
	}
	if got := trusted(); got != filepath.Join(dir, CAFile) {
		t.Errorf("beside its folder, it names %s", got)
	}
	must(t, os.Remove(filepath.Join(dir, CAFile)))
	if content, err := os.ReadFile(trusted()); err != nil || string(content) != files[CAFile] {
		t.Errorf("with no folder, it gives %q, %v", content, err)
	}
}

func TestCheckWarnsBeforeTheCertificateEnds(t *testing.T) {
	for left, want := range map[time.Duration]Verdict{warnBefore + day: Passed, warnBefore - day: Warning} {
		c, _ := issued(t, Flags{IP: "127.0.0.1", AgentURL: DefaultAgentURL, Architectures: withDHCP.Architectures}, certificateLifetime-left)
		pair, err := tls.X509KeyPair([]byte(c.Chain), []byte(c.Key))
		must(t, err)
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}}, log.New(io.Discard, "", 0)
		server.StartTLS()
		defer server.Close()
		client, err := web.NewClient(web.TLS{CACert: c.CA})
		must(t, err)
		host := bootimage.Host{Scheme: bootimage.HTTPS, IP: loopback, Port: int(netip.MustParseAddrPort(server.Listener.Addr().String()).Port())}
		if got := (Checker{Host: host, Web: client}).checkCertificate(t.Context()); len(got) != 1 || got[0].Verdict != want {
			t.Errorf("with %d days left: %+v", left/day, got)
		}
	}
}

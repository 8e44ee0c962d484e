package acceptance_test

import (
	"bufio"
	"crypto/tls"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// secureCache is "cache serve" as "bootstrap init" runs it: all of it over TLS, and its files on a plain port too.
type secureCache struct {
	dir, logs, caFile, port, plainPort string
	certificate                        testbed.Certificate
}

func startSecureCache(t *testing.T, dir string) secureCache {
	t.Helper()
	secrets := t.TempDir()
	c := secureCache{dir: dir, logs: t.TempDir(), caFile: filepath.Join(secrets, "ca.pem"), certificate: testbed.NewCertificate(t)}
	key := filepath.Join(secrets, "key.pem")
	must(t, errors.Join(os.WriteFile(c.caFile, []byte(c.certificate.CertPEM), 0o600), os.WriteFile(key, []byte(c.certificate.KeyPEM), 0o600)))
	addAgent(t, dir)
	serve := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), "cache", "serve", "--dir", dir, "--agent-logs", c.logs,
		"--listen", "127.0.0.1:0", "--tls-listen", "127.0.0.1:0", "--tls-cert", c.caFile, "--tls-key", key)
	serve.Env = []string{"IRONIC_CACHE_TOKEN=" + cacheServerToken}
	out, err := serve.StdoutPipe()
	must(t, err)
	must(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	lines := bufio.NewReader(out)
	for _, port := range []*string{&c.port, &c.plainPort} {
		line, err := lines.ReadString('\n')
		must(t, err)
		*port = strings.TrimSpace(line[strings.LastIndex(line, ":")+1:])
	}
	return c
}

func addAgent(t *testing.T, dir string) {
	t.Helper()
	must(t, errors.Join(os.MkdirAll(dir+"/images", 0o700),
		os.WriteFile(dir+bootimage.KernelPath, []byte("kernel"), 0o600), os.WriteFile(dir+bootimage.RamdiskPath, []byte("ramdisk"), 0o600)))
}

func (c secureCache) url() string { return "https://127.0.0.1:" + c.port }

// env is the cache's part of provider.env. A later entry wins over an earlier one.
func (c secureCache) env(more ...string) []string {
	return append([]string{"IRONIC_BOOTSTRAP_SCHEME=https", "IRONIC_CACERT=" + c.caFile, "IRONIC_CACHE_TOKEN=" + cacheServerToken}, more...)
}

func (c secureCache) ironic(t *testing.T) *testbed.Ironic {
	t.Helper()
	return testbed.NewBehind(t, testbed.Front{TLS: &tls.Config{Certificates: []tls.Certificate{c.certificate.Pair}, MinVersion: tls.VersionTLS12}})
}

func cacheAt(port string) string {
	return `bootstrap_provisioning_ip = "127.0.0.1"` + "\n  bootstrap_http_port = " + port
}

func TestCommandsTakeTheBootstrapHostsTLSFromTheEnvironment(t *testing.T) {
	t.Parallel()
	const node = "0b1e4c0e-0000-4000-8000-000000000001"
	cache := startSecureCache(t, t.TempDir())
	ironic := cache.ironic(t)
	must(t, collectLog(cache.logs, node, time.Now(), "the agent's words"))
	run := func(command string, env ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), testbed.ProviderBinary(t), strings.Fields(command)...)
		cmd.Dir, cmd.Env = t.TempDir(), append(cache.env("IRONIC_ENDPOINT="+ironic.URL), env...)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	check := "bootstrap check --ip 127.0.0.1 --url " + ironic.URL + " --http-port "
	for command, says := range map[string]string{
		"watch --once": "HOST",
		"logs " + node + " --cache-url " + cache.url(): "the agent's words",
		"cache list --dir .":                           "PATH",
		"cache prune --dir .":                          "nothing to remove",
		"cache fetch --dir . --kernel " + cache.url() + bootimage.KernelPath: sha256Of("kernel"),
		check + cache.port: "the cache accepts it",
	} {
		out, err := run(command)
		equal(t, command+" fails with:\n"+out, err, nil)
		mentions(t, out, says)
		omits(t, command, out, "IRONIC_CACERT")

		out, _ = run(command, "IRONIC_CACERT=")
		mentions(t, out, "unknown authority", "IRONIC_CACERT")
		for _, file := range []string{cache.caFile + ".missing", cache.dir + bootimage.KernelPath, cache.dir} {
			out, _ = run(command, "IRONIC_CACERT="+file)
			mentions(t, out, "IRONIC_CACERT", file)
		}
	}

	plainAPI := strings.Replace(ironic.URL, "https", "http", 1)
	for command, says := range map[string]string{
		"watch --once": "new provider.env",
		"logs " + node + " --cache-url http://127.0.0.1:" + cache.plainPort: "new provider.env",
		"logs " + node + " --cache-url http://127.0.0.1:" + cache.port:      "new provider.env",
		check + cache.plainPort:                "new provider.env",
		check + cache.port:                     "new provider.env",
		check + cache.port + " --scheme HTTPS": "the cache accepts it",
	} {
		out, _ := run(command, "IRONIC_BOOTSTRAP_SCHEME=", "IRONIC_ENDPOINT="+plainAPI)
		mentions(t, out, says)
	}
	out, _ := run(check+cache.port, "IRONIC_BOOTSTRAP_SCHEME=tls")
	mentions(t, out, "IRONIC_BOOTSTRAP_SCHEME", "http or https")
}

func TestProviderTakesTheBootstrapHostsTLSFromTheEnvironment(t *testing.T) {
	t.Parallel()
	cache := startSecureCache(t, t.TempDir())
	ironic := cache.ironic(t)
	name := ironic.Name("host")
	source, _ := release(emptyCache(t), "v1")
	w := workspace(t, providerBlock(ironic, cacheAt(cache.port))+cacheBlock("os", source, `cluster_provisioning_ip = "127.0.0.3"`)+
		availableNodeBlock(name)+deploymentBlock(fromCache)+block(`output "image"`, "value = ironic_image_cache.os", "sensitive = true"))
	w.Env = cache.env()
	apply(w)

	image := testbed.ParseObject(w.Run("output", "-json", "image"))
	holds(t, ironic.Node(name), fields{"driver_info.deploy_kernel": cache.url() + bootimage.KernelPath, "instance_info.image_source": image.Text("image_url")})
	mentions(t, image.Text("image_url"), cache.url()+"/images/")
	mentions(t, image.Text("cluster_image_url"), "http://127.0.0.3:6181/")
	plansNothing(t, w)
}

func TestProviderSaysWhatIsWrongWithTheBootstrapHostsTLS(t *testing.T) {
	t.Parallel()
	cache := startSecureCache(t, t.TempDir())
	secure, plain := cache.ironic(t), testbed.New(t)
	plainURL := strings.Replace(secure.URL, "https", "http", 1)
	node, filled, awaited := nodeBlock("never", fakeHardware), cacheBlock("os", sourceURL), cacheBlock("os", sourceURL, `fill = "external"`)
	t.Run("a mirror's ca_cert does not hide the variable", func(t *testing.T) {
		t.Parallel()
		w := workspace(t, providerBlock(secure, text("ca_cert", testbed.NewCertificate(t).CertPEM))+nodeBlock(secure.Name("beside-a-mirror"), fakeHardware))
		w.Env = cache.env()
		apply(w)
		plansNothing(t, w)
	})
	untrusting, old := []string{"IRONIC_CACERT="}, []string{"IRONIC_BOOTSTRAP_SCHEME=", "IRONIC_CACERT="}
	for situation, c := range map[string]struct {
		config string
		env    []string
		says   string
	}{
		"untrusted API":   {providerBlock(secure) + node, untrusting, "IRONIC_CACERT"},
		"untrusted fill":  {providerBlock(plain, cacheAt(cache.port)) + filled, untrusting, "IRONIC_CACERT"},
		"untrusted image": {providerBlock(plain, cacheAt(cache.port)) + awaited, untrusting, "IRONIC_CACERT"},
		"untrusted agent": {providerBlock(plain, cacheAt(cache.port)) + availableNodeBlock(plain.Name("host")), untrusting, "IRONIC_CACERT"},
		"no PEM":          {providerBlock(secure) + node, []string{"IRONIC_CACERT=main.tf"}, "IRONIC_CACERT: main.tf holds no PEM"},
		"bad scheme":      {providerBlock(secure) + node, []string{"IRONIC_BOOTSTRAP_SCHEME=tls"}, "Invalid IRONIC_BOOTSTRAP_SCHEME"},
		"old API":         {node, slices.Concat(old, []string{"IRONIC_ENDPOINT=" + plainURL}), "new provider.env"},
		"old fill":        {providerBlock(plain, cacheAt(cache.plainPort)) + filled, old, "new provider.env"},
		"old image":       {providerBlock(plain, cacheAt(cache.port)) + awaited, old, "new provider.env"},
		"argument wins":   {providerBlock(plain, cacheAt(cache.plainPort), `bootstrap_scheme = "http"`) + filled, nil, "wants https"},
		"plain url":       {block(`provider "ironic"`, text("url", plainURL)) + node, []string{"IRONIC_ENDPOINT=" + secure.URL}, "nothing was sent"},
		"plain endpoint":  {node, []string{"IRONIC_ENDPOINT=" + plain.URL}, "nothing was sent"},
		"plain port":      {providerBlock(plain, cacheAt(cache.plainPort)) + filled, nil, "speaks plain HTTP"},
	} {
		t.Run(situation, func(t *testing.T) {
			t.Parallel()
			w := workspace(t, c.config)
			w.Env = cache.env(c.env...)
			failure := applyFails(t, w)
			mentions(t, failure, c.says)
			omits(t, "the error", failure, timeoutReached, "That has lasted", "stopped waiting")
		})
	}
}

// movesNoHost applies a change of the bootstrap host's scheme from a saved plan, and returns the plan's warnings.
func movesNoHost(t *testing.T, w *testbed.Workspace) string {
	t.Helper()
	report := reportedApply(w, w.Read("main.tf"))
	omits(t, "the plan's warnings", report.warnings, "Host ")
	equal(t, "the kinds of change", slices.Compact(slices.Collect(maps.Values(report.actions))), []string{"update"})
	plansNothing(t, w)
	return report.warnings
}

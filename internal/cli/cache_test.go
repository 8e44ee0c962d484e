package cli_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/metalseed/terraform-provider-ironic/internal/cli"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

var cacheImage = testbed.Disk("os") + strings.Repeat("data", 1000)

func digestOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// startMirror serves cacheImage as /os-openstack.qcow2.gz, and the agent's files as /k and /r.gz.
func startMirror(t *testing.T) (url, packedImage string) {
	t.Helper()
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write([]byte(cacheImage)); errors.Join(err, packer.Close()) != nil {
		t.Fatal("cannot pack the image")
	}
	mirror := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"os-openstack.qcow2.gz": {Data: packed.Bytes()}, "k": {Data: []byte("a kernel")}, "r.gz": {Data: packed.Bytes()},
	}))
	t.Cleanup(mirror.Close)
	return mirror.URL, packed.String()
}

func TestCacheFetch(t *testing.T) {
	mirror, packed := startMirror(t)
	const (
		image      = "MIRROR/os-openstack.qcow2.gz?signature=hunter2"
		cached     = "/images/os-openstack.qcow2/cached-os-openstack.qcow2"
		compressed = "/images/os-openstack.qcow2/os-compressed.qcow2"
		kernel     = "/images/ironic-python-agent.kernel"
		ramdisk    = "/images/ironic-python-agent.initramfs"
	)
	wrong := digestOf("other")
	for _, tc := range []struct {
		args, stderr string
		files        map[string]string
	}{
		{image, "image: downloaded ", map[string]string{cached: cacheImage}},
		{
			image + " --layout Compressed --sha256 " + strings.ToUpper(digestOf(packed)) + " --uncompressed-sha256 " + digestOf(cacheImage),
			"image: downloaded ", map[string]string{compressed: cacheImage},
		},
		{"--kernel MIRROR/k --ramdisk MIRROR/r.gz", "ramdisk: downloaded ", map[string]string{kernel: "a kernel", ramdisk: packed}},
		{image + " --kernel MIRROR/k", "kernel: downloaded ", map[string]string{kernel: "a kernel", cached: cacheImage}},
		{image + " --sha256 " + wrong, digestOf(packed), nil},
		{image + " --uncompressed-sha256 " + wrong, digestOf(cacheImage), nil},
		{image + " --kernel MIRROR/k?sha256=" + wrong, digestOf("a kernel"), nil},
		{image + " --max-image-size 4k", "limit", nil},
		{"MIRROR/none.qcow2?signature=hunter2", "404", nil},
	} {
		t.Run(tc.args, func(t *testing.T) {
			dir := t.TempDir()
			var stdout, stderr strings.Builder
			args := append([]string{"cache", "fetch", "--dir", dir}, strings.Fields(strings.ReplaceAll(tc.args, "MIRROR", mirror))...)
			code := cli.Run(t.Context(), args, "dev", nil, &stdout, &stderr)
			if (code == 0) != (tc.files != nil) || strings.Count(stdout.String(), "\n") != len(tc.files) {
				t.Errorf("exit code %d, stdout %q", code, &stdout)
			}
			expectOutput(t, "stderr", stderr.String(), tc.stderr)
			if strings.Contains(stderr.String(), "hunter2") || strings.ContainsAny(stderr.String(), "\r\x1b") {
				t.Errorf("stderr holds a secret or a terminal's codes: %q", &stderr)
			}
			for name, want := range tc.files {
				name = filepath.Join(dir, name)
				expectOutput(t, "stdout", stdout.String(), digestOf(want)+"  "+name+"\n")
				if got, err := os.ReadFile(name); string(got) != want {
					t.Errorf("%s has the wrong content (%v)", name, err)
				}
			}
		})
	}
}

func TestCacheServe(t *testing.T) {
	mirror, _ := startMirror(t)
	request := imagecache.Request{SourceURL: mirror + "/os-openstack.qcow2.gz"}
	for _, tc := range []struct{ token, limit, failure string }{
		{"secret\n", "1MiB", ""},
		{"secret", "4KiB", "limit"},
		{"", "1MiB", "fill API is off"},
	} {
		t.Setenv("IRONIC_CACHE_TOKEN", tc.token)
		url := startServing(t, "image cache", "cache", "serve", "--dir", filepath.Join(t.TempDir(), "new"), "--max-image-size", tc.limit)
		expectOutput(t, "health", send(t, "GET", url+"/healthz", ""), "200 OK ok")
		entry, err := imagecache.Remote{URL: url, Token: "secret"}.Fill(t.Context(), request, nil)
		if err != nil {
			expectOutput(t, "the error", err.Error(), tc.failure)
		} else if tc.failure != "" || send(t, "GET", url+entry.Path, "") != "200 OK "+cacheImage {
			t.Errorf("%+v: got %+v", tc, entry)
		}
	}
}

func TestCacheServeWithTLS(t *testing.T) {
	certificate, secrets := testbed.NewCertificate(t), t.TempDir()
	cert, key := filepath.Join(secrets, "cert.pem"), filepath.Join(secrets, "key.pem")
	if err := errors.Join(os.WriteFile(cert, []byte(certificate.CertPEM), 0o600), os.WriteFile(key, []byte(certificate.KeyPEM), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("IRONIC_CACHE_TOKEN", "secret")
	url := startServing(t, "image cache", "cache", "serve", "--dir", t.TempDir(), "--tls-cert", cert, "--tls-key", key)
	mirror, _ := startMirror(t)
	request := imagecache.Request{SourceURL: mirror + "/os-openstack.qcow2.gz"}

	remote := imagecache.Remote{URL: url, Token: "secret"}
	_, err := remote.Fill(t.Context(), request, nil)
	expectOutput(t, "the error", fmt.Sprint(err), "failed to verify certificate")

	remote.HTTP = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: certificate.Pool}}}
	if entry, err := remote.Fill(t.Context(), request, nil); err != nil || entry.SHA256 != digestOf(cacheImage) {
		t.Errorf("got %+v, %v", entry, err)
	}
}

func TestCacheFetchTakesVendorsImages(t *testing.T) {
	mirror := httptest.NewTLSServer(http.FileServerFS(fstest.MapFS{
		"v1/os.qcow2": {Data: []byte(cacheImage)}, "v1/SHA256SUMS": {Data: []byte(digestOf(cacheImage) + " *os.qcow2\n")},
	}))
	defer mirror.Close()
	files := t.TempDir()
	ca, built := filepath.Join(files, "ca.pem"), filepath.Join(files, "built.qcow2")
	if err := errors.Join(os.WriteFile(built, []byte(cacheImage), 0o600),
		os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: mirror.Certificate().Raw}), 0o600)); err != nil {
		t.Fatal(err)
	}
	listed := "--layout versioned --source-checksum-url " + mirror.URL + "/v1/SHA256SUMS " + mirror.URL + "/v1/os.qcow2"
	for args, want := range map[string]string{
		listed:                         "with --ca-cert",
		listed + " --ca-cert " + built: "holds no PEM certificate",
		listed + " --ca-cert " + ca:    digestOf(cacheImage) + "  DIR/images/os.qcow2-",
		"--source-file " + built:       digestOf(cacheImage) + "  DIR/images/built.qcow2/cached-built.qcow2",
		"--source-file " + files:       "not a regular file",
		"--source-file " + built + " --sha512 " + strings.Repeat("0", 128): "SHA-512 digest",
	} {
		var output strings.Builder
		dir := t.TempDir()
		code := cli.Run(t.Context(), append([]string{"cache", "fetch", "--dir", dir}, strings.Fields(args)...), "dev", nil, &output, &output)
		if !strings.Contains(output.String(), strings.Replace(want, "DIR", dir, 1)) || (code == 0) != strings.Contains(want, "DIR") {
			t.Errorf("%s: exit %d, with %s", args, code, &output)
		}
	}
}

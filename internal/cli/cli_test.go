package cli_test

import (
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/cli"
)

func TestRun(t *testing.T) {
	for _, tc := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"", 0, "This binary is a Terraform plugin", ""},
		{"--help", 0, "fake-ironic", ""},
		{"version", 0, "terraform-provider-ironic version 1.2.3\n", ""},
		{"--version", 0, "terraform-provider-ironic version 1.2.3\n", ""},
		{"deploy", 1, "", `unknown command "deploy"`},
		{"bootstrap init --dir new", 1, "", "--ip is required"},
		{"bootstrap check --dir .", 1, "", `not a folder that "bootstrap init" wrote`},
		{"bootstrap backup b", 1, "", "--dir is required"},
		{"bootstrap backup b --dir .", 1, "", `not a folder that "bootstrap init" wrote`},
		{"bootstrap restore . --dir new --state-dir new", 1, "", "not a regular file"},
		{"bootstrap restore cli.go --dir new --state-dir new", 1, "", `not a file that "bootstrap backup" wrote`},
		{"cache", 0, "Serve the cache", ""},
		{"cache fecth", 1, "", `unknown command "fecth"`},
		{"cache fetch --help", 0, "(default 128 GiB)", ""},
		{"cache fetch http://127.0.0.1/os", 1, "", "--dir is required"},
		{"cache fetch --dir web", 1, "", "nothing to fetch"},
		{"cache fetch --dir web os.qcow2", 1, "", "must start with http"},
		{"cache fetch --dir web --layout flat http://127.0.0.1/os", 1, "", `unknown layout "flat"`},
		{"cache fetch --dir web --sha256 abc http://127.0.0.1/os", 1, "", "64 hex digits"},
		{"cache fetch --dir web --sha256 abc --kernel http://127.0.0.1/k", 1, "", "need an image's URL"},
		{"cache serve --dir web --max-image-size big", 1, "", "such as 500MiB"},
		{"cache serve --dir web", 1, "", "--listen is required"},
		{"cache serve --dir web --listen 127.0.0.1", 1, "", "missing port"},
		{"cache serve --dir cli.go --listen 127.0.0.1:0", 1, "", "not a directory"},
		{"cache serve --dir web --listen 127.0.0.1:0 --tls-key key", 1, "", "go together"},
		{"cache serve --dir web --listen 127.0.0.1:0 --tls-cert cli.go --tls-key cli.go", 1, "", "PEM"},
		{"cache serve --dir web --listen 127.0.0.1:0 --tls-listen 127.0.0.1:0", 1, "", "needs --tls-cert"},
		{"check-plan saved", 1, "", "terraform show -json saved |"},
		{"fake-ironic --help", 0, "127.0.0.1:6385", ""},
		{"fake-ironic --listen 127.0.0.1", 1, "", "missing port"},
		{"fake-ironic --max-version 2", 1, "", "not of the form 1.N"},
		{"fake-ironic --username admin", 1, "", "go together"},
		{"fake-ironic --step-time -1s", 1, "", "cannot be negative"},
		{"fake-ironic --fail-step boot", 1, "", `--fail-step boot: step "boot" is not one of`},
		{"fake-ironic --fail-request soon", 1, "", "not an HTTP status"},
		{"fake-ironic --fail-request 200", 1, "", "not between 400 and 599"},
		{"fake-ironic --lose-reply PUT:(", 1, "", "missing closing )"},
	} {
		t.Run(tc.args, func(t *testing.T) {
			var stdout, stderr strings.Builder
			if code := cli.Run(t.Context(), strings.Fields(tc.args), "1.2.3", nil, &stdout, &stderr); code != tc.code {
				t.Errorf("exit code %d, want %d", code, tc.code)
			}
			expectOutput(t, "stdout", stdout.String(), tc.stdout)
			expectOutput(t, "stderr", stderr.String(), tc.stderr)
		})
	}
}

func expectOutput(t *testing.T, stream, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s is %q, want %q", stream, got, want)
	}
}

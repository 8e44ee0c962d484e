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
			if code := cli.Run(t.Context(), strings.Fields(tc.args), "1.2.3", &stdout, &stderr); code != tc.code {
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

package ironic

import (
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWithoutSecretsDropsWholeValues(t *testing.T) {
	t.Parallel()
	want := Document{"image_source": "http://localhost/os.qcow2?sha256=abc", "root_device": map[string]any{"size": "4"}, "note": "me@example.com"}
	stored := Document{
		"redfish_password": "unmasked",
		"image_url":        Mask,
		"kernel":           "https://user:pass@localhost/kernel",
		"swift":            "https://localhost/os?temp_url_expires=1&temp_url_sig=abc",
		"s3":               "https://localhost/os?X-Amz-Signature=abc",
		"nested":           []any{map[string]any{"token": "abc", "user": "admin"}},
	}
	maps.Copy(stored, want)
	if diff := cmp.Diff(want, stored.WithoutSecrets()); diff != "" {
		t.Error(diff)
	}
}

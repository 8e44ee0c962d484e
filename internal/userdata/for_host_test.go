package userdata

import (
	"strings"
	"testing"
)

func TestOnlyWhatCloudInitWouldGarbleIsRewritten(t *testing.T) {
	plain := archive("text/cloud-config", "a: b")
	for _, text := range []string{plain, cloud + "a: ü", ignition, "MIME-Version: ü", strings.TrimSuffix(archive("text/plain", "ü"), "--MIMEBOUNDARY--\r\n")} {
		if got := ForHost(base64gzip(text)); got != text {
			t.Errorf("%q is sent as %q", text, got)
		}
	}
	got := ForHost(archive("text/cloud-config", "hostname: ü", "text/x-shellscript", "#!/bin/sh"))
	want := strings.Replace(archive("text/cloud-config", inBase64("hostname: ü")+"\n", "text/x-shellscript", "#!/bin/sh"), "7bit", "base64", 1)
	if got != want || ForHost(got) != got || !Read(got).NamesHost {
		t.Errorf("got %q, want %q", got, want)
	}
}

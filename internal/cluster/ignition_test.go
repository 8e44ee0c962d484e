package cluster

import (
	"strings"
	"testing"
)

func pointer(vip, role, ca string) (string, error) {
	return PointerIgnition(Text{"vip", vip}, Text{"role", role}, Text{"ca", ca})
}

func TestPointerIgnition(t *testing.T) {
	for vip, source := range map[string]string{
		"192.0.2.5":     "https://192.0.2.5:22623/config/master",
		"[2001:DB8::5]": "https://[2001:db8::5]:22623/config/master",
	} {
		config, err := pointer(vip, " Master", rootCA+rootCA)
		if err != nil {
			t.Fatal(err)
		}
		parsed := validIgnition(t, config).Ignition
		equal(t, "source", *parsed.Config.Merge[0].Source, source)
		equal(t, "CA", inlined(t, parsed.Security.TLS.CertificateAuthorities[0]), rootCA+rootCA)
	}
}

func TestHowTheCAWasSavedPlansNoReimage(t *testing.T) {
	want, _ := pointer("192.0.2.5", "master", rootCA)
	for _, lineEnd := range []string{"\r\n  ", "\r", "\n\n"} {
		got, _ := pointer("192.0.2.5", "master", "\uFEFFsubject=root-ca"+strings.ReplaceAll("\n"+rootCA, "\n", lineEnd))
		equal(t, "pointer", got, want)
	}
}

func TestPointerIgnitionRefuses(t *testing.T) {
	for _, row := range []struct{ vip, role, ca, path, fragment string }{
		{"api.example.com", "master", rootCA, "vip", "host name"},
		{"192.0.2.5", "../master", rootCA, "role", "not a DNS name"},
		{"192.0.2.5", "master", "", "ca", "required"},
		{"192.0.2.5", "master", "root-ca.crt", "ca", "PEM"},
		{"192.0.2.5", "master", rootCA + rootCA[:200], "ca", "whole certificates"},
		{"192.0.2.5", "master", rootCA + strings.ReplaceAll(rootCA, "CERTIFICATE", "PRIVATE KEY"), "ca", `"PRIVATE KEY" block`},
		{"192.0.2.5", "master", strings.Replace(rootCA, "MII", "AII", 1), "ca", "damaged"},
	} {
		_, err := pointer(row.vip, row.role, row.ca)
		blames(t, err, row.path, row.fragment)
	}
}

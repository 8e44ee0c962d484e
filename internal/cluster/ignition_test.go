package cluster

import (
	"strings"
	"testing"
)

func pointer(vip, role, ca string) (string, error) {
	return PointerIgnition(Text{"vip", vip}, Text{"role", role}, Text{"ca", ca}, nil)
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

func TestAHostsPointerHasItsNameAndNetwork(t *testing.T) {
	pointerOf := func(name, nmstate string) (string, error) {
		return PointerIgnition(Text{"vip", "192.0.2.5"}, Text{"role", "master"}, Text{"ca", rootCA}, &PointerHost{Text{"name", name}, Text{"nmstate", nmstate}})
	}
	nmstate := mustParse(t, sample).Masters[0].NetworkConfig
	config, _ := pointerOf("Master-B", nmstate)
	parsed, written := validIgnition(t, config), map[string]string{}
	for _, file := range parsed.Storage.Files {
		written[file.Path] = inlined(t, file.Contents)
	}
	equal(t, "files", written, map[string]string{"/etc/hostname": "master-b\n", "/etc/nmstate/50-network-config.yml": nmstate})
	equal(t, "unit", parsed.Systemd.Units[0].Name, "nmstate.service")

	resaved, _ := pointerOf("master-b", "\uFEFF# Why.\r\n"+strings.ReplaceAll(nmstate, "\n", "\r\n"))
	equal(t, "the config from a file saved on Windows", resaved, config)
	plain, _ := pointerOf("master-b", "")
	equal(t, "units without nmstate", len(validIgnition(t, plain).Systemd.Units), 0)
	_, err := pointerOf("master-b", "network.yaml")
	blames(t, err, "nmstate", "mapping")
}

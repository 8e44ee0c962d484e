package cluster

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// What this file writes becomes a deployment's user data, where a changed byte plans a reimage.

const (
	// ignitionVersion is the oldest that every OpenShift from 4.7 on reads.
	ignitionVersion = "3.2.0"
	maxCABytes      = 1 << 20
	fileMode        = 0o644
)

type ignitionConfig struct {
	Ignition struct {
		Config struct {
			Merge []ignitionResource `json:"merge"`
		} `json:"config,omitzero"`
		Security struct {
			TLS struct {
				CertificateAuthorities []ignitionResource `json:"certificateAuthorities"`
			} `json:"tls"`
		} `json:"security,omitzero"`
		Version string `json:"version"`
	} `json:"ignition"`
	Storage struct {
		Files []ignitionFile `json:"files"`
	} `json:"storage,omitzero"`
	Systemd struct {
		Units []ignitionUnit `json:"units"`
	} `json:"systemd,omitzero"`
}

type ignitionUnit struct {
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"`
}

type ignitionResource struct {
	Source string `json:"source"`
}

type ignitionFile struct {
	Path      string           `json:"path"`
	Mode      int              `json:"mode"`
	Overwrite bool             `json:"overwrite"`
	Contents  ignitionResource `json:"contents"`
}

// PointerHost is what one host adds to its role's pointer.
type PointerHost struct{ Name, NetworkConfig Text }

// PointerIgnition returns the config that fetches a role's real one from the cluster. The host may be nil.
func PointerIgnition(apiVIP, role, caPEM Text, host *PointerHost) (string, error) {
	var p Problems
	pointer := pointerTo(required(&p, apiVIP, bootimage.ParseIP), required(&p, role, parseName), required(&p, caPEM, parseCA))
	if host != nil {
		// The Node takes this name, which must be the one in its BareMetalHost.
		own := files{"/etc/hostname": required(&p, host.Name, parseHostName) + "\n"}
		if nmstate := optional(&p, host.NetworkConfig, parseNMState); nmstate != "" {
			own["/etc/nmstate/50-network-config.yml"] = nmstate
			pointer.Systemd.Units = []ignitionUnit{{Name: "nmstate.service", Enabled: true}}
		}
		pointer = pointer.withFiles(own)
	}
	if err := p.err(); err != nil {
		return "", err
	}
	return pointer.String(), nil
}

// parseNMState writes the document out afresh, so that how it was saved changes nothing.
func parseNMState(text string) (string, error) {
	document, err := readYAML(text)
	if err != nil {
		return "", err
	}
	var p Problems
	if nmstate := (yamlField{node: document, problems: &p}).document(); len(p) == 0 {
		return nmstate, nil
	}
	return "", p[0].Err
}

func pointerTo(apiVIP netip.Addr, role, caPEM string) ignitionConfig {
	var config ignitionConfig
	// Cluster DNS is not up yet, so the URL has the address.
	config.Ignition.Config.Merge = []ignitionResource{{fmt.Sprintf("https://%s/config/%s", netip.AddrPortFrom(apiVIP, configServerPort), role)}}
	config.Ignition.Security.TLS.CertificateAuthorities = []ignitionResource{inline(caPEM)}
	return config
}

func (c ignitionConfig) withFiles(sets ...map[string]string) ignitionConfig {
	for _, files := range sets {
		for _, path := range slices.Sorted(maps.Keys(files)) {
			c.Storage.Files = append(c.Storage.Files, ignitionFile{Path: path, Mode: fileMode, Overwrite: true, Contents: inline(files[path])})
		}
	}
	return c
}

func (c ignitionConfig) String() string {
	c.Ignition.Version = ignitionVersion
	encoded, _ := json.Marshal(c) // It holds only text, numbers and flags.
	return string(encoded)
}

func inline(content string) ignitionResource {
	return ignitionResource{"data:text/plain;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(content))}
}

// parseCA writes certificates out afresh, so that how their file was saved changes nothing.
func parseCA(text string) (string, error) {
	if len(text) > maxCABytes {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", maxCABytes>>20)
	}
	var certificates strings.Builder
	found := 0
	for block, rest := pem.Decode([]byte(strings.Join(usertext.Lines(text), "\n"))); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			return "", fmt.Errorf("it holds a %.40q block: give certificates alone, as every host can read them", block.Type)
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return "", fmt.Errorf("certificate %d is damaged: %w", found+1, err)
		}
		certificates.Write(pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes}))
		found++
	}
	if found == 0 || found != strings.Count(text, "-----BEGIN") {
		return "", errors.New("it must be whole certificates in PEM form, each from -----BEGIN CERTIFICATE----- to its end line")
	}
	return certificates.String(), nil
}

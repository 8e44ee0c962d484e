package kubelab_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

var caKeys = []string{"ca.key", "etcd/ca.key", "front-proxy-ca.key", "sa.key"}

// secrets searches all that Terraform has stored or printed in the stages so far.
func (s *site) secrets() {
	planted := s.planted()
	for _, pattern := range []string{"terraform.tfstate", "records/*.plan", "records/*.trace", "records/*.out", "records/*.state", ".terraform/ironic/*"} {
		files, err := filepath.Glob(s.path(pattern))
		s.must(err)
		size := 0
		for _, file := range files {
			content := s.read(file)
			size += len(content)
			if found := findSecrets([]byte(content), planted); len(found) > 0 {
				s.t.Errorf("%s has %v", file, found)
			}
		}
		s.t.Logf("%s: %d files, %d bytes", pattern, len(files), size)
		// The plan's record exists only for some plans, and a backup only if there was a state before.
		if size == 0 && !strings.HasSuffix(pattern, "*") && !strings.HasSuffix(pattern, ".state") {
			s.t.Errorf("there is no %s to search", pattern)
		}
	}
}

// checkConfigDrives shows that the search finds secrets where they belong, and that each host has no others.
func (s *site) checkConfigDrives() {
	for _, h := range s.Hosts {
		want := []string{"token of " + h.Name}
		if h.Role == "master" {
			want = slices.Concat(caKeys, want)
		}
		s.must(differs("secrets in the user data of "+h.Name, findSecrets([]byte(s.read(h.Server.configDrive("user_data"))), s.planted()), want))
	}
}

// planted returns a telling part of each secret, by name.
func (s *site) planted() map[string]string {
	// The first lines of a key are its public part.
	privateLine := func(pem string) string { return strings.Split(pem, "\n")[10] }
	joinKey := strings.TrimSpace(s.w.Read("secrets/join.key"))
	planted := map[string]string{"BMC password": bmcPassword, "join.key": joinKey, "admin's key": privateLine(string(s.adminData("client-key-data")))}
	for _, name := range caKeys {
		planted[name] = privateLine(s.w.Read("secrets/" + name))
	}
	for _, h := range firstHosts() {
		planted["token of "+h.Name] = fmt.Sprintf("%x", sha256.Sum256([]byte(h.Name+" "+joinKey)))[:16]
	}
	return planted
}

// findSecrets looks through any nesting of zip, gzip and base64, and returns the names of what it finds.
func findSecrets(content []byte, planted map[string]string) []string {
	found := map[string]bool{}
	for queue := [][]byte{content}; len(queue) > 0; queue = append(queue[1:], unpack(queue[0])...) {
		for name, secret := range planted {
			if bytes.Contains(queue[0], []byte(secret)) {
				found[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// unpack keeps what it could read of something that only looks packed.
func unpack(content []byte) (parts [][]byte) {
	keep := func(reader io.Reader, err error) {
		if err == nil {
			part, _ := io.ReadAll(reader)
			parts = append(parts, part)
		}
	}
	if archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
		for _, file := range archive.File {
			keep(file.Open())
		}
	}
	keep(gzip.NewReader(bytes.NewReader(content)))
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for word := range bytes.FieldsFuncSeq(content, func(r rune) bool { return !strings.ContainsRune(alphabet, r) }) {
		if len(word) >= 20 {
			keep(base64.NewDecoder(base64.RawStdEncoding, bytes.NewReader(word)), nil)
		}
	}
	return parts
}

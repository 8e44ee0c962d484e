package bootimage

import (
	"fmt"
	"strings"
)

// Algorithm is the hash in a checksum file.
type Algorithm string

// The algorithms that a cache serves.
const (
	MD5    Algorithm = "md5"
	SHA256 Algorithm = "sha256"
)

var digestLengths = map[Algorithm]int{MD5: 32, SHA256: 64}

// ParseAlgorithm reads an algorithm's name, in any letter case and with or without a dash.
func ParseAlgorithm(text string) (Algorithm, error) {
	algorithm := Algorithm(strings.ReplaceAll(strings.ToLower(trim(text)), "-", ""))
	if _, known := digestLengths[algorithm]; !known {
		return "", fmt.Errorf("unknown checksum algorithm %q: use %s or %s", text, MD5, SHA256)
	}
	return algorithm, nil
}

// Suffix is what the name of a checksum file adds to the name of its image.
func (a Algorithm) Suffix() string { return "." + string(a) + "sum" }

// ParseSHA256 returns a SHA-256 digest in lower-case hex, without any sha256: prefix.
func ParseSHA256(text string) (string, error) {
	return SHA256.parseDigest(strings.TrimPrefix(strings.ToLower(trim(text)), "sha256:"))
}

func (a Algorithm) parseDigest(text string) (string, error) {
	digest := strings.ToLower(text)
	if strings.Trim(digest, "0123456789abcdef") != "" {
		return "", fmt.Errorf("the %s digest must hold hex digits only", a)
	}
	if len(digest) != digestLengths[a] {
		return "", fmt.Errorf("the %s digest must have %d hex digits, not %d", a, digestLengths[a], len(digest))
	}
	return digest, nil
}

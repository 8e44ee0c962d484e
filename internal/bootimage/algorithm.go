package bootimage

import (
	"fmt"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Algorithm is the hash in a checksum file.
type Algorithm string

// A cache serves MD5 and SHA256. Vendors also publish the others.
const (
	MD5    Algorithm = "md5"
	SHA1   Algorithm = "sha1"
	SHA256 Algorithm = "sha256"
	SHA512 Algorithm = "sha512"
)

var digestLengths = map[Algorithm]int{MD5: 32, SHA1: 40, SHA256: 64, SHA512: 128}

// ParseAlgorithm reads the name of an algorithm that a cache serves, in any letter case and with or without a dash.
func ParseAlgorithm(text string) (Algorithm, error) {
	algorithm := Algorithm(strings.ReplaceAll(strings.ToLower(usertext.Trim(text)), "-", ""))
	if algorithm != MD5 && algorithm != SHA256 {
		return "", fmt.Errorf("unknown checksum algorithm %q: use %s or %s", text, MD5, SHA256)
	}
	return algorithm, nil
}

// Suffix is what the name of a checksum file adds to the name of its image.
func (a Algorithm) Suffix() string { return "." + string(a) + "sum" }

// Title names the algorithm for people.
func (a Algorithm) Title() string {
	return strings.Replace(strings.ToUpper(string(a)), "SHA", "SHA-", 1)
}

// Digest is a hash of a file, in lower-case hex.
type Digest struct {
	Algorithm Algorithm `json:"algorithm"`
	Hex       string    `json:"hex"`
}

// DigestOf tells a digest's algorithm from its length, as Ironic's agent does. It returns no digest for other text.
func DigestOf(text string) Digest {
	for algorithm := range digestLengths {
		if hex, err := algorithm.parseDigest(text); err == nil {
			return Digest{algorithm, hex}
		}
	}
	return Digest{}
}

// ParseSHA256 returns a SHA-256 digest in lower-case hex, without any sha256: prefix.
func ParseSHA256(text string) (string, error) { return SHA256.parsePrefixed(text) }

// ParseSHA512 is ParseSHA256 for SHA-512.
func ParseSHA512(text string) (string, error) { return SHA512.parsePrefixed(text) }

func (a Algorithm) parsePrefixed(text string) (string, error) {
	return a.parseDigest(strings.TrimPrefix(strings.ToLower(usertext.Trim(text)), string(a)+":"))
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

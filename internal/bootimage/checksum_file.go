package bootimage

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// MaxChecksumFileBytes limits a checksum file.
const MaxChecksumFileBytes = 1 << 20

var (
	gnuChecksumLine = regexp.MustCompile(`^(\S+)\s+[*?]?(.+)$`) // sha256sum marks a binary file with *, and shasum a portable one with ?.
	bsdChecksumLine = regexp.MustCompile(`^(\w+) \((.+)\) = (\S+)$`)
)

// ParseChecksumFile returns the lower-case digest of the file called name. As
// Ironic's agent does, it takes a lone digest, or else the first line of the
// form "DIGEST  name", "DIGEST *name" or "SHA256 (name) = DIGEST".
func ParseChecksumFile(content, name string, algorithm Algorithm) (string, error) {
	lines, err := checksumLines(content)
	if err != nil {
		return "", err
	}
	if len(lines) == 1 && len(strings.Fields(lines[0])) == 1 {
		return algorithm.parseDigest(lines[0])
	}
	for _, line := range lines {
		if bsd := bsdChecksumLine.FindStringSubmatch(line); bsd != nil {
			if bsd[2] == name && strings.EqualFold(bsd[1], string(algorithm)) {
				return algorithm.parseDigest(bsd[3])
			}
		} else if gnu := gnuChecksumLine.FindStringSubmatch(line); gnu != nil && gnu[2] == name {
			return algorithm.parseDigest(gnu[1])
		}
	}
	return "", fmt.Errorf("the checksum file has no %s digest for %q, named with no directory", algorithm, name)
}

// Some lists, such as Gentoo's, have a section for each algorithm. Only its heading tells BLAKE2B from SHA-512, which is as long.
var (
	sectionHeading = regexp.MustCompile(`(?i)^#+\s*([\w-]+) +(HASH|HASHES|CHECKSUMS?)\W*$`)
	otherAlgorithm = regexp.MustCompile(`(?i)^(BLAKE|B2|SHA3-|SHA3_|WHIRLPOOL|RMD|RIPEMD|STREEBOG|SM3)`)
)

// checksumLines leaves out comments, empty lines, and the sections of algorithms that we do not compute.
func checksumLines(content string) (lines []string, err error) {
	if len(content) > MaxChecksumFileBytes {
		return nil, fmt.Errorf("the checksum file is over the limit of %d bytes", MaxChecksumFileBytes)
	}
	inOtherSection := false
	for _, line := range usertext.Lines(content) {
		if heading := sectionHeading.FindStringSubmatch(line); heading != nil {
			inOtherSection = otherAlgorithm.MatchString(heading[1])
		}
		if !strings.HasPrefix(line, "#") && !inOtherSection {
			lines = append(lines, line)
		}
	}
	switch {
	case len(lines) == 0:
		return nil, errors.New("the checksum file is empty, or has no SHA-256, SHA-512, SHA-1 or MD5 digest")
	case strings.HasPrefix(lines[0], "<"):
		return nil, errors.New("the checksum file is a web page")
	}
	return lines, nil
}

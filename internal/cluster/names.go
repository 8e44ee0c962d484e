package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These parsers are what keeps names from breaking out of the config files, which have no quoting.

const (
	// maxNameLength leaves room for our prefixes and suffixes within DNS's 253 and a file name's 255.
	maxNameLength = 200
	maxLineBytes  = 4096
	dnsLabel      = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`
)

var (
	dnsName       = regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)*$`)
	interfaceName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.]{0,14}$`)
	pullSpec      = regexp.MustCompile(`^[A-Za-z0-9\[][-A-Za-z0-9_.:/@\]]{0,999}$`)
)

// parseName reads a DNS name, which is also the form of a Kubernetes object's name.
func parseName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSuffix(text, "."))
	if len(name) > maxNameLength {
		return "", fmt.Errorf("it is longer than the limit of %d characters", maxNameLength)
	}
	if !dnsName.MatchString(name) {
		return "", fmt.Errorf("%q is not a DNS name: use letters, digits and inner hyphens, at most 63 between dots", text)
	}
	return name, nil
}

func parseInterface(text string) (string, error) {
	if !interfaceName.MatchString(text) {
		return "", fmt.Errorf("%.80q is not an interface name: use at most 15 letters, digits, hyphens, underscores and dots", text)
	}
	return text, nil
}

func parsePullSpec(text string) (string, error) {
	if !pullSpec.MatchString(text) {
		return "", fmt.Errorf("%.80q is not a pull spec, such as registry.example.com/release@sha256:…", text)
	}
	return text, nil
}

// parseLine reads free text. Its errors do not repeat the text.
func parseLine(text string) (string, error) {
	switch {
	case len(text) > maxLineBytes:
		return "", fmt.Errorf("it is longer than the limit of %d bytes", maxLineBytes)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", errors.New("it must be one line of text")
	}
	return text, nil
}

package bootimage

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// taggedListLine is the form of BSD's tools and of OpenSSL.
var taggedListLine = regexp.MustCompile(`^([\w-]+) ?\((.+)\) ?= ?(\S+)$`)

// listPreference orders the algorithms for a list that has several. SHA-256 is first because the cache may compute
// that digest anyway.
var listPreference = []Algorithm{SHA256, SHA512, SHA1, MD5}

type listEntry struct {
	Digest
	// name is empty if the line holds only a digest.
	name string
}

// ParseListURL checks the URL of a vendor's checksum list. Errors never repeat it.
func ParseListURL(text string) (string, error) {
	location, err := parseWebURL(usertext.Trim(text), "checksum list's")
	if err != nil {
		return "", err
	}
	return location.String(), nil
}

// FindInList returns the digest that a vendor's checksum list gives for a source's download.
// Other lines, such as those of a PGP signature, are passed over.
func FindInList(content string, source Source) (Digest, error) {
	lines, err := checksumLines(content)
	if err != nil {
		return Digest{}, err
	}
	var names []string
	var sameName, samePath []Digest
	for _, line := range lines {
		entry, isEntry := parseListLine(line)
		if !isEntry || (entry.name == "" && len(lines) > 1) {
			continue
		}
		name := path.Clean("/" + entry.name)
		names = append(names, path.Base(name))
		if entry.name == "" || path.Base(name) == source.FileName() {
			sameName = append(sameName, entry.Digest)
		}
		if strings.HasSuffix(source.location.Path, name) {
			samePath = append(samePath, entry.Digest)
		}
	}
	// A list may cover several folders, or name the folder in which the vendor built the file.
	switch {
	case len(samePath) > 0:
		return onlyDigest(samePath)
	case len(sameName) > 0:
		return onlyDigest(sameName)
	case len(names) == 0:
		return Digest{}, fmt.Errorf("it has no line of the form %q or %q", "DIGEST  name", "SHA256 (name) = DIGEST")
	default:
		return Digest{}, fmt.Errorf("it has no digest for that file; the nearest name that it has is %.200q", nearestName(names, source.FileName()))
	}
}

func parseListLine(line string) (entry listEntry, isEntry bool) {
	var tag, digest string
	if tagged := taggedListLine.FindStringSubmatch(line); tagged != nil {
		tag, entry.name, digest = strings.NewReplacer("sha2-", "sha", "-", "").Replace(strings.ToLower(tagged[1])), tagged[2], tagged[3]
	} else if plain := gnuChecksumLine.FindStringSubmatch(line); plain != nil {
		digest, entry.name = plain[1], plain[2]
	} else {
		digest = line
	}
	if entry.name == "-" {
		entry.name = "" // The tool read its standard input.
	}
	for _, algorithm := range listPreference {
		if hex, err := algorithm.parseDigest(digest); err == nil && (tag == "" || tag == string(algorithm)) {
			entry.Digest = Digest{algorithm, hex}
			return entry, true
		}
	}
	return entry, false
}

func onlyDigest(digests []Digest) (Digest, error) {
	first := map[Algorithm]string{}
	for _, digest := range digests {
		if hex, seen := first[digest.Algorithm]; seen && hex != digest.Hex {
			return Digest{}, fmt.Errorf("it has two %s digests for that file: %s and %s", digest.Algorithm.Title(), hex, digest.Hex)
		}
		first[digest.Algorithm] = digest.Hex
	}
	return slices.MinFunc(digests, func(a, b Digest) int {
		return slices.Index(listPreference, a.Algorithm) - slices.Index(listPreference, b.Algorithm)
	}), nil
}

// nearestName returns the name that shares the longest beginning with wanted.
func nearestName(names []string, wanted string) string {
	shared := func(name string) (count int) {
		for count < min(len(name), len(wanted)) && name[count] == wanted[count] {
			count++
		}
		return count
	}
	return slices.MaxFunc(names, func(a, b string) int { return shared(a) - shared(b) })
}

package userdata

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Meaning returns a text that two versions of user data share only if a host
// would do the same with both. It is for comparing, and is never sent to a host.
//
// Packed data counts by what it unpacks to. JSON, cloud-config and Talos's YAML count by what
// they parse to. Any other format, and a file that does not parse, counts by its Identity.
// Markers in Ironic hold a digest of the result, so it must stay the same in every release.
func Meaning(data string) string {
	if IsPacked(data) {
		data, _ = Unpack(data)
	}
	text := Identity(data)
	// The NUL keeps these results apart from the text of a file in another format.
	if sum, ok := jsonMeaning(text); ok {
		return "\x00json " + sum
	}
	if sum, ok := yamlMeaning(text); ok {
		return "\x00yaml " + sum
	}
	return text
}

// Spellings lists the texts that a stored digest of this data may have been made
// from. Earlier releases used the Identity, and an editor may have added or
// removed a final newline since.
func Spellings(data string) []string {
	text, meaning := Identity(data), Meaning(data)
	if meaning == text {
		return []string{text}
	}
	spellings := []string{meaning, text}
	bare := strings.TrimRight(text, "\n")
	for _, other := range []string{bare, bare + "\n"} {
		if other != text && Meaning(other) == meaning {
			spellings = append(spellings, other)
		}
	}
	return spellings
}

// member is one entry of a JSON object or a YAML mapping.
type member struct{ sortKey, sum string }

// sumsInKeyOrder keeps the order of members whose keys differ only in letter case
// or not at all, because a parser lets the last of those win.
func sumsInKeyOrder(members []member) []string {
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.sortKey, b.sortKey) })
	sums := make([]string, len(members))
	for i, member := range members {
		sums[i] = member.sum
	}
	return sums
}

func foldCase(key string) string { return strings.ToLower(strings.ToUpper(key)) }

// sumOf is the digest of one value of a document, made from its kind and its parts.
func sumOf(kind string, parts ...string) string {
	hash := sha256.New()
	for _, part := range append([]string{kind}, parts...) {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

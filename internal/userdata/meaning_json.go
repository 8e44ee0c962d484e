package userdata

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

// jsonMeaning returns a digest of a JSON object, such as an Ignition config, that
// leaves out white space, the order of keys and the way that characters are escaped.
func jsonMeaning(text string) (sum string, ok bool) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || !json.Valid([]byte(text)) {
		return "", false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // Ignition takes 420 for a file's mode, and refuses 420.0.
	return nextJSONSum(decoder)
}

// nextJSONSum reads tokens, because decoding into a map would hide a key that occurs twice.
func nextJSONSum(decoder *json.Decoder) (sum string, ok bool) {
	token, ok := nextJSONToken(decoder)
	opening, nests := token.(json.Delim)
	if !nests {
		_, isString := token.(string)
		return sumOf(fmt.Sprint("is a string: ", isString), fmt.Sprint(token)), ok
	}
	var members []member
	for decoder.More() {
		var key string // A list's items all have the empty key, so they keep their order.
		if opening == '{' {
			if token, ok = nextJSONToken(decoder); !ok {
				return "", false
			}
			key = fmt.Sprint(token)
		}
		if sum, ok = nextJSONSum(decoder); !ok {
			return "", false
		}
		members = append(members, member{sortKey: foldCase(key), sum: sumOf("member", key, sum)})
	}
	_, ok = nextJSONToken(decoder) // This is the closing bracket.
	return sumOf(opening.String(), sumsInKeyOrder(members)...), ok
}

// nextJSONToken gives up on a string with the replacement character, which the
// decoder puts in place of any broken escape, so that different strings would look equal.
func nextJSONToken(decoder *json.Decoder) (token json.Token, ok bool) {
	token, err := decoder.Token()
	text, _ := token.(string)
	return token, err == nil && !strings.ContainsRune(text, utf8.RuneError)
}

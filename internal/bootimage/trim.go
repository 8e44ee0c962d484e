package bootimage

import (
	"strings"
	"unicode"
)

const byteOrderMark = '\uFEFF'

// trim drops the space and byte order mark that come with a value read from a file.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
}

// Package usertext removes what editors and files add to the values that users give.
package usertext

import (
	"io"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader turns a file's bytes into text. It drops a byte order mark, and converts
// the UTF-16 that PowerShell writes with one. Any other bytes pass unchanged.
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, encoding.BOMOverride(transform.Nop))
}

// Decode is NewReader for a file that is in memory.
func Decode[Content string | []byte](content Content) string {
	text, _ := io.ReadAll(NewReader(strings.NewReader(string(content)))) // The decoder replaces what is broken, and never fails.
	return string(text)
}

// Trim drops the spaces, line ends and byte order marks around a value.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// Lines returns the lines of a file that are not empty, each trimmed. It takes the line ends of every system.
func Lines(content string) (lines []string) {
	for line := range strings.FieldsFuncSeq(Decode(content), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = Trim(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// TrimSecret drops the byte order mark and the final line ends of a password
// that was read from a file. It keeps spaces, because they may be part of the password.
func TrimSecret(secret string) string { return strings.TrimRight(Decode(secret), "\r\n") }

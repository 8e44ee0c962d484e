// Package usertext removes what editors and files add to the values that users give.
package usertext

import (
	"strings"
	"unicode"
)

const byteOrderMark = '\uFEFF'

// Trim drops the spaces, line ends and byte order marks around a value.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
}

// TrimSecret drops the byte order mark and the final line ends of a password
// that was read from a file. It keeps spaces, because they may be part of the password.
func TrimSecret(secret string) string { return strings.TrimRight(WithoutBOM(secret), "\r\n") }

// WithoutBOM drops the byte order mark that some editors put at the start of a file.
func WithoutBOM(text string) string { return strings.TrimPrefix(text, string(byteOrderMark)) }

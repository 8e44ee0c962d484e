package agentlog

import (
	"regexp"
	"strings"
)

const mask = "******"

// A key may be followed by quotes, which are escaped where one message quotes another.
const afterKey = `\\*['"]?[ \t]*[:=][ \t]*`

// secretForms are applied to each line, in order. What the first group matched stays. A form is tried only on a line that
// has one of its hints, because a search for a word is many times faster than the pattern.
var secretForms = []struct {
	hints   []string
	pattern *regexp.Regexp
}{
	// These values have a structure of their own, so the rest of the line goes.
	{
		[]string{"config", "user", "vendor", "authorization"},
		regexp.MustCompile(`(?i)((?:config_?drive|user[_-]?data|vendor_data|authorization)` + afterKey + `).+`),
	},
	// A URL's login, and its query, which may be a signature.
	{[]string{"://"}, regexp.MustCompile(`(://)[^/\s]+(@)`)},
	{[]string{"?"}, regexp.MustCompile(`(/[^\s?'"]*\?)[^\s'"]+`)},
	// As ipa-agent-token and rootpwd on the kernel's line, or a key of a dictionary. An escaped quote hides the value's end.
	{
		[]string{"pass", "pwd", "secret", "token", "credential", "key"},
		regexp.MustCompile(`(?i)((?:password|passwd|passphrase|pwd|secret|token|credential|(?:api|private|access)[_-]?key)[\w-]*` + afterKey +
			`)(?:b?'(?:\\.|[^'\\])*'|b?"(?:\\.|[^"\\])*"|[\\'"\[{].*|\S+)`),
	},
	// A config drive in base64.
	{[]string{"h4si"}, regexp.MustCompile(`()H4sI[A-Za-z0-9+/=]{20,}`)},
}

var privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z)`)

// redact removes what has the form of a secret. It cannot know one that a program printed bare.
func redact(text string) string {
	var clean strings.Builder
	for line := range strings.Lines(privateKey.ReplaceAllString(text, mask)) {
		lower := strings.ToLower(line)
		for _, form := range secretForms {
			for _, hint := range form.hints {
				if strings.Contains(lower, hint) {
					line = form.pattern.ReplaceAllString(line, "${1}"+mask+"${2}")
					break
				}
			}
		}
		clean.WriteString(line)
	}
	return clean.String()
}

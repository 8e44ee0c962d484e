package agentlog

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const mostTellingLines = 8

var (
	// agentError is a message of the agent. The lines of a traceback have its level too, but lack the part in brackets.
	agentError = regexp.MustCompile(`\b(?:ERROR|CRITICAL) [\w.]+ \[(?:-|None |req-)[^\]]*\] (.+)`)
	// exception is how the agent's logger ends a message while an exception is being handled: with its class and its text.
	exception = regexp.MustCompile(`: (?:\w+\.)+[A-Z]\w+: (.+)$`)
	// commandError is a later line of such a message, which says what a command was and what it complained of.
	commandError = regexp.MustCompile(`^(?:.*?\]: |\s*)((?:Command: |Stderr: ['"][^'"]).+)`)
	// kernelError is a failing disk, or a ramdisk that is too large for the memory.
	kernelError = regexp.MustCompile(`(?:I/O|critical medium|critical target) error, dev \w+|Out of memory: Killed process.*`)
)

// tellingLines returns the kernel's last errors, and then the agent's. Each is there once.
func tellingLines(text string) []string {
	var kernel, agent []string
	add := func(lines []string, line string, most int) []string {
		// Nothing in a line may steer the terminal.
		line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
		lines = append(slices.DeleteFunc(lines, func(earlier string) bool { return earlier == line }), line)
		return lines[max(0, len(lines)-most):]
	}
	// The agent also runs commands that may fail, and logs those at a lower level.
	inError := false
	for line := range strings.Lines(text) {
		switch {
		case strings.Contains(line, " ERROR ") || strings.Contains(line, " CRITICAL "):
			if found := agentError.FindStringSubmatch(line); found != nil {
				inError = true
				if message := newPart(found[1], agent); message != "" {
					agent = add(agent, message, mostTellingLines)
				}
			}
		case strings.Contains(line, " DEBUG ") || strings.Contains(line, " INFO ") || strings.Contains(line, " WARNING ") || strings.HasPrefix(line, "==> "):
			inError = false
		case inError && commandError.MatchString(line):
			agent = add(agent, commandError.FindStringSubmatch(line)[1], mostTellingLines)
		case strings.Contains(line, "error, dev") || strings.Contains(line, "Out of memory"):
			if found := kernelError.FindString(line); found != "" {
				kernel = add(kernel, "kernel: "+found, 2)
			}
		}
	}
	return append(kernel, agent...)
}

// newPart returns a message without the exception's text, where that only repeats the message. It returns "" if an earlier
// line has that text, because each caller on the exception's way up logs it again.
func newPart(message string, earlier []string) string {
	at := exception.FindStringSubmatchIndex(message)
	if at == nil {
		return message
	}
	before, text := message[:at[0]], strings.TrimSpace(message[at[2]:])
	switch {
	case slices.ContainsFunc(earlier, func(line string) bool { return strings.HasSuffix(line, text) }):
		return ""
	case strings.Contains(before, text):
		return before
	default:
		return message
	}
}

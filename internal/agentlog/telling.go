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
				agent, inError = add(agent, found[1], mostTellingLines), true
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

package manual

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/cli"
)

const binary = "terraform-provider-ironic"

// command is one command of the binary, as its help shows it.
type command struct {
	flags       []string
	subcommands map[string]command
}

var (
	flagInHelp    = regexp.MustCompile(`(?m)^ {2}(?:-\w, | {4})(--[a-z0-9-]+)`)
	commandInHelp = regexp.MustCompile(`(?m)^ {2}([a-z][a-z-]*) `)
)

func readCommand(t *testing.T, words ...string) command {
	t.Helper()
	var help strings.Builder
	if cli.Run(t.Context(), append(slices.Clone(words), "--help"), "test", nil, &help, &help) != 0 {
		t.Fatalf("help of %v: %s", words, &help)
	}
	c := command{subcommands: map[string]command{}}
	_, flags, _ := strings.Cut(help.String(), "\nFlags:")
	for _, found := range flagInHelp.FindAllStringSubmatch(flags, -1) {
		c.flags = append(c.flags, found[1])
	}
	_, listed, _ := strings.Cut(help.String(), "\nAvailable Commands:")
	for _, found := range commandInHelp.FindAllStringSubmatch(listed, -1) {
		c.subcommands[found[1]] = readCommand(t, append(slices.Clone(words), found[1])...)
	}
	return c
}

var (
	plainWord = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	longFlag  = regexp.MustCompile(`^--[a-z][a-z0-9-]*`)
)

// lacks returns those of the words after a command's name that are a subcommand or a flag which it does not have.
func (c command) lacks(words []string) (unknown []string) {
	if len(c.subcommands) > 0 && len(words) > 0 && plainWord.MatchString(words[0]) {
		if subcommand, ok := c.subcommands[words[0]]; ok {
			return subcommand.lacks(words[1:])
		}
		return words[:1]
	}
	for _, word := range words {
		if flag := longFlag.FindString(word); flag != "" && !slices.Contains(c.flags, flag) {
			unknown = append(unknown, flag)
		}
	}
	return unknown
}

// withAllFlags returns a command that takes every flag of c and of its subcommands.
func (c command) withAllFlags() command {
	all := command{flags: slices.Clone(c.flags)}
	for _, subcommand := range c.subcommands {
		all.flags = append(all.flags, subcommand.withAllFlags().flags...)
	}
	return all
}

// lacksInText is lacks for running text, which leaves out the binary's name, as in "cache fetch --arch". It may also
// leave out the group, as in "init --dir", or the whole command.
func (c command) lacksInText(words []string) []string {
	if _, ok := c.subcommands[words[0]]; ok {
		return c.lacks(words)
	}
	for _, group := range c.subcommands {
		if _, ok := group.subcommands[words[0]]; ok {
			return group.lacks(words)
		}
	}
	if longFlag.MatchString(words[0]) {
		return c.withAllFlags().lacks(words)
	}
	return nil
}

var (
	shellComment   = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	shellSeparator = regexp.MustCompile(`[\n|;&()]`)
)

// shellCommands splits code into the words of each command.
func shellCommands(code string) (commands [][]string) {
	code = strings.ReplaceAll(shellComment.ReplaceAllString(code, ""), "\\\n", " ")
	for _, line := range shellSeparator.Split(code, -1) {
		if words := strings.Fields(line); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

func (c checkout) unknownCommands(root command) (problems []string) {
	for name, p := range c.pages {
		check := func(code string, isText bool) {
			for _, words := range shellCommands(code) {
				var unknown []string
				if at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == binary }); at >= 0 {
					unknown = root.lacks(words[at+1:])
				} else if isText {
					unknown = root.lacksInText(words)
				}
				for _, word := range unknown {
					problems = append(problems, fmt.Sprintf("%s: the binary does not take %s in %q", name, word, strings.Join(words, " ")))
				}
			}
		}
		for _, span := range p.spans {
			check(span, true)
		}
		for _, block := range p.blocks {
			check(block, false)
		}
	}
	return problems
}

var (
	makeRule    = regexp.MustCompile(`(?m)^([a-z][a-z0-9 -]*):(?:[^=]|$)`)
	makeInclude = regexp.MustCompile(`(?m)^include (\S+)`)
)

func (c checkout) makeTargets(t *testing.T, makefile string) (targets []string) {
	t.Helper()
	content, err := fs.ReadFile(c.files, makefile)
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range makeRule.FindAllSubmatch(content, -1) {
		targets = append(targets, strings.Fields(string(found[1]))...)
	}
	for _, found := range makeInclude.FindAllSubmatch(content, -1) {
		targets = append(targets, c.makeTargets(t, string(found[1]))...)
	}
	return targets
}

func (c checkout) unknownTargets(t *testing.T) (problems []string) {
	t.Helper()
	targets := c.makeTargets(t, "GNUmakefile")
	for name, p := range c.pages {
		for _, words := range shellCommands(strings.Join(slices.Concat(p.spans, p.blocks), "\n")) {
			// A prompt, sudo and variables may come before the command.
			words = slices.DeleteFunc(words, func(word string) bool { return word == "$" || word == "sudo" || strings.Contains(word, "=") })
			if len(words) == 0 || words[0] != "make" {
				continue
			}
			for _, word := range words[1:] {
				if plainWord.MatchString(word) && !slices.Contains(targets, word) {
					problems = append(problems, fmt.Sprintf("%s: make has no target %s", name, word))
				}
			}
		}
	}
	return problems
}

package userdata

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Program is what reads user data at a host's first boot.
type Program string

// The programs whose formats are known.
const (
	CloudInit Program = "cloud-init"
	Ignition  Program = "Ignition"
	Talos     Program = "Talos"
)

// Reading is what a host will make of user data. No part of it quotes the data.
type Reading struct {
	// Program is the one that the data is meant for. It is empty for any other data.
	Program Program
	// Broken is set if the data is in a known format, and cannot be parsed.
	Broken error
	// Unread says why data that looks meant for a host will be passed over, and what to write.
	Unread string
	// NamesHost says that the data sets the host's name.
	NamesHost bool
}

// Read judges user data as a configuration gives it.
func Read(data string) Reading {
	text, err := Unpack(data)
	if err != nil {
		return Reading{Broken: err}
	}
	if strings.HasPrefix(usertext.Trim(text), base64GzipStart) {
		return Reading{Unread: "it is an archive of something other than text, so it is sent in base64, which cloud-init, Ignition and Talos do not read"}
	}
	return readText(text)
}

func readText(text string) Reading {
	text = Identity(text)
	for _, read := range []func(string) (Reading, bool){readMIME, readCloudInit, readIgnition, readTalos, readMistake} {
		if reading, recognised := read(text); recognised {
			return reading
		}
	}
	return Reading{}
}

var (
	onlyURL      = regexp.MustCompile(`^https?://\S+$`)
	onlyFileName = regexp.MustCompile(`(?i)^[\w./\\:~-]+\.(ya?ml|ign|json|bu|cfg|sh|tpl|tftpl)$`)
)

// readMistake recognises text that no program takes, by what it was probably meant to be.
func readMistake(text string) (Reading, bool) {
	if reading, recognised := readMisplacedHeader(text); recognised {
		return reading, true
	}
	switch line := usertext.Trim(text); {
	case strings.HasPrefix(line, "```"):
		return Reading{Unread: "it starts with the ``` of a Markdown code block; remove that line and the last"}, true
	case onlyURL.MatchString(line):
		return Reading{Unread: "it is only a URL; give that as user_data_url"}, true
	case onlyFileName.MatchString(line):
		return Reading{Unread: "it is only the name of a file; write file(…) around that"}, true
	}
	documents, _ := yamlDocuments(text)
	if len(documents) == 0 {
		return Reading{}, false
	}
	top := documents[0]
	hasAny := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return child(top, key) != nil })
	}
	switch {
	case top.Kind == yaml.ScalarNode && top.Style&(yaml.DoubleQuotedStyle|yaml.LiteralStyle) != 0:
		if program := readText(top.Value).Program; program != "" {
			return Reading{Program: program, Unread: "it is one quoted string; remove the jsonencode or yamlencode around it"}, true
		}
	case hasAny("variant") && hasAny("version"):
		return Reading{Program: Ignition, Unread: "it is Butane's YAML, and Ignition reads only JSON; convert it with butane, or with the data source ct_config"}, true
	case hasAny("ignition", "passwd", "storage", "systemd") && !hasAny("autoinstall"):
		return Reading{Program: Ignition, Unread: `Ignition reads only JSON that has "ignition": {"version": …}; write it with jsonencode, or convert it with butane`}, true
	case isMapping(child(top, "machine")) || child(top, "cluster", "controlPlane") != nil:
		return Reading{Program: Talos, Unread: `it lacks "version: v1alpha1", as a patch for Talos does; give the whole machine configuration`}, true
	case hasAny(commonCloudConfigKeys...):
		return Reading{Program: CloudInit, Unread: `it has keys of a cloud-config and no header; make "#cloud-config" its first line`}, true
	}
	return Reading{}, false
}

// yamlPlace is the one part of the parser's messages that never quotes the file.
var yamlPlace = regexp.MustCompile(`^yaml: (line \d+):`)

// yamlFault returns the error for text that the host's own parser would refuse too, or nil.
func yamlFault(what string, err error) error {
	// PyYAML takes these: a %YAML 1.2 directive, JSON's escapes such as \ud83d, and a block whose text starts with a tab.
	tolerated := []string{"incompatible YAML document", "invalid Unicode character escape", "a tab character where an indentation space"}
	if err == nil || slices.ContainsFunc(tolerated, func(words string) bool { return strings.Contains(err.Error(), words) }) {
		return nil
	}
	place := ""
	if found := yamlPlace.FindStringSubmatch(err.Error()); found != nil {
		place = " near " + found[1]
	}
	return errors.New("it is " + what + " whose YAML does not parse" + place + "; check the indentation and the quotes, or write it with yamlencode")
}

// child follows keys through nested mappings. It returns nil if one is missing.
func child(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if !isMapping(node) {
			return nil
		}
		pairs := node.Content
		node = nil
		for pair := range slices.Chunk(pairs, 2) {
			if pair[0].Value == key {
				node = pair[1]
			}
		}
	}
	return node
}

func isMapping(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

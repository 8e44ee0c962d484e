package userdata

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

const cloudConfigHeader = "#cloud-config"

var (
	// otherHeader matches a first line such as "#!/bin/sh" or "#cloud-boothook".
	// YAML takes it for a comment, but it tells the host that the file is not YAML.
	otherHeader = regexp.MustCompile(`^\s*#\S`)
	// templateHeader marks a file that the host renders before it parses it.
	templateHeader = regexp.MustCompile(`(?im)^##\s*template:`)

	// refusedByPyYAML matches what our parser accepts and cloud-init's may refuse:
	// a tab, the escape \', and a comment right after the | or > of a block.
	refusedByPyYAML = regexp.MustCompile(`\t|\\'|[|>][-+\d]*#`)

	// A word is the same string with or without quotes, unless it is a keyword in some version of YAML.
	word    = regexp.MustCompile(`^[A-Za-z/][\w./ -]*$`)
	keyword = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// yamlMeaning returns a digest of a cloud-config or a Talos configuration that leaves
// out comments, indentation, needless quotes and the order of the top-level keys.
func yamlMeaning(text string) (sum string, ok bool) {
	firstLine, _, _ := strings.Cut(text, "\n")
	isCloudConfig := strings.TrimRight(firstLine, " ") == cloudConfigHeader
	if templateHeader.MatchString(text) || (!isCloudConfig && otherHeader.MatchString(text)) {
		return "", false
	}
	documents, err := yamlDocuments(text)
	if err != nil || len(documents) == 0 || (!isCloudConfig && !slices.ContainsFunc(documents, isTalosDocument)) {
		return "", false
	}
	// Repairing a file that the host could not parse must count as a change.
	parts := []string{strconv.FormatBool(isCloudConfig), strconv.Itoa(len(refusedByPyYAML.FindAllStringIndex(text, -1)))}
	for _, document := range documents {
		parts = append(parts, yamlDocumentSum(document))
	}
	return sumOf("documents", parts...), true
}

// yamlDocuments returns the top node of each document. Aliases are not expanded.
func yamlDocuments(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

// isTalosDocument recognises a machine configuration, and the documents in
// Kubernetes's style that go with one. Much other text happens to parse as YAML.
func isTalosDocument(top *yaml.Node) bool {
	if top.Kind != yaml.MappingNode {
		return false
	}
	has := map[string]bool{}
	for pair := range slices.Chunk(top.Content, 2) {
		has[pair[0].Value] = true
	}
	return (has["version"] && has["machine"]) || (has["apiVersion"] && has["kind"])
}

// yamlDocumentSum sorts only the top-level keys. Further down their order can
// matter: cloud-init partitions the disks of disk_setup in the order of the file.
func yamlDocumentSum(top *yaml.Node) string {
	if top.Kind != yaml.MappingNode || dependsOnOrder(top) {
		return yamlSum(top, false)
	}
	var members []member
	inBrackets := top.Style&yaml.FlowStyle != 0
	for pair := range slices.Chunk(top.Content, 2) {
		members = append(members, member{sortKey: foldCase(pair[0].Value), sum: sumOf("member", yamlSum(pair[0], inBrackets), yamlSum(pair[1], inBrackets))})
	}
	return sumOf("top "+writtenTag(top), sumsInKeyOrder(members)...)
}

// dependsOnOrder reports whether a document has an anchor or a merge key, whose effect depends on where it stands.
func dependsOnOrder(node *yaml.Node) bool {
	return node.Anchor != "" || node.Tag == "!!merge" || slices.ContainsFunc(node.Content, dependsOnOrder)
}

// yamlSum never resolves a scalar, because the versions of YAML disagree on what 0644 and "no" are.
func yamlSum(node *yaml.Node, inBrackets bool) string {
	parts := []string{writtenTag(node), node.Anchor, node.Value}
	for _, child := range node.Content {
		parts = append(parts, yamlSum(child, node.Style&yaml.FlowStyle != 0))
	}
	return sumOf(yamlKind(node, inBrackets), parts...)
}

func yamlKind(node *yaml.Node, inBrackets bool) string {
	const stringStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle
	switch {
	case node.Kind == yaml.MappingNode:
		return "mapping"
	case node.Kind == yaml.SequenceNode:
		return "sequence"
	case node.Kind == yaml.AliasNode:
		return "alias"
	case node.Style&stringStyles != 0 || (word.MatchString(node.Value) && !keyword.MatchString(node.Value)):
		return "string"
	case inBrackets && strings.ContainsAny(node.Value, ":?"):
		return "unquoted in brackets" // Parsers disagree on where such a value ends.
	default:
		return "unquoted"
	}
}

// writtenTag returns a tag such as !!binary, and not one that the parser inferred.
func writtenTag(node *yaml.Node) string {
	if node.Style&yaml.TaggedStyle == 0 {
		return ""
	}
	return node.Tag
}

package cluster

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// yamlField is a place in a document, which may hold nothing. Reading it as the wrong kind
// adds a problem, and gives the zero value.
type yamlField struct {
	node     *yaml.Node
	path     string
	problems *Problems
}

var textTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!timestamp", "!!merge"}

func (f yamlField) isSet() bool { return !isNull(f.node) }

// is reports whether the field is set, and of that kind.
func (f yamlField) is(kind yaml.Kind, what string) bool {
	if f.isSet() && f.node.Kind != kind {
		f.problems.addf(f.path, "it must be %s", what)
	}
	return f.isSet() && f.node.Kind == kind
}

// get follows keys. Like the installer, it ignores their letter case.
func (f yamlField) get(keys ...string) yamlField {
	for _, key := range keys {
		child := yamlField{path: strings.TrimPrefix(f.path+"."+key, "."), problems: f.problems}
		for i := 0; f.is(yaml.MappingNode, "a mapping of fields") && i < len(f.node.Content); i += 2 {
			if strings.EqualFold(f.node.Content[i].Value, key) {
				if child.node != nil {
					f.problems.addf(child.path, "it is given twice")
				}
				child.node = f.node.Content[i+1]
			}
		}
		f = child
	}
	return f
}

// keys has a mapping's keys, each with the path of its value.
func (f yamlField) keys() []Text {
	var keys []Text
	for i := 0; f.is(yaml.MappingNode, "a mapping of fields") && i < len(f.node.Content); i += 2 {
		key := f.node.Content[i].Value
		keys = append(keys, Text{fmt.Sprintf("%s.%.80s", f.path, key), key})
	}
	return keys
}

// or returns the field's older name if only that is set.
func (f yamlField) or(older yamlField) yamlField {
	if !f.isSet() && older.isSet() {
		return older
	}
	return f
}

func (f yamlField) items() []yamlField {
	if !f.is(yaml.SequenceNode, "a list") {
		return nil
	}
	items := make([]yamlField, len(f.node.Content))
	for i, node := range f.node.Content {
		items[i] = yamlField{node: node, path: fmt.Sprintf("%s[%d]", f.path, i), problems: f.problems}
	}
	return items
}

// text is the value as it was typed, even where YAML sees a number.
func (f yamlField) text() Text {
	if !f.is(yaml.ScalarNode, "text: put it in quotes if it starts with a bracket or holds a colon") {
		return Text{Path: f.path}
	}
	if !slices.Contains(textTags, f.node.Tag) {
		f.problems.addf(f.path, "it starts with !, which YAML takes for a tag: put it in quotes")
	}
	return Text{f.path, f.node.Value}
}

// list reads a list of values or, with keys, one field of each of its mappings.
func (f yamlField) list(keys ...string) List {
	list := List{Path: f.path}
	for _, item := range f.items() {
		list.Items = append(list.Items, item.get(keys...).text())
	}
	return list
}

func (f yamlField) flag() bool {
	return optional(f.problems, f.text(), func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "y", "on":
			return true, nil
		case "false", "no", "n", "off":
			return false, nil
		}
		return false, fmt.Errorf("%.80q is neither true nor false", text)
	})
}

func (f yamlField) count(fallback int) int {
	return required(f.problems, f.text().or(strconv.Itoa(fallback)), parseCount)
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 || count > math.MaxInt32 {
		return 0, fmt.Errorf("%.80q is not a whole number from 0 to %d", text, math.MaxInt32)
	}
	return count, nil
}

// document writes a mapping out as YAML of its own.
func (f yamlField) document() string {
	if !f.is(yaml.MappingNode, "a mapping of fields") {
		return ""
	}
	encoded, err := yaml.Marshal(f.node)
	f.problems.add(f.path, err)
	return string(encoded)
}

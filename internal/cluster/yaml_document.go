package cluster

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	maxYAMLBytes = 4 << 20
	maxYAMLDepth = 64
	// These two count what an alias stands for each time that it is used.
	maxExpandedValues = 500_000
	maxExpandedBytes  = 16 << 20
)

// readYAML returns a file's one document, with no aliases, merge keys or comments left in it.
func readYAML(text string) (*yaml.Node, error) {
	if len(text) > maxYAMLBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxYAMLBytes>>20)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("it is empty")
		case errors.Is(err, io.EOF):
			return new(expansion).expand(root, 1)
		case err != nil:
			return nil, syntaxError(err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("a second YAML document starts at line %d", document.Content[0].Line)
		default:
			root = document.Content[0]
		}
	}
}

func syntaxError(err error) error {
	// The library would quote the alias, which is most often a password that starts with a star.
	if strings.Contains(err.Error(), "unknown anchor") {
		return errors.New("a value starts with *, but is no alias of an earlier anchor: put it in quotes")
	}
	return fmt.Errorf("it is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
}

func isNull(node *yaml.Node) bool { return node == nil || node.Tag == "!!null" }

// expansion counts what a document has grown to.
type expansion struct{ values, bytes int }

func (e *expansion) expand(node *yaml.Node, depth int) (*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	e.values++
	e.bytes += len(node.Value)
	switch {
	case depth > maxYAMLDepth:
		return nil, fmt.Errorf("line %d is nested deeper than the limit of %d levels", node.Line, maxYAMLDepth)
	case e.values > maxExpandedValues || e.bytes > maxExpandedBytes:
		return nil, fmt.Errorf("with its aliases written out, it is past the limit of %d values or %d MiB",
			maxExpandedValues, maxExpandedBytes>>20)
	}

	expanded := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value}
	// Readers of YAML 1.1 take yes for a boolean and "yes" for text, so quotes are not mere style.
	if node.Kind == yaml.ScalarNode && node.Tag == "!!str" && (node.Style != 0 || strings.Contains(node.Value, "\n")) {
		expanded.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		child, err := e.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		expanded.Content = append(expanded.Content, child)
	}
	if expanded.Kind == yaml.MappingNode {
		expanded.Content = mergeKeys(expanded.Content)
	}
	return expanded, nil
}

// mergeKeys replaces each "<<" of a mapping with those of its entries that the mapping lacks.
func mergeKeys(entries []*yaml.Node) []*yaml.Node {
	var own, sources []*yaml.Node
	present := map[string]bool{}
	for i := 0; i < len(entries); i += 2 {
		switch key, value := entries[i], entries[i+1]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case key.Tag == "!!merge":
			sources = append(sources, value)
		default:
			own, present[strings.ToLower(key.Value)] = append(own, key, value), true
		}
	}
	for _, source := range sources {
		for i := 0; source.Kind == yaml.MappingNode && i < len(source.Content); i += 2 {
			if key := strings.ToLower(source.Content[i].Value); !present[key] {
				own, present[key] = append(own, source.Content[i], source.Content[i+1]), true
			}
		}
	}
	return own
}

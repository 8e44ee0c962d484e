package cluster

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var labelText = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`)

// LabelInput is a label as the user wrote it.
type LabelInput struct{ Key, Value Text }

// ExpressionInput is one of a selector's expressions as the user wrote it.
type ExpressionInput struct {
	Key, Operator Text
	Values        List
}

// SelectorInput chooses hosts by their labels. A host must match all of it.
type SelectorInput struct {
	Path        string
	Labels      []LabelInput
	Expressions []ExpressionInput
}

type selector struct {
	Labels      map[string]string
	Expressions []expression
}

type expression struct {
	Key, Operator string
	Values        []string
}

func parseLabelKey(text string) (string, error) {
	prefix, name, prefixed := strings.Cut(text, "/")
	if !prefixed {
		name = prefix
	}
	if !labelText.MatchString(name) || (prefixed && (len(prefix) > maxNameLength || !dnsName.MatchString(prefix))) {
		return "", fmt.Errorf("%.80q is not a label's key, such as rack or example.com/rack", text)
	}
	return text, nil
}

func parseLabelValue(text string) (string, error) {
	if !labelText.MatchString(text) {
		return "", fmt.Errorf("%.80q is not a label's value: use at most 63 letters, digits and inner hyphens, underscores and dots", text)
	}
	return text, nil
}

func parseLabels(p *Problems, inputs []LabelInput) map[string]string {
	labels, keys := map[string]string{}, claims{}
	for _, in := range inputs {
		key := required(p, in.Key, parseLabelKey)
		keys.claim(p, in.Key.Path, key)
		labels[key] = optional(p, in.Value, parseLabelValue)
	}
	return labels
}

// parseOperator gives the bare-metal actuator's spelling, which is not that of Kubernetes.
func parseOperator(text string) (string, error) {
	if strings.EqualFold(text, "DoesNotExist") {
		return "!", nil
	}
	return oneOf("in", "notin", "exists", "!", "=", "==", "!=", "gt", "lt")(text)
}

func (in SelectorInput) parse(p *Problems) selector {
	// Terraform drops a misspelt attribute without a word, and an empty selector would claim any host.
	if len(in.Labels)+len(in.Expressions) == 0 {
		p.addf(in.Path, "it is empty: give match_labels or match_expressions")
	}
	s := selector{Labels: parseLabels(p, in.Labels)}
	for _, given := range in.Expressions {
		e := expression{Key: required(p, given.Key, parseLabelKey), Operator: required(p, given.Operator, parseOperator)}
		for _, value := range given.Values.Items {
			e.Values = append(e.Values, optional(p, value, parseLabelValue))
		}
		if takes := e.wrongValues(); takes != "" {
			p.addf(given.Values.Path, "the operator %q takes %s", e.Operator, takes)
		}
		s.Expressions = append(s.Expressions, e)
	}
	return s
}

// wrongValues says what the operator takes, if the values are not that.
func (e expression) wrongValues() string {
	switch e.Operator {
	case "in", "notin":
		if len(e.Values) == 0 {
			return "one value or more"
		}
	case "exists", "!":
		if len(e.Values) != 0 {
			return "no values"
		}
	case "=", "==", "!=":
		if len(e.Values) != 1 {
			return "one value"
		}
	case "gt", "lt":
		if _, err := strconv.Atoi(strings.Join(e.Values, ",")); err != nil {
			return "one whole number"
		}
	}
	return ""
}

func (s selector) matches(labels map[string]string) bool {
	for key, wanted := range s.Labels {
		if value, present := labels[key]; !present || value != wanted {
			return false
		}
	}
	return !slices.ContainsFunc(s.Expressions, func(e expression) bool { return !e.matches(labels) })
}

func (e expression) matches(labels map[string]string) bool {
	value, present := labels[e.Key]
	switch e.Operator {
	case "exists":
		return present
	case "!":
		return !present
	case "notin", "!=":
		return !present || !slices.Contains(e.Values, value)
	case "gt", "lt":
		number, err := strconv.Atoi(value)
		bound, _ := strconv.Atoi(e.Values[0])
		return err == nil && number != bound && (number > bound) == (e.Operator == "gt")
	default:
		return present && slices.Contains(e.Values, value)
	}
}

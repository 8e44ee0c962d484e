package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const maxProblems = 20

// Text is a value as the user wrote it. Path says where, in an install-config or in HCL.
type Text struct{ Path, Value string }

// List is a list of values as the user wrote it.
type List struct {
	Path  string
	Items []Text
}

func (t Text) isSet() bool { return usertext.Trim(t.Value) != "" }

// or gives a field its default, and keeps its path.
func (t Text) or(fallback string) Text {
	if !t.isSet() {
		t.Value = fallback
	}
	return t
}

func (l List) or(fallback string) List {
	if len(l.Items) == 0 {
		l.Items = []Text{{l.Path, fallback}}
	}
	return l
}

// FieldError is a problem with one field.
type FieldError struct {
	Path string
	Err  error
}

func (e FieldError) Error() string { return e.Path + ": " + e.Err.Error() }

// Problems is the error for bad input. It holds the first problem of each field, up to a limit.
type Problems []FieldError

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

func (p *Problems) add(path string, err error) {
	if err == nil || len(*p) == maxProblems {
		return
	}
	// What is inside a bad field would only repeat its problem.
	if !slices.ContainsFunc(*p, func(earlier FieldError) bool { return strings.HasPrefix(path+".", earlier.Path+".") }) {
		*p = append(*p, FieldError{path, err})
	}
}

func (p *Problems) addf(path, format string, values ...any) {
	p.add(path, fmt.Errorf(format, values...))
}

func (p Problems) err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

// Warning is about input that is valid, but that the user may regret.
type Warning struct{ Summary, Detail string }

// Warnings are in the order in which they were found.
type Warnings []Warning

func (w *Warnings) addf(summary, format string, values ...any) {
	*w = append(*w, Warning{summary, fmt.Sprintf(format, values...)})
}

var errRequired = errors.New("it is required")

// optional parses a field that is set, and gives the zero value for any other.
func optional[T any](p *Problems, field Text, parse func(string) (T, error)) (parsed T) {
	if !field.isSet() {
		return parsed
	}
	value, err := parse(usertext.Trim(field.Value))
	if p.add(field.Path, err); err != nil {
		return parsed
	}
	return value
}

func required[T any](p *Problems, field Text, parse func(string) (T, error)) T {
	if !field.isSet() {
		p.add(field.Path, errRequired)
	}
	return optional(p, field, parse)
}

// oneOf parses a keyword in any letter case.
func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			if names[i] = string(choice); strings.EqualFold(text, names[i]) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%.80q is not one of: %s", text, strings.Join(names, ", "))
	}
}

// claims finds values that two fields share. It maps each value to the first one's path.
type claims map[string]string

func (c claims) claim(p *Problems, path, value string) {
	if first, taken := c[value]; taken {
		p.addf(path, "it is the same as %s", first)
	} else if value != "" {
		c[value] = path
	}
}

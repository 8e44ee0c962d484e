package manual

import (
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func (c checkout) brokenLinks() (problems []string) {
	for name, p := range c.pages {
		for _, link := range p.links {
			target, err := url.Parse(link)
			switch {
			case err != nil:
				problems = append(problems, fmt.Sprintf("%s: %v", name, err))
			case target.IsAbs():
			case target.Path == "":
				problems = append(problems, c.missing(name, name, target.Fragment)...)
			default:
				problems = append(problems, c.missing(name, path.Join(path.Dir(name), target.Path), target.Fragment)...)
			}
		}
	}
	return problems
}

// missing returns a problem of the file from, if target does not exist or lacks the anchor. The anchor may be empty.
func (c checkout) missing(from, target, anchor string) []string {
	if _, err := fs.Stat(c.files, target); err != nil {
		return []string{fmt.Sprintf("%s: there is no %s", from, target)}
	}
	if anchor != "" && !c.pages[target].anchors[anchor] {
		return []string{fmt.Sprintf("%s: %s has no section #%s", from, target, anchor)}
	}
	return nil
}

var (
	guideByPath = regexp.MustCompile(`guides/([\w-]+)\.md(?:#([\w-]+))?`)
	// A message names a guide by its file's name, and may name a section: see "Members" in the upgrade guide.
	guideInWords = regexp.MustCompile(`(?:"([^"]+)" in )?\b[Tt]he ([\w-]+) guide\b`)
)

// missingGuides checks the guides that the product's Go strings, its templates and the examples name.
func (c checkout) missingGuides(t *testing.T) (problems []string) {
	t.Helper()
	for name, content := range c.read(t, "internal", "examples") {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
			continue
		}
		prose := string(content)
		if path.Ext(name) == ".go" {
			prose = goStrings(content)
		}
		for _, found := range guideByPath.FindAllStringSubmatch(prose, -1) {
			problems = append(problems, c.missing(name, guidesDir+found[1]+".md", found[2])...)
		}
		for _, found := range guideInWords.FindAllStringSubmatch(prose, -1) {
			problems = append(problems, c.missing(name, guidesDir+strings.ToLower(found[2])+".md", anchorOf(found[1]))...)
		}
	}
	return problems
}

// goStrings returns the string literals of a Go file. Those that "+" joins are on one line.
func goStrings(source []byte) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var all strings.Builder
	for {
		_, kind, literal := tokens.Scan()
		if kind == token.EOF {
			return all.String()
		}
		if value, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
			all.WriteString(value)
		} else if kind != token.ADD {
			all.WriteByte('\n')
		}
	}
}

// Package manual checks that the manual names only pages, sections, commands, flags and make targets that exist.
package manual

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is what the checks need of one Markdown file.
type page struct {
	frontMatter string
	anchors     map[string]bool
	links       []string
	// spans is the code in running text, and blocks is the content of each code block.
	spans, blocks []string
}

// checkout is a copy of the project, with its Markdown files by path.
type checkout struct {
	files fs.FS
	pages map[string]page
}

func readCheckout(t *testing.T, files fs.FS) checkout {
	t.Helper()
	c := checkout{files: files, pages: map[string]page{}}
	for name, content := range c.read(t, "README.md", "CHANGELOG.md", ".github", "docs", "examples") {
		if path.Ext(name) == ".md" {
			c.pages[name] = parsePage(t, content)
		}
	}
	return c
}

// read returns the content of each file under the roots, by path. It leaves out what Terraform has downloaded.
func (c checkout) read(t *testing.T, roots ...string) map[string][]byte {
	t.Helper()
	contents := map[string][]byte{}
	for _, root := range roots {
		err := fs.WalkDir(c.files, root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.Name() == ".terraform":
				err = fs.SkipDir
			case entry.Type().IsRegular():
				contents[name], err = fs.ReadFile(c.files, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return contents
}

var (
	frontMatter = regexp.MustCompile(`(?s)\A---\n.*?\n---\n`)
	htmlAnchor  = regexp.MustCompile(`<a id="([^"]+)">`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func parsePage(t *testing.T, source []byte) page {
	t.Helper()
	p := page{frontMatter: string(frontMatter.Find(source)), anchors: map[string]bool{}}
	source = source[len(p.frontMatter):]
	for _, found := range htmlAnchor.FindAllSubmatch(source, -1) {
		p.anchors[string(found[1])] = true
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			p.addHeading(plainText(node, source))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.CodeSpan:
			p.spans = append(p.spans, strings.ReplaceAll(plainText(node, source), "\n", " "))
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			var block bytes.Buffer
			for i := range node.Lines().Len() {
				line := node.Lines().At(i)
				block.Write(line.Value(source))
			}
			p.blocks = append(p.blocks, block.String())
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func plainText(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Segment.Value(source))
	}
	var all strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all.WriteString(plainText(child, source))
	}
	return all.String()
}

// addHeading numbers the anchors of equal headings, as GitHub does.
func (p page) addHeading(heading string) {
	anchor := anchorOf(heading)
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", anchorOf(heading), n)
	}
	p.anchors[anchor] = true
}

func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

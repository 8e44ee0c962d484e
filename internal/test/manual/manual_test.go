package manual

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	guidesDir = "docs/guides/"
	maxGuides = 17
)

var subcategory = regexp.MustCompile(`(?m)^subcategory: "[^"]+"$`)

// disorder checks what keeps a registry's menu short and grouped. The index is not in that menu.
func (c checkout) disorder() (problems []string) {
	guides := 0
	for name, p := range c.pages {
		if strings.HasPrefix(name, guidesDir) {
			guides++
		}
		if strings.HasPrefix(name, "docs/") && name != "docs/index.md" && !subcategory.MatchString(p.frontMatter) {
			problems = append(problems, name+": it has no subcategory")
		}
	}
	if guides > maxGuides {
		problems = append(problems, fmt.Sprintf("there are %d guides, and the most is %d", guides, maxGuides))
	}
	return problems
}

func problemsOf(t *testing.T, files fs.FS) []string {
	t.Helper()
	c := readCheckout(t, files)
	problems := slices.Concat(c.brokenLinks(), c.missingGuides(t), c.unknownCommands(readCommand(t)), c.unknownTargets(t), c.disorder())
	slices.Sort(problems)
	return slices.Compact(problems)
}

func TestManualNamesOnlyWhatExists(t *testing.T) {
	t.Parallel()
	for _, problem := range problemsOf(t, os.DirFS("../../..")) {
		t.Error(problem)
	}
}

// soundCheckout has as many guides as are allowed, and no fault.
func soundCheckout() fstest.MapFS {
	const head = "---\nsubcategory: \"Hosts\"\n---\n"
	files := fstest.MapFS{}
	for name, content := range map[string]string{
		"README.md": "[a](docs/guides/g1.md#the-plans-record) [b](docs/guides/g1.md#the-plans-record-1) [c](docs) [d](https://example.com/x.md)\n" +
			"`cache fetch --sha256 DIGEST`, `init --ip`, `--listen`, `curl --silent`, `make test lab TESTARGS='-run X'`, `[e](no-link.md)`\n" +
			"```sh\n./" + binary + " watch --once | grep --count x # make sure\n```\n",
		"CHANGELOG.md":            "",
		".github/CONTRIBUTING.md": "[a](../docs/resources/node.md#nestedatt--bmc)",
		"docs/index.md":           "",
		"docs/resources/node.md":  head + `<a id="nestedatt--bmc"></a>`,
		"examples/main.tf":        "# See the g1 guide.",
		"internal/a.go":           "package a // the old guide\nconst m = `see \"The plan's record\" in the g1 guide`",
		"GNUmakefile":             "variable := 1\ntest:\ninclude lab.mk\n",
		"lab.mk":                  "lab: test\n",
	} {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	for n := range maxGuides {
		files[fmt.Sprintf("%sg%d.md", guidesDir, n+1)] = &fstest.MapFile{Data: []byte(head + "# The plan's `record`\n## The plan's record\n```sh\n# Comment\n```\n")}
	}
	return files
}

func TestEachFaultOfAManualIsFound(t *testing.T) {
	t.Parallel()
	if problems := problemsOf(t, soundCheckout()); len(problems) > 0 {
		t.Fatalf("a sound manual has the problems %q", problems)
	}
	for _, row := range []struct{ file, content, want string }{
		{"README.md", "[a](docs/gone.md)", "there is no docs/gone.md"},
		{"CHANGELOG.md", "| a |\n|---|\n| [b](docs/guides/g1.md#gone) |", "has no section #gone"},
		{".github/LABS.md", "[a](#gone)", ".github/LABS.md has no section #gone"},
		{"docs/index.md", "[a](guides/g1.md#comment)", "has no section #comment"},
		{"examples/a/README.md", "[a][b]\n\n[b]: ../gone.tf", "there is no examples/gone.tf"},
		{"README.md", "```sh\nsudo ./" + binary + " gone\n```", "does not take gone"},
		{"README.md", "```sh\n" + binary + " cache serve \\\n  --gone=1\n```", "does not take --gone"},
		{"README.md", "`cache gone`", "does not take gone"},
		{"README.md", "`watch --listen`", "does not take --listen"},
		{"README.md", "`init --gone`", "does not take --gone"},
		{"README.md", "`--gone 1`", "does not take --gone"},
		{"README.md", "`make variable`", "make has no target variable"},
		{"README.md", "```console\n$ cd x && A=1 make test gone\n```", "make has no target gone"},
		{"internal/a.go", `const m = "[a](../guides/gone.md)"`, "there is no docs/guides/gone.md"},
		{"internal/a.go", `const m = "see the gone " + "guide"`, "there is no docs/guides/gone.md"},
		{"internal/a.go", `const m = "see \"Gone away\" in the g1 guide"`, "has no section #gone-away"},
		{"examples/main.tf", "# See docs/guides/g1.md#gone", "has no section #gone"},
		{"docs/resources/port.md", "---\nsubcategory: \"\"\n---\n", "it has no subcategory"},
		{"docs/guides/more.md", "---\nsubcategory: \"Hosts\"\n---\n", "there are 18 guides"},
	} {
		files := soundCheckout()
		files[row.file] = &fstest.MapFile{Data: []byte(row.content)}
		if problems := problemsOf(t, files); len(problems) != 1 || !strings.Contains(problems[0], row.want) {
			t.Errorf("%s with %q has the problems %q, want only one with %q", row.file, row.content, problems, row.want)
		}
	}
}

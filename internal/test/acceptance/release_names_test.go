package acceptance_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/metalseed/terraform-provider-ironic/internal/cli"
	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/provider"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// surface has a line for each name that a configuration or a script can use, and for its type.
type surface []string

func (s *surface) add(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

// A configuration or script that follows a release's user docs must keep working. So names.txt holds
// what those docs show: the reference, and the commands, flags and variables of the guides.
func TestReleasedNamesAreStillThere(t *testing.T) {
	t.Parallel()
	docs := userDocs(t)
	var now surface
	now.addProvider(t)
	now.addCommand(t)
	now.addVariables(t, docs)

	released := strings.FieldsFunc(readFile(t, releasesDir, "names.txt"), func(r rune) bool { return r == '\n' })
	if *record != "" {
		for _, line := range now {
			if !strings.HasPrefix(line, "command ") || regexp.MustCompile(line[strings.LastIndex(line, " ")+1:]+`[^a-z-]`).MatchString(docs) {
				released = append(released, line)
			}
		}
		slices.Sort(released)
		released = slices.Compact(released)
		must(t, os.WriteFile(filepath.Join(releasesDir, "names.txt"), []byte(strings.Join(released, "\n")+"\n"), 0o600))
	}
	if len(released) == 0 {
		t.Fatal("names.txt is empty")
	}
	for _, problem := range now.breaks(released) {
		t.Error(problem)
	}
}

// breaks says how a surface would fail a user of the released one.
func (s *surface) breaks(released surface) (problems []string) {
	for _, line := range released {
		relaxed := strings.TrimSuffix(line, " required") + " optional"
		if !slices.Contains(*s, line) && !slices.Contains(*s, relaxed) && !strings.HasSuffix(line, " sensitive") {
			problems = append(problems, "gone: "+line)
		}
	}
	for _, line := range *s {
		if slices.Contains(released, line) {
			continue
		}
		if name, required := strings.CutSuffix(line, " required"); required && slices.Contains(released, name[:strings.LastIndex(name, ".")]) {
			problems = append(problems, "newly required: "+name)
		}
		// An output of a value that turns sensitive fails.
		name, sensitive := strings.CutSuffix(line, " sensitive")
		if sensitive && slices.ContainsFunc(released, func(old string) bool {
			return strings.HasPrefix(old, name+" ") || strings.HasPrefix(old, name+"[")
		}) {
			problems = append(problems, "newly sensitive: "+name)
		}
	}
	return problems
}

func TestReleasedNamesAllowOnlyAdditions(t *testing.T) {
	t.Parallel()
	released := surface{"resource r", "resource r.a is String", "resource r.a required"}
	for _, row := range []struct{ lines, want string }{
		{"resource r.a is String,resource r.a optional,resource r.b is Bool,resource r.b sensitive,resource s.a required", ""},
		{"resource r.a is Bool,resource r.a required", "gone: resource r.a is String"},
		{"resource r.a is String", "gone: resource r.a required"},
		{"resource r.a is String,resource r.a required,resource r.b required", "newly required: resource r.b"},
		{"resource r.a is String,resource r.a required,resource r.a sensitive", "newly sensitive: resource r.a"},
	} {
		now := surface(strings.Split("resource r,"+row.lines, ","))
		equal(t, row.lines, strings.Join(now.breaks(released), ","), row.want)
	}
}

// readTree joins the files of the checkout whose slash-separated paths are wanted.
func readTree(t *testing.T, dir string, wanted func(name string) bool) string {
	t.Helper()
	var all strings.Builder
	must(t, fs.WalkDir(os.DirFS(testbed.Root()), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && wanted(name) {
			all.WriteString(readFile(t, testbed.Root(), name))
		}
		return err
	}))
	return all.String()
}

func userDocs(t *testing.T) string {
	t.Helper()
	return readFile(t, testbed.Root(), "README.md") + readTree(t, "docs", func(string) bool { return true })
}

var documentedVariable = regexp.MustCompile(`\b(?:IRONIC|INSPECTOR|OS)_([A-Z_]+)`)

// addVariables adds the environment variables that the docs show and the product names in a string.
// The product puts some names together from a prefix, so the string need only end in the rest. It reads an OS_
// variable as the key of clouds.yaml with the same name in lower case.
func (s *surface) addVariables(t *testing.T, docs string) {
	t.Helper()
	source := readTree(t, "internal", func(name string) bool {
		return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "internal/test/")
	})
	for _, variable := range documentedVariable.FindAllStringSubmatch(docs, -1) {
		isCloudKey := strings.HasPrefix(variable[0], "OS_") && strings.Contains(source, `"`+strings.ToLower(variable[1])+`"`)
		if isCloudKey || strings.Contains(source, variable[1]+`"`) {
			s.add("variable %s", variable[0])
		}
	}
}

func (s *surface) addProvider(t *testing.T) {
	t.Helper()
	schemas, err := provider.NewServer("test").GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	must(t, err)
	s.addBlock("provider", schemas.Provider.Block)
	for kind, byName := range map[string]map[string]*tfprotov6.Schema{
		"resource": schemas.ResourceSchemas, "data": schemas.DataSourceSchemas, "list": schemas.ListResourceSchemas,
	} {
		for name, schema := range byName {
			s.addBlock(kind+" "+name, schema.Block)
		}
	}
	for name, action := range schemas.ActionSchemas {
		s.addBlock("action "+name, action.Schema.Block)
	}
	for name, function := range schemas.Functions {
		s.add("function %s takes %d", name, len(function.Parameters))
		for i, parameter := range function.Parameters {
			s.addType(fmt.Sprintf("function %s argument %d", name, i), parameter.Type)
		}
		if function.VariadicParameter != nil {
			s.addType("function "+name+" variadic", function.VariadicParameter.Type)
		}
		s.addType("function "+name+" result", function.Return.Type)
	}
}

func (s *surface) addBlock(name string, block *tfprotov6.SchemaBlock) {
	s.addAttributes(name, block.Attributes)
	for _, nested := range block.BlockTypes {
		s.addBlock(name+"."+nested.TypeName, nested.Block)
	}
}

func (s *surface) addAttributes(parent string, attributes []*tfprotov6.SchemaAttribute) {
	s.add("%s", parent)
	for _, attribute := range attributes {
		name := parent + "." + attribute.Name
		if attribute.NestedType != nil {
			s.add("%s is nested as %s", name, attribute.NestedType.Nesting)
			s.addAttributes(name, attribute.NestedType.Attributes)
		} else {
			s.addType(name, attribute.Type)
		}
		for trait, has := range map[string]bool{"optional": attribute.Optional, "required": attribute.Required, "sensitive": attribute.Sensitive} {
			if has {
				s.add("%s %s", name, trait)
			}
		}
	}
}

// addType takes objects apart, since a new member breaks nothing.
func (s *surface) addType(name string, of tftypes.Type) {
	switch of := of.(type) {
	case tftypes.Object:
		for member, memberType := range of.AttributeTypes {
			s.addType(name+"."+member, memberType)
		}
	case tftypes.List:
		s.addType(name+"[list]", of.ElementType)
	case tftypes.Map:
		s.addType(name+"[map]", of.ElementType)
	case tftypes.Set:
		s.addType(name+"[set]", of.ElementType)
	default:
		s.add("%s is %s", name, strings.TrimPrefix(of.String(), "tftypes."))
	}
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +[A-Z]`)
	helpFlag    = regexp.MustCompile(`(?m)^  (?:-[a-z], |    )(--[a-z0-9-]+)`)
)

func (s *surface) addCommand(t *testing.T, command ...string) {
	t.Helper()
	var help strings.Builder
	if code := cli.Run(t.Context(), append(slices.Clone(command), "--help"), "test", nil, &help, &help); code != 0 {
		t.Fatalf("help of %v: %s", command, &help)
	}
	if len(command) > 0 {
		s.add("command %s", strings.Join(command, " "))
	}
	for _, flag := range helpFlag.FindAllStringSubmatch(help.String(), -1) {
		s.add("command %s", strings.Join(append(slices.Clone(command), flag[1]), " "))
	}
	_, listed, _ := strings.Cut(help.String(), "Available Commands:")
	for _, subcommand := range helpCommand.FindAllStringSubmatch(listed, -1) {
		s.addCommand(t, append(slices.Clone(command), subcommand[1])...)
	}
}

func TestReleasedRoutesAreStillServed(t *testing.T) {
	t.Parallel()
	servers := map[string]http.Handler{
		"fake-ironic": fakeironic.New(fakeironic.Options{}),
		"cache":       imagecache.NewServer(t.Context(), imagecache.Store{Dir: t.TempDir()}, "token"),
	}
	served := func(server, method, path string) bool {
		request := httptest.NewRequestWithContext(t.Context(), method, path, nil)
		request.Header.Set("Authorization", "Bearer token")
		reply := httptest.NewRecorder()
		servers[server].ServeHTTP(reply, request)
		return reply.Code != http.StatusMethodNotAllowed && reply.Code != http.StatusNotFound
	}
	for server := range servers {
		equal(t, "a made-up route of "+server+" is served", served(server, http.MethodPost, "/api/v1/made-up"), false)
	}
	for line := range strings.Lines(readFile(t, releasesDir, "routes.txt")) {
		route := strings.Fields(line)
		equal(t, strings.TrimSpace(line)+" is served", served(route[0], route[1], route[2]), true)
	}
}

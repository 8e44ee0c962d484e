package acceptance_test

import (
	"fmt"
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
)

// surface has a line for each thing that a configuration or a script can rely on.
type surface []string

func (s *surface) add(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

func TestReleasedAttributesFunctionsAndFlagsAreStillThere(t *testing.T) {
	t.Parallel()
	var now surface
	now.addProvider(t)
	now.addCommand(t)
	slices.Sort(now)

	eachRelease(t, func(t *testing.T, dir string) {
		if filepath.Base(dir) == *record {
			must(t, os.WriteFile(filepath.Join(dir, "surface.txt"), []byte(strings.Join(now, "\n")+"\n"), 0o600))
		}
		released := strings.Split(strings.TrimSpace(readFile(t, dir, "surface.txt")), "\n")
		for _, line := range released {
			relaxed := strings.TrimSuffix(line, " required") + " optional"
			if !slices.Contains(now, line) && !slices.Contains(now, relaxed) {
				t.Errorf("gone: %s", line)
			}
		}
		for _, line := range now {
			name, required := strings.CutSuffix(line, " required")
			parent := name[:max(0, strings.LastIndex(name, "."))]
			if required && !slices.Contains(released, line) && slices.Contains(released, parent) {
				t.Errorf("newly required: %s", name)
			}
		}
	})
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
		// An output of a value that turns sensitive fails, so that counts too.
		for trait, has := range map[string]bool{"optional": attribute.Optional, "required": attribute.Required, "sensitive": attribute.Sensitive} {
			if has {
				s.add("%s %s", name, trait)
			} else if trait == "sensitive" {
				s.add("%s shown", name)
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
	eachRelease(t, func(t *testing.T, dir string) {
		servers := map[string]http.Handler{
			"fake-ironic": fakeironic.New(fakeironic.Options{}),
			"cache":       imagecache.NewServer(t.Context(), imagecache.Store{Dir: t.TempDir()}, "token"),
		}
		served := func(server, method, path string) bool {
			request := httptest.NewRequestWithContext(t.Context(), method, strings.NewReplacer("{", "", "}", "").Replace(path), nil)
			request.Header.Set("Authorization", "Bearer token")
			request.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
			reply := httptest.NewRecorder()
			servers[server].ServeHTTP(reply, request)
			// Ironic's 404 for a missing object has a faultstring. That for a missing route has none.
			return reply.Code != http.StatusMethodNotAllowed && (reply.Code != http.StatusNotFound || strings.Contains(reply.Body.String(), "faultstring"))
		}
		for server := range servers {
			equal(t, "a made-up route of "+server+" is served", served(server, http.MethodPost, "/api/v1/made-up"), false)
		}
		for line := range strings.Lines(readFile(t, dir, "routes.txt")) {
			route := strings.Fields(line)
			equal(t, strings.TrimSpace(line)+" is served", served(route[0], route[1], route[2]), true)
		}
	})
}

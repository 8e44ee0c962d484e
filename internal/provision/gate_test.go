package provision

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// walkProduct visits the source of every package that ships, apart from the fake. Reading
// the source finds a new verb or a new sender without anyone having to list it.
func walkProduct(t *testing.T, visit func(file string, node ast.Node)) {
	t.Helper()
	err := filepath.WalkDir("..", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "test" || entry.Name() == "fakeironic"):
			return fs.SkipDir
		case !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
		if err == nil {
			for node := range ast.Preorder(source) {
				visit(filepath.ToSlash(strings.TrimPrefix(file, ".."+string(filepath.Separator))), node)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func stringOf(node ast.Node) string {
	literal, isLiteral := node.(*ast.BasicLit)
	if !isLiteral {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value)
	return text
}

func TestEveryVerbIsClassified(t *testing.T) {
	var verbs []ironic.Verb
	walkProduct(t, func(file string, node ast.Node) {
		if spec, isValue := node.(*ast.ValueSpec); isValue && strings.HasPrefix(file, "ironic/") {
			if name, named := spec.Type.(*ast.Ident); named && name.Name == "Verb" && len(spec.Values) == 1 {
				verbs = append(verbs, ironic.Verb(stringOf(spec.Values[0])))
			}
		}
	})
	if !slices.Contains(verbs, ironic.VerbUndeploy) || !slices.Contains(verbs, ironic.VerbSoftReboot) {
		t.Fatalf("the client's verbs were not found, only %q", verbs)
	}
	for _, verb := range verbs {
		if plan.EffectOf(verb, false) == plan.Unclassified {
			t.Errorf("%q is not classified: add it to plan.EffectOf", verb)
		}
	}
}

func TestOnlyTheGateSendsVerbs(t *testing.T) {
	var senders, routes []string
	walkProduct(t, func(file string, node ast.Node) {
		if path, isList := node.(*ast.CompositeLit); isList && len(path.Elts) == 4 && stringOf(path.Elts[2]) == "states" && stringOf(path.Elts[3]) != "raid" {
			routes = append(routes, file)
		}
		if call, isCall := node.(*ast.CallExpr); isCall {
			// Content.Transition, which only builds a request, takes one argument.
			if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod && len(call.Args) > 1 && slices.Contains([]string{"Transition", "StartPower"}, method.Sel.Name) {
				senders = append(senders, file)
			}
		}
	})
	if want := []string{"provision/gate.go", "provision/gate.go"}; !slices.Equal(senders, want) {
		t.Errorf("verbs are sent from %q, and not only from the gate", senders)
	}
	if want := []string{"ironic/transition.go", "ironic/transition.go"}; !slices.Equal(routes, want) {
		t.Errorf("the routes for verbs are named in %q, and not only by Transition and StartPower", routes)
	}
}

func TestVerbWithoutAPermitNeverReachesTheClient(t *testing.T) {
	// The provisioner has no client, so a verb that passed would panic.
	h := new(Run).Host(&ironic.Node{})
	for verb, want := range map[ironic.Verb]string{
		ironic.VerbUndeploy: "the plan did not show that it would be undeployed",
		"unhold":            `does not know what "unhold" does`,
	} {
		if _, err := h.transition(t.Context(), Undeploy, ironic.Transition{Verb: verb}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", verb, err, want)
		}
	}
	if err := h.startPower(t.Context(), Settle, ironic.VerbReboot, 0); err == nil {
		t.Error("a reboot passed")
	}
}

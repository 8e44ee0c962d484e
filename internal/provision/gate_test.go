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

// clientVerbs returns every verb that the client declares.
func clientVerbs(t *testing.T) (verbs []ironic.Verb) {
	t.Helper()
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
	return verbs
}

func TestEveryVerbIsClassified(t *testing.T) {
	for _, verb := range clientVerbs(t) {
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
			// Content.Transition and Host.DetachVIF are not the client's, and take fewer arguments.
			if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod && len(call.Args) > 2 && slices.Contains([]string{"Transition", "StartPower", "StartSecureBoot", "DetachVIF"}, method.Sel.Name) {
				senders = append(senders, file)
			}
		}
	})
	if want := []string{"provision/gate.go", "provision/gate.go", "provision/gate.go", "provision/gate.go"}; !slices.Equal(senders, want) {
		t.Errorf("verbs are sent from %q, and not only from the gate", senders)
	}
	if want := []string{"ironic/transition.go", "ironic/transition.go", "ironic/transition.go"}; !slices.Equal(routes, want) {
		t.Errorf("the routes for verbs are named in %q, and not only by Transition, StartPower and StartSecureBoot", routes)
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

func TestNoVerbTakesARunningHostDownOutsideItsTurn(t *testing.T) {
	node := &ironic.Node{Status: ironic.Status{State: ironic.Active}}
	node.UUID = "uuid"
	// The run has no client, so a request that passed would panic.
	h := new(Run).Host(node)
	for _, verb := range clientVerbs(t) {
		if verb == ironic.VerbPowerOn || plan.EffectOf(verb, false) == plan.Harmless {
			continue
		}
		permit := plan.Policy{AllowWipe: true}.PermitOperation("uuid", plan.Operation{Verb: verb})
		permits := []plan.Permit{permit}
		if verb != ironic.VerbUndeploy {
			permits = append(permits, permit.WithoutTurn())
		}
		for _, h.Permit = range permits {
			_, err := h.transition(t.Context(), Settle, ironic.Transition{Verb: verb})
			for _, err := range []error{err, h.startPower(t.Context(), Settle, verb, 0), h.DetachVIF(t.Context(), "vif")} {
				if err == nil || !strings.Contains(err.Error(), "has not been given its turn") {
					t.Errorf("%s: got %v", verb, err)
				}
			}
		}
	}
}

func TestOnlyTheTurnOpensTheGateForARunningHost(t *testing.T) {
	var openers []string
	walkProduct(t, func(file string, node ast.Node) {
		selector, isSelector := node.(*ast.SelectorExpr)
		if !isSelector {
			return
		}
		owner, isField := selector.X.(*ast.SelectorExpr)
		if isField && ((owner.Sel.Name == "turns" && selector.Sel.Name == "Store") || (owner.Sel.Name == "Permit" && selector.Sel.Name == "WithoutTurn")) {
			openers = append(openers, file)
		}
	})
	if want := []string{"provision/turn.go", "provision/turn.go"}; !slices.Equal(openers, want) {
		t.Errorf("the gate is opened in %q, and not only by TakeTurn and Dismantle", openers)
	}
}

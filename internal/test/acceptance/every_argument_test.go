package acceptance_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/metalseed/terraform-provider-ironic/internal/provider"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// argumentValues maps arguments, such as "node.bmc.username", to HCL. "" leaves one out.
type argumentValues map[string]string

// argumentRow changes one argument under a deployed host. The change stays for the rows after it.
type argumentRow struct {
	argument, to string
	// with holds what has to change along with it.
	with argumentValues
	// plans maps resources to actions. The default is an update of the argument's own resource.
	plans map[string]string
	// wipes are the warnings that the plan must give, and verbs what Ironic must then receive.
	wipes, verbs []string
	// node and port hold values that the node, and its only port, must have afterwards.
	node, port fields
	// refused is part of the error, if the plan must fail. Such a change does not stay.
	refused string
	// fakeOnly says why the real Ironic cannot run the row.
	fakeOnly string
}

// argumentHost is a deployed host, and the rows that are applied to it in turn.
type argumentHost struct {
	label string
	// since is the minor number of the API version that the host needs, if any.
	since int
	start argumentValues
	rows  []argumentRow
}

func TestEveryArgumentHasARow(t *testing.T) {
	t.Parallel()
	server := providerserver.NewProtocol6(provider.New("test")())()
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	inSchema, inRows := map[string]bool{}, map[string]bool{}
	for name, schema := range schemas.ResourceSchemas {
		// A second name has the implementation of the first.
		collectBlockArguments(inSchema, strings.TrimSuffix(strings.TrimPrefix(name, "ironic_"), "_v1"), schema.Block)
	}
	for _, host := range argumentHosts {
		for _, row := range host.rows {
			inRows[row.argument] = true
		}
	}
	equal(t, "arguments that have a row", inRows, inSchema)
}

func collectBlockArguments(found map[string]bool, prefix string, block *tfprotov6.SchemaBlock) {
	collectArguments(found, prefix, block.Attributes)
	for _, nested := range block.BlockTypes {
		collectBlockArguments(found, prefix+"."+nested.TypeName, nested.Block)
	}
}

func collectArguments(found map[string]bool, prefix string, attributes []*tfprotov6.SchemaAttribute) {
	for _, attribute := range attributes {
		switch name := prefix + "." + attribute.Name; {
		case !attribute.Optional && !attribute.Required:
		case attribute.NestedType != nil:
			collectArguments(found, name, attribute.NestedType.Attributes)
		default:
			found[name] = true
		}
	}
}

// The hosts share a workspace, so that three Terraform commands serve a row of each.
func TestEveryArgumentChangesUnderADeployedHost(t *testing.T) {
	t.Parallel()
	ironic, images, mirror := testbed.New(t), argumentImages(t), argumentImages(t)
	w := workspace(t, "")
	w.RequireVersion("1.11.0", "write-only arguments")
	w.Write("provider.tf", providerBlock(ironic, bootstrapHost(images)))
	certificate := testbed.NewCertificate(t)
	w.Write("one.qcow2", argumentImage)
	w.Write("ca.pem", certificate.CertPEM)
	w.Write("key.pem", certificate.KeyPEM)

	var runs []*argumentRun
	for n, host := range argumentHosts {
		if !ironic.Offers(host.since) {
			t.Run(host.label, func(t *testing.T) { t.Skipf("this Ironic is older than API 1.%d", host.since) })
			continue
		}
		run := newArgumentRun(ironic, w, host, uint8(n), images, mirror)
		run.write(run.values)
		runs = append(runs, run)
	}
	apply(w)

	for len(runs) > 0 {
		for _, run := range runs {
			run.advance(t)
		}
		runs = slices.DeleteFunc(runs, func(run *argumentRun) bool { return run.row == nil })
		report := reportedApply(w, "")
		after := reportedPlan(w, "")
		for _, run := range runs {
			t.Run(run.row.argument, func(t *testing.T) { run.check(t, report, after) })
		}
		runs = slices.DeleteFunc(runs, func(run *argumentRun) bool { return len(run.rows) == 0 })
	}
}

func argumentImages(t testing.TB) *testbed.Images {
	t.Helper()
	images := emptyCache(t)
	images.AddAgent()
	for _, path := range argumentImagePaths {
		images.AddImage(path, argumentImage)
		images.Add(path+".sha256sum", argumentImageSHA256+"\n")
	}
	images.Add("/one.ign", "one")
	images.Add("/two.ign", "two")
	return images
}

// argumentRun is a host on its way through its rows.
type argumentRun struct {
	argumentHost
	ironic       *testbed.Ironic
	workspace    *testbed.Workspace
	name, spare  string
	placeholders *strings.Replacer
	values       argumentValues
	row          *argumentRow
	requestsSeen int
}

func newArgumentRun(ironic *testbed.Ironic, w *testbed.Workspace, host argumentHost, n uint8, images, mirror *testbed.Images) *argumentRun {
	run := &argumentRun{argumentHost: host, ironic: ironic, workspace: w, name: ironic.Name(host.label), values: maps.Clone(argumentDefaults)}
	maps.Copy(run.values, host.start)
	run.spare = ironic.Enrol(ironic.Name("spare-" + host.label))
	run.placeholders = strings.NewReplacer(
		"<label>", host.label, "<name>", run.name, "<spare>", run.spare, "<trait>", customTrait(ironic, host.label),
		"<mac1>", ironic.MAC(4*n), "<mac2>", ironic.MAC(4*n+1), "<mac3>", ironic.MAC(4*n+2),
		"<images>", images.URL, "<mirror>", mirror.URL, "<mirror port>", mirror.Port)
	return run
}

// advance writes the next row that can be applied, and deals with the rows before it that cannot.
func (r *argumentRun) advance(t *testing.T) {
	t.Helper()
	for r.row = nil; r.row == nil && len(r.rows) > 0; r.rows = r.rows[1:] {
		row, values := r.rows[0], maps.Clone(r.values)
		maps.Copy(values, row.with)
		values[row.argument] = row.to
		switch {
		case row.fakeOnly != "" && r.ironic.Fake == nil:
			t.Run(row.argument, func(t *testing.T) { t.Skip("fake only: " + row.fakeOnly) })
		case row.refused != "":
			r.write(values)
			mentions(t, refusedPlan(t, r.workspace, ""), row.refused, r.name)
		default:
			r.row, r.values = &row, values
		}
	}
	r.write(r.values)
	r.requestsSeen = len(r.ironic.Requests())
}

func (r *argumentRun) check(t *testing.T, report, after planReport) {
	resource, _, _ := strings.Cut(r.row.argument, ".")
	plans := r.row.plans
	if plans == nil {
		plans = map[string]string{resource: "update"}
	}
	equal(t, "planned actions", r.ownActions(report), plans)
	equal(t, "actions of the next plan", r.ownActions(after), nil)

	var wipes []string
	for _, wipe := range r.row.wipes {
		wipes = append(wipes, r.placeholders.Replace(wipe))
	}
	equal(t, "wipe warnings", slices.DeleteFunc(slices.Clone(report.wipes), func(wipe string) bool {
		return !strings.Contains(wipe, r.name)
	}), wipes)

	node := r.ironic.Node(strings.Trim(r.placeholders.Replace(r.values["node.name"]), `"`))
	var verbs []string
	for _, request := range r.ironic.Requests()[r.requestsSeen:] {
		if verb := request.Verb(); verb != "" && strings.Contains(request.Path, node.Text("uuid")) {
			verbs = append(verbs, verb)
		} else if verb != "" && strings.Contains(request.Path, r.spare) {
			verbs = append(verbs, "spare "+verb)
		}
	}
	equal(t, "verbs", verbs, r.row.verbs)

	want := fields{"provision_state": "active"}
	if r.values["node.maintenance"] != "true" {
		want["maintenance"] = "false"
	}
	maps.Copy(want, r.filledIn(r.row.node))
	holds(t, node, want)
	if r.row.port != nil {
		ports := r.ironic.Ports(node.Text("uuid"))
		if len(ports) != 1 {
			t.Fatalf("ports: %v", ports)
		}
		holds(t, ports[0], r.filledIn(r.row.port))
	}
}

func (r *argumentRun) filledIn(want fields) fields {
	filled := fields{}
	for path, value := range want {
		filled[path] = r.placeholders.Replace(value)
	}
	return filled
}

func (r *argumentRun) ownActions(report planReport) map[string]string {
	own := map[string]string{}
	for address, action := range report.actions {
		if resource, found := strings.CutSuffix(address, "."+r.label); found {
			own[strings.TrimPrefix(resource, "ironic_")] = action
		}
	}
	return own
}

func (r *argumentRun) write(values argumentValues) {
	var config strings.Builder
	_, resources := splitArguments(values)
	for resource, arguments := range resources {
		config.WriteString(block(fmt.Sprintf("resource %q %q", "ironic_"+resource, r.label), renderArguments(arguments)...))
	}
	r.workspace.Write(r.label+".tf", r.placeholders.Replace(config.String()))
}

// splitArguments returns the plain arguments as lines, and the others by their first name.
func splitArguments(values argumentValues) (lines []string, groups map[string]argumentValues) {
	groups = map[string]argumentValues{}
	for path, value := range values {
		switch first, rest, nested := strings.Cut(path, "."); {
		case value == "":
		case !nested:
			lines = append(lines, path+" = "+value)
		case groups[first] == nil:
			groups[first] = argumentValues{rest: value}
		default:
			groups[first][rest] = value
		}
	}
	return lines, groups
}

func renderArguments(values argumentValues) []string {
	shapes := map[string]string{"timeouts": "%s {\n%s\n}", "ports": "%s = [{\n%s\n}]", "firmware": "%s = [{\n%s\n}]"}
	lines, groups := splitArguments(values)
	for name, members := range groups {
		lines = append(lines, fmt.Sprintf(cmp.Or(shapes[name], "%s = {\n%s\n}"), name, strings.Join(renderArguments(members), "\n")))
	}
	return lines
}

package provider

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

type readyModel struct {
	URL        types.String `tfsdk:"url"`
	TCP        types.String `tfsdk:"tcp"`
	Command    types.List   `tfsdk:"command"`
	CACert     types.String `tfsdk:"ca_cert"`
	ClientCert types.String `tfsdk:"client_cert"`
	ClientKey  types.String `tfsdk:"client_key"`
	Insecure   types.Bool   `tfsdk:"insecure"`
	Timeout    types.String `tfsdk:"timeout"`
}

type rolloutModel struct {
	Group          types.String `tfsdk:"group"`
	MaxUnavailable types.String `tfsdk:"max_unavailable"`
	Before         types.List   `tfsdk:"before"`
	After          types.List   `tfsdk:"after"`
}

func commandAttribute(description string) schema.ListAttribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType,
		MarkdownDescription: description + " It is a program and its arguments, and runs on this machine with no shell. " +
			"It gets `IRONIC_NODE_NAME` and `IRONIC_NODE_UUID` in its environment. An error quotes the end of its output.",
	}
}

func readyAttribute() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "How this machine tells that the host serves: one of `url`, `tcp` and `command`. It must be the host's own, and only look, since it may run at any time. " +
			"A deploy or a turn ends once it has passed three times in a row, a second apart. Changing it touches no host.",
		Attributes: map[string]schema.Attribute{
			"url":         optionalString("An http or https URL that answers 2xx within 10 seconds. Redirects are not followed."),
			"tcp":         optionalString("A `HOST:PORT` that accepts a connection within 10 seconds."),
			"command":     commandAttribute("A command that exits with 0 within a minute."),
			"ca_cert":     optionalString("Certificates to trust for `url`, as PEM."),
			"client_cert": optionalString("A client certificate for `url`, as PEM."),
			"client_key":  schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "The key of `client_cert`, as PEM."},
			"insecure":    optionalBool("Skips the verification of the certificate of `url`."),
			"timeout":     optionalString("How long to wait for the check, for each hook, and for a group that makes no progress. Default: `30m`."),
		},
	}
}

func rolloutAttribute() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "How the host takes turns at going down. Without it, the hosts that one run takes down go one at a time. " +
			"See the [upgrade guide](../guides/upgrade.md).",
		Attributes: map[string]schema.Attribute{
			"group": optionalString("The group's name. Its members are all deployments with that name in this Ironic, in any configuration. " +
				"Default: the hosts that one run takes down. `before` and `after` need a name."),
			"max_unavailable": optionalString("How many members may be down at once: a number, or a percentage such as `25%`, which is rounded down to at least 1. " +
				"Default: 1."),
			"before": commandAttribute("A command for the start of the host's turn, such as a drain. If it fails, a host that serves keeps running. " +
				"`IRONIC_TURN_REASON` is `rebuild`, `reimage`, `service`, `reboot`, `power off` or `remove`."),
			"after": commandAttribute("A command for the end of the host's turn: once it is ready, or once it is down if it stays down. If it fails, the next apply runs it again. " +
				"`IRONIC_TURN_REASON` is as for `before`, or `deploy` after a first deploy."),
		},
	}
}

// rolloutSettings decodes ready and rollout. Unknown values count as unset.
func (m *deploymentModel) rolloutSettings(ctx context.Context, diags *diag.Diagnostics) (settings rollout.Settings) {
	if at := path.Root("rollout"); !m.Rollout.IsNull() && !m.Rollout.IsUnknown() {
		given := nested[rolloutModel](ctx, diags, m.Rollout)
		settings.HasRollout = true
		if !given.Group.IsUnknown() && !given.Group.IsNull() {
			var err error
			settings.Group, err = rollout.ParseGroup(text(given.Group))
			invalid(diags, at.AtName("group"), err)
		}
		settings.Budget = argument(diags, at.AtName("max_unavailable"), given.MaxUnavailable, rollout.ParseBudget)
		settings.Before = command(ctx, diags, at.AtName("before"), given.Before)
		settings.After = command(ctx, diags, at.AtName("after"), given.After)
		if given.Group.IsNull() && len(settings.Before)+len(settings.After) > 0 {
			invalid(diags, at, errors.New(`before and after need a group, by which a host that is removed is told from a cluster that is destroyed. Add a line such as group = "masters"`))
		}
	}
	if !m.Ready.IsNull() && !m.Ready.IsUnknown() {
		settings.Ready = nested[readyModel](ctx, diags, m.Ready).check(ctx, diags)
	}
	return settings
}

func (m readyModel) check(ctx context.Context, diags *diag.Diagnostics) rollout.Check {
	at := path.Root("ready")
	check := rollout.Check{
		URL:     argument(diags, at.AtName("url"), m.URL, rollout.ParseURL),
		TCP:     argument(diags, at.AtName("tcp"), m.TCP, rollout.ParseTCP),
		Command: command(ctx, diags, at.AtName("command"), m.Command),
		Timeout: argument(diags, at.AtName("timeout"), m.Timeout, rollout.ParseTimeout),
		TLS:     web.TLS{CACert: text(m.CACert), ClientCert: text(m.ClientCert), ClientKey: text(m.ClientKey), Insecure: m.Insecure.ValueBool()},
	}
	if !fullyKnown(ctx, m.URL, m.TCP, m.Command, m.CACert, m.ClientCert, m.ClientKey) {
		return check
	}
	kinds := slices.DeleteFunc([]bool{text(m.URL) != "", text(m.TCP) != "", !m.Command.IsNull()}, func(set bool) bool { return !set })
	switch {
	case len(kinds) != 1:
		invalid(diags, at, errors.New("set exactly one of url, tcp and command"))
	case check.TLS == (web.TLS{}):
	case !strings.HasPrefix(strings.ToLower(text(m.URL)), "https:"):
		invalid(diags, at, errors.New("ca_cert, client_cert, client_key and insecure are for an https url"))
	default:
		_, err := web.NewClient(check.TLS)
		invalid(diags, at, err)
	}
	return check
}

// command keeps its arguments exactly as they are given.
func command(ctx context.Context, diags *diag.Diagnostics, at path.Path, list types.List) (words []string) {
	if list.IsNull() || !fullyKnown(ctx, list) {
		return nil
	}
	for _, element := range list.Elements() {
		word, _ := element.(types.String)
		words = append(words, word.ValueString())
	}
	invalid(diags, at, rollout.CheckCommand(words))
	return words
}

package provider

import (
	"cmp"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/agentlog"
	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/planner"
	"github.com/metalseed/terraform-provider-ironic/internal/planrecord"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	defaultStartupSeconds = 300
	// maxSeconds is a week, the limit of every argument in seconds.
	maxSeconds = 7 * 24 * 60 * 60
)

var (
	parseOnLostHost = oneOf(plan.LostAdopt, plan.LostRedeploy)
	parseAgentFiles = oneOf(bootimage.GenericAgent, bootimage.AgentByArchitecture, bootimage.IronicsAgent)
)

type providerModel struct {
	BootstrapIP       types.String `tfsdk:"bootstrap_provisioning_ip"`
	BootstrapPort     types.Int64  `tfsdk:"bootstrap_http_port"`
	BootstrapScheme   types.String `tfsdk:"bootstrap_scheme"`
	AgentFiles        types.String `tfsdk:"agent_files"`
	URL               types.String `tfsdk:"url"`
	Inspector         types.String `tfsdk:"inspector"`
	Microversion      types.String `tfsdk:"microversion"`
	Timeout           types.Int64  `tfsdk:"timeout"`
	AuthStrategy      types.String `tfsdk:"auth_strategy"`
	Cloud             types.String `tfsdk:"cloud"`
	IronicUsername    types.String `tfsdk:"ironic_username"`
	IronicPassword    types.String `tfsdk:"ironic_password"`
	InspectorUsername types.String `tfsdk:"inspector_username"`
	InspectorPassword types.String `tfsdk:"inspector_password"`
	CACert            types.String `tfsdk:"ca_cert"`
	ClientCert        types.String `tfsdk:"client_cert"`
	ClientKey         types.String `tfsdk:"client_key"`
	Insecure          types.Bool   `tfsdk:"insecure"`
	CacheToken        types.String `tfsdk:"cache_token"`
	WaitForImages     types.Bool   `tfsdk:"wait_for_images"`
	AllowWipe         types.Bool   `tfsdk:"allow_wipe"`
	OnLostHost        types.String `tfsdk:"on_lost_host"`
}

// services builds what the resources share. While a plan does not know the
// whole configuration, there is no client.
func (m *providerModel) services(diags *diag.Diagnostics, version string, surroundings Surroundings, known bool) *services {
	scheme := setting(diags, "bootstrap_scheme", m.BootstrapScheme, bootimage.SchemeVariable, bootimage.ParseScheme)
	built := &services{
		unknown:         !known,
		bootstrapScheme: scheme,
		agentFiles:      argument(diags, path.Root("agent_files"), m.AgentFiles, parseAgentFiles),
		caches: &imagecache.Caches{
			Outside: !unlessFalse(m.WaitForImages), Log: logInfo,
			Token: setting(diags, "cache_token", m.CacheToken, "IRONIC_CACHE_TOKEN", verbatim),
		},
	}
	if text(m.BootstrapScheme) != "" {
		built.schemeArgument = scheme
	}
	built.bootstrapPort = built.cachePort(m.BootstrapPort)
	if scheme == bootimage.HTTPS {
		built.caches.TLSPort = built.bootstrapPort
	}
	built.tokenUnknown = m.CacheToken.IsUnknown()
	if m.BootstrapIP.IsUnknown() || m.BootstrapPort.IsUnknown() || m.BootstrapScheme.IsUnknown() || m.AgentFiles.IsUnknown() {
		built.bootstrapUnknown, built.schemeUnknown = true, m.BootstrapScheme.IsUnknown()
	} else if text(m.BootstrapIP) != "" {
		ip := argument(diags, path.Root("bootstrap_provisioning_ip"), m.BootstrapIP, bootimage.ParseIP)
		built.bootstrap = &bootimage.Host{IP: ip, Port: built.bootstrapPort, Scheme: scheme}
	}
	built.planner = &planner.Planner{
		Policy: plan.Policy{AllowWipe: unlessFalse(m.AllowWipe), OnLostHost: argument(diags, path.Root("on_lost_host"), m.OnLostHost, parseOnLostHost)},
		Caches: built.caches, Bootstrap: built.bootstrap, Record: planrecord.In(surroundings.DataDir),
	}
	// The client certificate and insecure are meant for Ironic, not for mirrors.
	trust := web.TLS{CACert: m.authorities(diags)}
	mirrors, err := web.NewClient(trust)
	if err != nil {
		diags.AddError("Invalid TLS settings", convert.Sentence(err))
		return built
	}
	built.caches.Web, built.caches.Mirrors = mirrors, mirrors
	if !known {
		return built
	}

	httpClient, err := web.NewClient(m.tls(trust, trust.CACert))
	if err != nil {
		diags.AddError("Invalid TLS settings", convert.Sentence(err))
		return built
	}
	if surroundings.Transport != nil {
		httpClient.Transport, built.caches.Mirrors.Transport = surroundings.Transport, surroundings.Transport
	}
	config := ironic.Config{
		Inspector:   setting(diags, "inspector", m.Inspector, "IRONIC_INSPECTOR_ENDPOINT", ironic.ParseEndpoint),
		Pinned:      setting(diags, "microversion", m.Microversion, "IRONIC_MICROVERSION", ironic.ParseVersion),
		StartupWait: defaultStartupSeconds * time.Second,
		HTTP:        httpClient,
		UserAgent:   "terraform-provider-ironic/" + version,
		Log:         logInfo,
		LogRequest:  logDebug,
	}
	if !m.Timeout.IsNull() {
		config.StartupWait = time.Duration(m.Timeout.ValueInt64()) * time.Second
	}
	m.access(diags, &config, built.bootstrap, trust.CACert)
	refusePlainLogin(diags, config.Endpoint)

	built.caches.Web = httpClient
	built.run = &provision.Run{Client: ironic.New(config), AwaitServed: built.awaitComputedURLs, CheckServed: built.planner.CheckServed, Images: built.planner}
	if built.bootstrap != nil && built.caches.Token != "" {
		built.run.AgentLog = agentlog.Client{URL: built.bootstrap.URL(""), Token: built.caches.Token, HTTP: httpClient}.Explain
	}
	built.run.HasCacheToken = built.caches.Token != ""
	built.run.Rollouts = &rollout.Coordinator{
		Members: built.run.Members, ChangeFounding: built.run.ChangeFounding,
		Probe: rollout.Probe, Commands: cmp.Or[rollout.Commands](surroundings.Commands, rollout.Processes{}), Log: logInfo,
	}
	if surroundings.Probe != nil {
		built.run.Rollouts.Probe = surroundings.Probe
	}
	built.planner.Client = built.run.Client
	return built
}

// setting parses an argument, or else its environment variable.
func setting[T any](diags *diag.Diagnostics, name string, value types.String, variable string, parse func(string) (T, error)) (parsed T) {
	if text(value) != "" {
		return argument(diags, path.Root(name), value, parse)
	}
	if given := usertext.Trim(os.Getenv(variable)); given != "" {
		var err error
		if parsed, err = parse(given); err != nil {
			diags.AddError("Invalid "+variable, convert.Sentence(err))
		}
	}
	return parsed
}

package provider

import (
	"cmp"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/provider/convert"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	authNone     = "noauth"
	authBasic    = "http_basic"
	authKeystone = "keystone"
)

var parseAuthStrategy = oneOf(authNone, authBasic, authKeystone)

// access says where Ironic is and how to be let in. Throughout, what the
// configuration says wins over a variable left in the shell.
func (m *providerModel) access(diags *diag.Diagnostics, config *ironic.Config, bootstrap *bootimage.Host, authorities string) {
	basic := basicAuth(m.IronicUsername, m.IronicPassword, "IRONIC")
	strategy := m.strategy(diags, basic)

	address := m.URL
	// A token is not sent to a guessed address when the catalogue has the real one.
	if text(address) == "" && bootstrap != nil && strategy != authKeystone {
		address = types.StringValue(bootstrap.IronicURL())
	}
	if text(address) != "" || text(m.Cloud) == "" {
		config.Endpoint = setting(diags, "url", address, "IRONIC_ENDPOINT", ironic.ParseEndpoint)
	}

	switch strategy {
	case authBasic:
		if basic.Username == "" || basic.Password == "" {
			diags.AddAttributeError(path.Root("auth_strategy"), "Missing credentials",
				fmt.Sprintf("%s needs ironic_username and ironic_password, or IRONIC_HTTP_BASIC_USERNAME and IRONIC_HTTP_BASIC_PASSWORD.", authBasic))
		}
		config.Auth = basic
	case authKeystone:
		if err := m.useCloud(config, bootstrap, authorities); err != nil {
			diags.AddError("Invalid cloud settings", convert.Sentence(err))
		}
	default:
		return
	}
	if own := basicAuth(m.InspectorUsername, m.InspectorPassword, "INSPECTOR"); own.Username != "" {
		config.InspectorAuth = own
	}
}

// strategy is keystone for any cloud, whose entry has the last word. It ignores OS_CLOUD, which is often set for other tools.
func (m *providerModel) strategy(diags *diag.Diagnostics, basic ironic.BasicAuth) string {
	if text(m.Cloud) != "" {
		return authKeystone
	}
	strategy := setting(diags, "auth_strategy", m.AuthStrategy, "IRONIC_AUTH_STRATEGY", parseAuthStrategy)
	if strategy == "" && basic.Username != "" {
		return authBasic
	}
	return strategy
}

// useCloud gives the API its own HTTP client, so that a cloud's TLS settings do not reach image servers.
func (m *providerModel) useCloud(config *ironic.Config, bootstrap *bootimage.Host, authorities string) error {
	cloud, err := ironic.LoadCloud(cmp.Or(text(m.Cloud), usertext.Trim(os.Getenv("OS_CLOUD"))))
	if err != nil {
		return err
	}
	config.Auth, config.Endpoint = cloud.Auth, cmp.Or(config.Endpoint, cloud.Endpoint)
	strategy := authNone
	switch cloud.Auth.(type) {
	case ironic.Keystone:
		strategy, config.InspectorAuth = authKeystone, cloud.Auth
	case ironic.BasicAuth:
		strategy = authBasic
	}
	if named := lowered(m.AuthStrategy); named != "" && named != authKeystone && named != strategy {
		return fmt.Errorf("the cloud is for %s, but auth_strategy is %s; remove one of the two", strategy, named)
	}
	if config.Endpoint == "" && bootstrap != nil && strategy != authKeystone {
		if config.Endpoint, err = ironic.ParseEndpoint(bootstrap.IronicURL()); err != nil {
			return err
		}
	}
	cloud.TLS.CACert = cmp.Or(cloud.TLS.CACert, authorities)
	config.HTTP, err = web.NewClient(m.tls(cloud.TLS, authorities))
	return err
}

// basicAuth drops only the line break that file() leaves on a password.
func basicAuth(username, password types.String, service string) ironic.BasicAuth {
	return ironic.BasicAuth{
		Username: cmp.Or(text(username), usertext.Trim(os.Getenv(service+"_HTTP_BASIC_USERNAME"))),
		Password: usertext.TrimSecret(cmp.Or(password.ValueString(), os.Getenv(service+"_HTTP_BASIC_PASSWORD"))),
	}
}

// ClientFromEnvironment returns the client that an empty provider block would have. url, if set, is its argument.
func ClientFromEnvironment(version, url string) (*ironic.Client, error) {
	var diags diag.Diagnostics
	built := (&providerModel{URL: convert.TextOrNull(url)}).services(&diags, version, Surroundings{}, true)
	if problems := diags.Errors(); len(problems) > 0 {
		return nil, fmt.Errorf("%s: %s", problems[0].Summary(), problems[0].Detail())
	}
	return built.run.Client, nil
}

package provider

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// authorities returns the PEM text of the CAs to trust beside the system's. A ca_cert that was written for a mirror
// must not hide the bootstrap host's CA, so both count.
func (m *providerModel) authorities(diags *diag.Diagnostics) string {
	pem, err := web.CACertFromEnvironment()
	if err != nil {
		diags.AddError("Invalid TLS settings", err.Error()+".")
	}
	return strings.TrimSpace(text(m.CACert) + "\n" + pem)
}

// tls lays the provider's arguments over other settings.
func (m *providerModel) tls(settings web.TLS, authorities string) web.TLS {
	if text(m.CACert) != "" {
		settings.CACert, settings.Insecure = authorities, false
	}
	if text(m.ClientCert) != "" || text(m.ClientKey) != "" {
		settings.ClientCert, settings.ClientKey = text(m.ClientCert), text(m.ClientKey)
	}
	if !m.Insecure.IsNull() {
		settings.Insecure = m.Insecure.ValueBool()
	}
	return settings
}

// refusePlainLogin fails for a plain URL of the very Ironic that the environment says has TLS. The first request
// would carry the login in the clear, and only then fail. A plain URL of another Ironic is the user's choice.
func refusePlainLogin(diags *diag.Diagnostics, endpoint string) {
	scheme, _ := bootimage.ParseScheme(os.Getenv(bootimage.SchemeVariable))
	used, err := url.Parse(endpoint)
	if err != nil || scheme != bootimage.HTTPS || used.Scheme != "http" {
		return
	}
	if described, err := web.ParseURL("IRONIC_ENDPOINT", os.Getenv("IRONIC_ENDPOINT")); err == nil && strings.EqualFold(described.Host, used.Host) {
		diags.AddError("Ironic's URL is not https", fmt.Sprintf(
			"%s is https, but Ironic would be asked at %s, so nothing was sent. Read the bootstrap host's provider.env into this shell, "+
				"and remove the url, bootstrap_scheme, --url or --scheme that says http. If this Ironic has no TLS, unset %[1]s.", bootimage.SchemeVariable, endpoint))
	}
}

// cachePort gives bootstrap_http_port its default. A configuration that spells out 80 means the web server's usual
// port, so it moves to 443 with the rest when the environment turns TLS on.
func (s *services) cachePort(configured types.Int64) int {
	port := int(configured.ValueInt64())
	if port == 0 || (port == bootimage.DefaultBootstrapPort && s.schemeArgument == "") {
		return s.bootstrapScheme.DefaultPort()
	}
	return port
}

package ironic

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/utils/v2/openstack/clientconfig"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Cloud is what OpenStack's client settings say about reaching Ironic.
type Cloud struct {
	// Auth is a Keystone, a BasicAuth or a NoAuth.
	Auth Auth
	// Endpoint is Ironic's URL, if the settings name it.
	Endpoint string
	TLS      web.TLS
}

// LoadCloud reads an entry of clouds.yaml or, without a name, the OS_*
// variables. It makes no network call.
func LoadCloud(name string) (Cloud, error) {
	read, source := cloudFromVariables, "the OS_* variables"
	if name != "" {
		read, source = func() (cloudSettings, error) { return cloudFromFile(name) }, fmt.Sprintf("cloud %q", name)
	}
	settings, err := read()
	var cloud Cloud
	if err == nil {
		cloud, err = settings.resolve()
	}
	if err != nil {
		return Cloud{}, fmt.Errorf("cannot use %s: %w", source, err)
	}
	return cloud, nil
}

// cloudSettings has the keys of a cloudEntry.
type cloudSettings map[string]string

func cloudFromVariables() (cloudSettings, error) {
	settings := cloudSettings{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			settings[strings.ToLower(strings.TrimPrefix(name, "OS_"))] = value
		}
	}
	if settings.text("auth_url") == "" {
		return nil, errors.New("OS_AUTH_URL is not set. Load an openrc file, or name an entry of clouds.yaml with cloud or OS_CLOUD")
	}
	// The provider has asked for Keystone, and a variable that was left for another tool must not weaken that.
	for _, key := range []string{"auth_type", "auth_plugin", "insecure", "verify"} {
		delete(settings, key)
	}
	return settings, nil
}

// text returns the first of the keys that is set.
func (s cloudSettings) text(keys ...string) string {
	for _, key := range keys {
		if value := usertext.Trim(s[key]); value != "" {
			return value
		}
	}
	return ""
}

// credential returns the first of the keys that is set, under auth or else beside it.
func (s cloudSettings) credential(keys ...string) string {
	for _, key := range keys {
		if value := s.text("auth."+key, key); value != "" {
			return value
		}
	}
	return ""
}

// secret falls back on the environment, where people often keep what they leave out of clouds.yaml.
func (s cloudSettings) secret(key string) string {
	return usertext.TrimSecret(cmp.Or(s["auth."+key], s[key], os.Getenv("OS_"+strings.ToUpper(key))))
}

// url fills in the region, which a profile leaves open.
func (s cloudSettings) url(text string) string {
	return strings.ReplaceAll(text, "{region_name}", s.text("region_name"))
}

func (s cloudSettings) flag(key string, otherwise bool) (bool, error) {
	switch strings.ToLower(s.text(key)) {
	case "":
		return otherwise, nil
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, fmt.Errorf("%s is neither true nor false. Give the path of an authority's certificate as cacert", key)
	}
}

var keystoneTypes = []string{"password", "v2password", "v3password", "token", "v2token", "v3token", "v3applicationcredential"}

func (s cloudSettings) resolve() (cloud Cloud, err error) {
	kind := strings.ToLower(s.text("auth_type", "auth_plugin"))
	if _, isSet := s["auth_type"]; !isSet && kind == "" {
		kind = "password"
	}
	endpoint := s.text("baremetal_endpoint_override", "baremetal_endpoint")
	switch {
	case slices.Contains(keystoneTypes, kind):
		cloud.Auth, err = s.keystone()
	case kind == "http_basic":
		login := BasicAuth{Username: s.credential("username", "user_name"), Password: s.secret("password")}
		if cloud.Auth, endpoint = login, cmp.Or(endpoint, s.credential("endpoint")); login.Username == "" || login.Password == "" {
			err = errors.New("its auth_type is http_basic, which needs username and password under auth")
		}
	case kind == "none" || kind == "noauth" || kind == "":
		cloud.Auth, endpoint = NoAuth{}, cmp.Or(endpoint, s.credential("endpoint"))
	default:
		err = fmt.Errorf("its auth_type %.40q is not supported. Use password, token, v3applicationcredential, http_basic or none", kind)
	}
	if err != nil {
		return Cloud{}, err
	}
	if endpoint != "" {
		if cloud.Endpoint, err = ParseEndpoint(s.url(endpoint)); err != nil {
			return Cloud{}, fmt.Errorf("baremetal_endpoint_override or endpoint: %w", err)
		}
	}
	cloud.TLS, err = s.tls()
	return cloud, err
}

func (s cloudSettings) tls() (settings web.TLS, _ error) {
	verify, verifyErr := s.flag("verify", true)
	insecure, insecureErr := s.flag("insecure", false)
	settings.Insecure = insecure || !verify
	for _, file := range []struct {
		key  string
		into *string
	}{{"cacert", &settings.CACert}, {"cert", &settings.ClientCert}, {"key", &settings.ClientKey}} {
		if path := s.text(file.key); path != "" {
			content, err := web.ReadPEMFile(underHome(path))
			if err != nil {
				return settings, fmt.Errorf("%s: %w", file.key, err)
			}
			*file.into = content
		}
	}
	settings.ClientKey = cmp.Or(settings.ClientKey, settings.ClientCert) // One file may hold both.
	return settings, cmp.Or(verifyErr, insecureErr)
}

func (s cloudSettings) keystone() (keystone Keystone, _ error) {
	keystone.region = s.text("baremetal_region_name", "region_name")
	given := cmp.Or(s.text("baremetal_endpoint_type", "baremetal_interface", "endpoint_type", "interface"), "public")
	switch kind := strings.TrimSuffix(strings.ToLower(given), "url"); kind {
	case "public", "internal", "admin":
		keystone.availability = gophercloud.Availability(kind)
	default:
		return keystone, fmt.Errorf("the interface %q is not public, internal or admin", given)
	}
	login := &clientconfig.AuthInfo{
		AuthURL: s.url(s.credential("auth_url")), Token: s.credential("token", "auth_token"),
		Username: s.credential("username", "user_name"), UserID: s.credential("user_id"), Password: s.secret("password"),
		ApplicationCredentialID: s.credential("application_credential_id"), ApplicationCredentialName: s.credential("application_credential_name"),
		ProjectName: s.credential("project_name", "tenant_name"), ProjectID: s.credential("project_id", "tenant_id"), SystemScope: s.credential("system_scope"),
		UserDomainName: s.credential("user_domain_name"), UserDomainID: s.credential("user_domain_id"),
		ProjectDomainName: s.credential("project_domain_name"), ProjectDomainID: s.credential("project_domain_id"),
		DomainName: s.credential("domain_name"), DomainID: s.credential("domain_id"), DefaultDomain: s.credential("default_domain", "default_domain_id"),
	}
	if login.AuthURL == "" {
		return keystone, errors.New("there is no auth_url. For an Ironic without Keystone, set auth_type to http_basic or none")
	}
	if login.ApplicationCredentialID != "" || login.ApplicationCredentialName != "" {
		login.ApplicationCredentialSecret = s.secret("application_credential_secret")
	}
	// Keystone takes a domain's ID or its name, and files often have both.
	if login.UserDomainID != "" {
		login.UserDomainName = ""
	}
	if login.ProjectDomainID != "" {
		login.ProjectDomainName = ""
	}
	// No environment variable can have the prefix "=", so the library reads none. Otherwise a project or token left in
	// the shell would replace the entry's own.
	credentials, err := clientconfig.AuthOptions(&clientconfig.ClientOpts{AuthInfo: login, EnvPrefix: "="})
	if err == nil {
		keystone.credentials, err = usableCredentials(*credentials)
	}
	return keystone, err
}

// usableCredentials settles on one way to log in, and refuses an incomplete one before any request.
func usableCredentials(given gophercloud.AuthOptions) (gophercloud.AuthOptions, error) {
	if _, err := ParseEndpoint(given.IdentityEndpoint); err != nil {
		return given, errors.New("auth_url is not a URL such as https://keystone.example.com:5000/v3, without credentials or a query")
	}
	if given.TokenID != "" || given.ApplicationCredentialSecret != "" {
		given.Password = ""
	} else if given.Password == "" {
		return given, errors.New("there is no password, application credential secret or token")
	} else if given.Username == "" && given.UserID == "" {
		return given, errors.New("there is a password, but neither username nor user_id")
	}
	// Logging in again is of no use with a token, because Keystone gives a new token the old one's expiry.
	given.AllowReauth = given.TokenID == ""
	return given, nil
}

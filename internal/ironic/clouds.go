package ironic

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/utils/v2/openstack/clientconfig"
	"gopkg.in/yaml.v3"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Cloud is what OpenStack's client settings say about reaching Ironic.
type Cloud struct {
	Auth Keystone
	TLS  web.TLS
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

type cloudSettings struct {
	*clientconfig.Cloud
	credentials *gophercloud.AuthOptions
	override    string
}

func cloudFromVariables() (cloudSettings, error) {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv("OS_" + name)) }
	if variable("AUTH_URL") == "" {
		return cloudSettings{}, errors.New("OS_AUTH_URL is not set. Load an openrc file, or name an entry of clouds.yaml with cloud or OS_CLOUD")
	}
	credentials, err := clientconfig.AuthOptions(nil)
	return cloudSettings{
		Cloud: &clientconfig.Cloud{
			RegionName: variable("REGION_NAME"), EndpointType: cmp.Or(variable("INTERFACE"), variable("ENDPOINT_TYPE")),
			CACertFile: variable("CACERT"), ClientCertFile: variable("CERT"), ClientKeyFile: variable("KEY"),
		},
		credentials: credentials,
		override:    variable("BAREMETAL_ENDPOINT_OVERRIDE"),
	}, err
}

// yamlQuote matches where the YAML parser quotes its input, which may be a password.
var yamlQuote = regexp.MustCompile("`.*`|'.*'")

func cloudFromFile(name string) (cloudSettings, error) {
	// No environment variable can have the prefix "=", so the library reads none. Otherwise a project or token left in
	// the shell would replace the entry's own.
	options := &clientconfig.ClientOpts{Cloud: name, EnvPrefix: "="}
	entry, err := clientconfig.GetCloudFromYAML(options)
	if errors.Is(err, os.ErrNotExist) {
		return cloudSettings{}, errors.New("there is no clouds.yaml at OS_CLIENT_CONFIG_FILE, in the working directory, in ~/.config/openstack or in /etc/openstack")
	}
	if err != nil {
		return cloudSettings{}, errors.New(yamlQuote.ReplaceAllString(err.Error(), Mask))
	}
	if entry.AuthType == "none" || entry.AuthType == "http_basic" {
		return cloudSettings{}, fmt.Errorf("its auth_type is %s, which does not use Keystone. Set the provider's url and auth_strategy instead of cloud", entry.AuthType)
	}
	credentials, err := clientconfig.AuthOptions(options)
	if err != nil {
		return cloudSettings{}, err
	}
	// People often keep the secret out of clouds.yaml, and give it in the environment.
	credentials.Password = cmp.Or(credentials.Password, os.Getenv("OS_PASSWORD"))
	if credentials.ApplicationCredentialID != "" || credentials.ApplicationCredentialName != "" {
		credentials.ApplicationCredentialSecret = cmp.Or(credentials.ApplicationCredentialSecret, os.Getenv("OS_APPLICATION_CREDENTIAL_SECRET"))
	}
	override, err := baremetalOverride(name)
	return cloudSettings{Cloud: entry, credentials: credentials, override: override}, err
}

// baremetalOverride reads Ironic's URL from an entry of clouds.yaml, because the library clientconfig does not
// know that key.
func baremetalOverride(name string) (string, error) {
	_, content, err := clientconfig.FindAndReadCloudsYAML()
	if err != nil {
		return "", err
	}
	var file struct {
		Clouds map[string]struct {
			Override string `yaml:"baremetal_endpoint_override"`
		} `yaml:"clouds"`
	}
	err = yaml.Unmarshal(content, &file)
	return file.Clouds[name].Override, err
}

func (s cloudSettings) resolve() (Cloud, error) {
	cloud := Cloud{TLS: web.TLS{Insecure: s.Verify != nil && !*s.Verify}}
	for _, file := range []struct {
		key, path string
		into      *string
	}{{"cacert", s.CACertFile, &cloud.TLS.CACert}, {"cert", s.ClientCertFile, &cloud.TLS.ClientCert}, {"key", s.ClientKeyFile, &cloud.TLS.ClientKey}} {
		if file.path == "" {
			continue
		}
		content, err := os.ReadFile(file.path)
		if err != nil {
			return Cloud{}, fmt.Errorf("%s: %w", file.key, err)
		}
		*file.into = string(content)
	}

	var err error
	if s.override != "" {
		if cloud.Auth.override, err = ParseEndpoint(s.override); err != nil {
			return Cloud{}, fmt.Errorf("baremetal_endpoint_override: %w", err)
		}
	}
	cloud.Auth.region = s.RegionName
	switch kind := cmp.Or(strings.TrimSuffix(strings.ToLower(s.EndpointType), "url"), "public"); kind {
	case "public", "internal", "admin":
		cloud.Auth.availability = gophercloud.Availability(kind)
	default:
		return Cloud{}, fmt.Errorf("the interface %q is not public, internal or admin", s.EndpointType)
	}
	cloud.Auth.credentials, err = usableCredentials(*s.credentials)
	return cloud, err
}

// usableCredentials settles on one way to log in, and refuses an incomplete one before any request.
func usableCredentials(given gophercloud.AuthOptions) (gophercloud.AuthOptions, error) {
	given.IdentityEndpoint = strings.TrimSpace(given.IdentityEndpoint)
	if _, err := ParseEndpoint(given.IdentityEndpoint); err != nil {
		return given, errors.New("auth_url is not a URL such as https://keystone.example.com:5000/v3, without credentials or a query")
	}
	if given.TokenID != "" || given.ApplicationCredentialSecret != "" {
		given.Password = ""
	} else if given.Password == "" {
		return given, errors.New("there is no password, application credential secret or token")
	}
	// Logging in again is of no use with a token, because Keystone gives a new token the old one's expiry.
	given.AllowReauth = given.TokenID == ""
	return given, nil
}

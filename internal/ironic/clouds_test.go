package ironic

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const keystoneLogin = "auth: {auth_url: 'https://id.invalid/v3', username: u, password: hunter2}"

// inCloudsFolder hides the user's own files and variables.
func inCloudsFolder(t *testing.T, files map[string]string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			t.Setenv(name, "")
		}
	}
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("HOME", folder)
	t.Setenv("XDG_CONFIG_HOME", folder)
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func describeCloud(cloud Cloud, err error) string {
	if err != nil {
		return err.Error()
	}
	login := fmt.Sprintf("%T%v", cloud.Auth, cloud.Auth)
	if keystone, is := cloud.Auth.(Keystone); is {
		given := keystone.credentials
		login = fmt.Sprintf("%s:%s project=%s at %s, %s in %s", given.Username, given.Password, given.TenantName, given.IdentityEndpoint, keystone.availability, keystone.region)
	}
	return fmt.Sprintf("%s, url=%s insecure=%t ca=%s", login, cloud.Endpoint, cloud.TLS.Insecure, cloud.TLS.CACert)
}

func TestCloudIsReadAsOpenStacksClientReadsIt(t *testing.T) {
	const regions = "regions: [west, {name: east, values: {interface: internal, auth: {username: e}}}], "
	for name, row := range map[string]struct{ entry, region, want string }{
		"the first region":        {regions + keystoneLogin, "", "u:hunter2 project= at https://id.invalid/v3, public in west,"},
		"a chosen region":         {regions + keystoneLogin, "east", "e:hunter2 project= at https://id.invalid/v3, internal in east,"},
		"a region that it lacks":  {regions + keystoneLogin, "north", "not one of its regions: west, east"},
		"one region":              {"region_name: west, " + keystoneLogin, "east", "in west,"},
		"regions between commas":  {"region_name: 'west,east', " + keystoneLogin, "", "in west,"},
		"regions that disagree":   {"region_name: east, " + regions + keystoneLogin, "", "Put the one that you mean first"},
		"Ironic's own region":     {"region_name: west, baremetal_region_name: east, baremetal-interface: adminURL, " + keystoneLogin, "", "admin in east,"},
		"older names":             {"tenant-name: p, username: u, auth: {auth-url: 'https://id.invalid', password: 0123}", "", "u:0123 project=p"},
		"a profile":               {"profile: site, auth: {username: u, password: p}", "", "at https://north.invalid, public in north,"},
		"Bifrost":                 {"auth_type: http_basic, endpoint: 'http://a.invalid:6385', auth: {username: u, password: p}, cacert: ~/ca.pem", "", "BasicAuth{u p}, url=http://a.invalid:6385/v1/ insecure=false ca=PEM"},
		"Metal3":                  {"auth_type: none, baremetal_endpoint_override: 'https://a.invalid', verify: no", "", "NoAuth{}, url=https://a.invalid/v1/ insecure=true"},
		"None, and insecure":      {"auth_type: None, auth: {endpoint: 'https://a.invalid'}, insecure: True", "", "NoAuth{}, url=https://a.invalid/v1/ insecure=true"},
		"no password":             {"auth_type: http_basic, auth: {username: u}", "", "needs username and password"},
		"a password in brackets":  {"auth_type: http_basic, auth: {username: u, password: [hunter2]}", "", "put it in quotes"},
		"no user":                 {"auth: {auth_url: 'https://id.invalid', password: hunter2}", "", "neither username nor user_id"},
		"a federated login":       {"auth_type: v3oidcpassword, " + keystoneLogin, "", "is not supported"},
		"a path in place of true": {"verify: ca.pem, " + keystoneLogin, "", "as cacert"},
	} {
		t.Run(name, func(t *testing.T) {
			inCloudsFolder(t, map[string]string{
				"clouds.yml": "clouds:\n  lab: {" + row.entry + "}\n", "ca.pem": "PEM",
				"clouds-public.yaml": "public-clouds: {site: {regions: [north], auth: {auth_url: 'https://{region_name}.invalid'}}}",
			})
			t.Setenv("OS_REGION_NAME", row.region)
			cloud, err := LoadCloud("lab")
			if got := describeCloud(cloud, err); !strings.Contains(got, row.want) || (err != nil && strings.Contains(got, "hunter2")) {
				t.Errorf("got %s, want %s", got, row.want)
			}
		})
	}
}

func TestCloudTakesAnchorsAndSecureYAMLInAnyEncoding(t *testing.T) {
	const secure = `{"clouds": {"lab": {"auth": {"password": "p"}, "baremetal_endpoint_override": "http://a.invalid"}}}`
	inCloudsFolder(t, map[string]string{
		"clouds.yaml": "\ufeffclouds:\r\n  base: &base\r\n    auth_type: http_basic\r\n    auth: {username: u}\r\n  lab:\r\n    <<: *base\r\n",
		"elsewhere":   "\xff\xfe" + strings.Join(strings.Split(secure, ""), "\x00") + "\x00",
	})
	t.Setenv("OS_CLIENT_SECURE_FILE", "elsewhere")
	if got := describeCloud(LoadCloud("lab")); !strings.Contains(got, "BasicAuth{u p}, url=http://a.invalid/v1/") {
		t.Errorf("got %s", got)
	}
}

func FuzzCloudEntry(f *testing.F) {
	f.Add("clouds: {lab: &a {regions: [a, {name: b, values: *a}], auth: *a}}")
	f.Add("clouds: {lab: {region_name: 'a,b', " + keystoneLogin + "}}")
	f.Fuzz(func(t *testing.T, content string) {
		clouds, err := decodeClouds(strings.NewReader(content), "clouds")
		entry := cloudEntry{}
		if err != nil || entry.add(clouds["lab"]) != nil || entry.chooseRegion() != nil {
			return
		}
		if _, nested := entry["auth"]; nested {
			t.Error("auth was not taken apart")
		}
	})
}

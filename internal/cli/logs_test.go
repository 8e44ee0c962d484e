package cli

import (
	"strings"
	"testing"
)

func TestLogsFollowTheBootstrapScheme(t *testing.T) {
	t.Setenv("IRONIC_CACHE_TOKEN", "t")
	t.Setenv("IRONIC_ENDPOINT", "http://172.22.0.2:6385")
	t.Setenv("IRONIC_BOOTSTRAP_SCHEME", " HTTPS\r")
	for flags, want := range map[logsFlags]string{
		{}:                              "https://172.22.0.2",
		{url: "http://172.22.0.3:6385"}: "https://172.22.0.3",
		{cacheURL: "http://172.22.0.3"}: "http://172.22.0.3",
	} {
		if client, err := flags.client(); client.URL != want || err != nil {
			t.Errorf("%+v: got %q, %v", flags, client.URL, err)
		}
	}
}

func TestLogsAreAskedOfIronicsHost(t *testing.T) {
	for _, test := range []struct {
		token, endpoint string
		flags           logsFlags
		want            string
	}{
		{"t", "http://172.22.0.2:6385/v1", logsFlags{}, "http://172.22.0.2"},
		{"t", "http://172.22.0.2:6385/v1", logsFlags{url: "https://me:pw@[2001:db8::2]:6385"}, "https://[2001:db8::2]"},
		{"t", "http://[2001:db8::2]/v1\r\n", logsFlags{}, "http://[2001:db8::2]"},
		{"t", "", logsFlags{cacheURL: "http://172.22.0.2:8080"}, "http://172.22.0.2:8080"},
		{"t", "", logsFlags{cacheURL: "172.22.0.2"}, "--cache-url must start with http:// or https://"},
		{"t", "", logsFlags{}, "set IRONIC_ENDPOINT or give --cache-url, to say where the bootstrap host is"},
		{" ", "http://172.22.0.2:6385", logsFlags{}, "IRONIC_CACHE_TOKEN is not set"},
	} {
		t.Setenv("IRONIC_CACHE_TOKEN", test.token)
		t.Setenv("IRONIC_ENDPOINT", test.endpoint)
		if client, err := test.flags.client(); client.URL != test.want && (err == nil || !strings.HasPrefix(err.Error(), test.want)) {
			t.Errorf("%+v: got %q, %v", test, client.URL, err)
		}
	}
}

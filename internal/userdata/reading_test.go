package userdata

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// archive has the form that the data source cloudinit_config gives. Its arguments are each part's type and text.
func archive(typesAndTexts ...string) string {
	text := "Content-Type: multipart/mixed; boundary=\"MIMEBOUNDARY\"\nMIME-Version: 1.0\r\n\r\n"
	for i := 0; i+1 < len(typesAndTexts); i += 2 {
		text += "--MIMEBOUNDARY\r\nContent-Transfer-Encoding: 7bit\r\nContent-Type: " + typesAndTexts[i] + "\r\nMime-Version: 1.0\r\n\r\n" + typesAndTexts[i+1] + "\r\n"
	}
	return text + "--MIMEBOUNDARY--\r\n"
}

// readings has, for each text, its program and then words of its error or its warning.
var readings = []struct {
	text           string
	program        Program
	broken, unread string
}{
	{text: "hello"},
	{text: "{}"},
	{text: "role: web\n"},
	{text: `{"tool": {"ignition": {}}}`},
	{text: "<powershell>\necho hush\n</powershell>"},
	{text: "#ps1_sysnative\necho hush"},
	{text: "apiVersion: v1\nkind: Pod\n"},

	{text: "#cloud-config", program: CloudInit},
	{text: "\n  #Cloud-Config\n  a: b\n", program: CloudInit},
	{text: cloud + "---\na: b\na: c\n...\n", program: CloudInit},
	{text: cloud + `{"a": "\ud83d\ude00"}`, program: CloudInit},
	{text: cloud + `{"a": "b\/c"}`, program: CloudInit},
	{text: cloud + "%YAML 1.2\n---\na: !!binary aGk=\n", program: CloudInit},
	{text: cloud + "a: |\n  Content-Type: multipart/mixed\n  MIME-Version: 1.0\n", program: CloudInit},
	{text: "## template: jinja\n" + cloud + "a: {{ b }}\n{% if c %}", program: CloudInit},
	{text: "#!/bin/sh\ncat <<E\n#cloud-config\nE", program: CloudInit},
	{text: cloud + "a: |\n  \tb\n", program: CloudInit},
	{text: cloud + "a: |\n  b\tc\n  \td\ne: 'f\tg' #\th\n", program: CloudInit},
	{text: "#cloud-config\ra: b\r", program: CloudInit},
	{text: "#include\nhttps://example.com/a", program: CloudInit},
	{text: "#cloud-config-archive\n- content: a", program: CloudInit},
	{text: archive("text/cloud-config", "a: b", "text/plain", "#!/bin/sh\ntrue", "text/x-own", "a: [b"), program: CloudInit},
	{text: strings.TrimSuffix(archive("text/cloud-config", "a: b"), "--MIMEBOUNDARY--\r\n"), program: CloudInit},
	{text: ignition, program: Ignition},
	{text: `{"ignition": {"version": "3.6.0-experimental"}}`, program: Ignition},
	{text: talos + "\n---\napiVersion: v1alpha1\nkind: A", program: Talos},

	{text: cloud + "a: b\n c: hush\n", program: CloudInit, broken: "near line 3"},
	{text: cloud + "password: *hush\n", program: CloudInit, broken: "does not parse"},
	{text: cloud + "password: !hush\n", program: CloudInit, broken: "line 2 for a tag"},
	{text: cloud + "password: !!hush\n", program: CloudInit, broken: "line 2 for a tag"},
	{text: cloud + "hostname: {{ hush }}\n", program: CloudInit, broken: "## template: jinja"},
	{text: cloud + "a: b\n---\nc: hush\n", program: CloudInit, broken: "several YAML documents"},
	{text: cloud + "- hush\n", program: CloudInit, broken: "holds a list"},
	{text: archive("text/plain", "#!/bin/sh", "text/cloud-config", "a: [hush"), program: CloudInit, broken: "in part 2"},
	{text: strings.Replace(archive("text/cloud-config", "a: hush"), "MIMEBOUNDARY", "other", 1), program: CloudInit, broken: "without parts"},
	{text: "{\"ignition\": {\"version\": \"3.2.0\"},\n\"hush\": 1,}", program: Ignition, broken: "on line 2"},
	{text: ignition[:40], program: Ignition, broken: "on line 1"},
	{text: `{"ignition": {"version": "3.2"}}`, program: Ignition, broken: "ignition.version"},
	{text: "// hush\n" + ignition, program: Ignition, broken: "on line 1"},
	{text: strings.Replace(ignition, "420", `"0644"`, 1), program: Ignition, broken: "storage.files.mode has the wrong type"},
	{text: strings.Replace(talos, " ", "\u00a0", 1), program: Talos, broken: "does not parse"},
	{text: `{"ignition": {}}`, program: Ignition, broken: "ignition.version"},
	{text: talos + "\n   token: hush", program: Talos, broken: "near line 4"},

	{text: "---\n" + cloud + "a: hush", program: CloudInit, unread: "first line is exactly"},
	{text: "# hush\n\n" + cloud, program: CloudInit, unread: "first line is exactly"},
	{text: "# cloud-config\na: hush", program: CloudInit, unread: "first line is exactly"},
	{text: "#cloud_config\r\na: hush", program: CloudInit, unread: "first line is exactly"},
	{text: "##template:jinja\n" + cloud, program: CloudInit, unread: "first line is exactly"},
	{text: `"ssh_authorized_keys": ["hush"]`, program: CloudInit, unread: "no header"},
	{text: `#cloud-config"password": "hush"`, program: CloudInit, unread: "line break"},
	{text: "\n#!/bin/sh\nhush", program: CloudInit, unread: "cannot be run"},
	{text: "# hush\n#!/bin/sh\n", program: CloudInit, unread: "very start"},
	{text: archive("text/plain", "password: hush"), program: CloudInit, unread: "in part 1"},
	{text: "\n" + archive("text/cloud-config", "a: hush"), program: CloudInit, unread: "very start"},
	{text: "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nhush\n--b--", program: CloudInit, unread: "MIME-Version"},
	{text: strconv.Quote(cloud + "a: hush"), program: CloudInit, unread: "one quoted string"},
	{text: strconv.Quote(ignition), program: Ignition, unread: "one quoted string"},
	{text: "variant: fcos\nversion: 1.5.0\n", program: Ignition, unread: "Butane"},
	{text: "ignition:\n  version: 3.2.0\n", program: Ignition, unread: "only JSON"},
	{text: `{"passwd": {"users": []}}`, program: Ignition, unread: "only JSON"},
	{text: "machine:\n  token: hush\n", program: Talos, unread: "patch"},
	{text: cloud + "a: hush\t\n", program: CloudInit, unread: "a tab"},
	{text: cloud + "a: echo\thush\nb: \"\\t\"", program: CloudInit, unread: "a tab"},
	{text: "#!/bin/sh\rhush\r", program: CloudInit, unread: "CR alone"},
	{text: "```yaml\n" + cloud + "a: hush\n```", unread: "Markdown"},
	{text: "./hush/master.ign\n", unread: "file(…)"},
	{text: "https://example.com/?token=hush", unread: "user_data_url"},
	{text: base64gzip("hush\x00"), unread: "other than text"},
}

func TestReadingsNameTheFaultAndQuoteNothing(t *testing.T) {
	says := func(got, want string) bool {
		return (got == "") == (want == "") && strings.Contains(got, want) && !strings.Contains(got, "hush")
	}
	for _, row := range readings {
		for _, data := range []string{row.text, "\ufeff" + strings.ReplaceAll(Identity(row.text), "\n", "\r\n"), base64gzip(row.text)} {
			got, broken := Read(data), ""
			if got.Broken != nil {
				broken = got.Broken.Error()
			}
			if got.Program != row.program || !says(broken, row.broken) || !says(got.Unread, row.unread) {
				t.Errorf("%q as %.20q: got %+v", row.text, data, got)
			}
		}
	}
}

func TestUserDataThatNamesTheHost(t *testing.T) {
	for text, want := range map[string]bool{
		cloud + "hostname: a":                                                    true,
		cloud + `"fqdn": "a.example"`:                                            true,
		cloud + "other:\n  hostname: a":                                          false,
		"---\n" + cloud + "hostname: a":                                          false,
		base64gzip(archive("text/cloud-config", "hostname: a")):                  true,
		"## template: jinja\n" + cloud + "fqdn: {{ v1.local_hostname }}.example": false,
		strings.Replace(ignition, "/b", "/etc/hostname", 1):                      true,
		ignition:                                false,
		talos + "\n  network:\n    hostname: a": true,
		talos + "\n---\nkind: HostnameConfig\nhostname: a":  true,
		talos + "\n---\nkind: HostnameConfig\nauto: stable": false,
	} {
		if Read(text).NamesHost != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func TestHostName(t *testing.T) {
	long := strings.Repeat("a", 62)
	for nodeName, want := range map[string]string{
		"master-0": "master-0", "Web1.example.com": "Web1.example.com", "rack_1~node_2": "rack-1-node-2", "_a..b_.": "a.b",
		"": "", "~": "", long + "-b": long, long + ".example": long,
	} {
		if got := HostName(nodeName); got != want {
			t.Errorf("%q: got %q, want %q", nodeName, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, row := range readings {
		f.Add(row.text)
		f.Add(inBase64(row.text))
	}
	hostName := regexp.MustCompile(`^([A-Za-z0-9]([A-Za-z0-9.-]{0,62}[A-Za-z0-9])?)?$`)
	f.Fuzz(func(t *testing.T, data string) {
		text, err := Unpack(data)
		if err == nil && Check(data) == nil && Check(ForHost(data)) != nil {
			t.Errorf("%q unpacks to what cannot be sent", data)
		}
		if packed, plain := fmt.Sprint(Read(base64gzip(data))), fmt.Sprint(Read(data)); err == nil && text == data && isText(data) && packed != plain {
			t.Errorf("%q reads as %s, and packed as %s", data, plain, packed)
		}
		if !hostName.MatchString(HostName(data)) {
			t.Errorf("%q gives the host name %q", data, HostName(data))
		}
	})
}

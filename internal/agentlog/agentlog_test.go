package agentlog

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	node  = "0a1b2c3d-0000-4000-8000-00000000000a"
	other = "0a1b2c3d-0000-4000-8000-00000000000b"
	token = "the-token"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pack takes names and contents in turn.
func pack(t testing.TB, files ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	members := tar.NewWriter(zipper)
	for file := range slices.Chunk(files, 2) {
		must(t, members.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))}))
		_, err := members.Write([]byte(file[1]))
		must(t, err)
	}
	must(t, errors.Join(members.Close(), zipper.Close()))
	return packed.Bytes()
}

func store(t *testing.T, dir, prefix string, at time.Time, journal string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, prefix+"_"+at.UTC().Format(nameTime)+".tar.gz"), pack(t, "journal", journal), 0o600))
}

func serve(t *testing.T, dir, serverToken string) Client {
	t.Helper()
	server := httptest.NewServer(Serve(t.Context(), dir, serverToken, http.NotFoundHandler(), slog.New(slog.DiscardHandler)))
	t.Cleanup(server.Close)
	return Client{URL: server.URL + "/", Token: serverToken, HTTP: server.Client()}
}

func TestNewestLogOfTheNodeIsServed(t *testing.T) {
	dir, now := t.TempDir(), time.Now().Truncate(time.Second)
	store(t, dir, node, now.Add(-time.Hour), "older")
	store(t, dir, node+"_a_name_"+other+"_cleaning", now, "1 ERROR root [-] newest, token=hush")
	store(t, dir, other+"_"+node, now.Add(time.Hour), "another node's")
	client := serve(t, dir, token+"\r\n")

	log, err := client.Newest(t.Context(), strings.ToUpper(node))
	if err != nil || !log.Collected.Equal(now) || log.Text != "==> journal <==\n1 ERROR root [-] newest, token=******\n\n" {
		t.Errorf("got %+v, %v", log, err)
	}
	if lines := client.Explain(t.Context(), node, now.Add(-time.Second)); !slices.Equal(lines, []string{"newest, token=******"}) {
		t.Errorf("a log of this work gives %q", lines)
	}
	if lines := client.Explain(t.Context(), node, now); lines != nil {
		t.Errorf("a log of earlier work gives %q", lines)
	}
}

func TestLogIsRefusedWithItsCause(t *testing.T) {
	dir := t.TempDir()
	store(t, dir, node, time.Now(), "private")
	good := serve(t, dir, token)
	wrong := good
	wrong.Token = "another"
	for _, test := range []struct {
		client     Client
		node, says string
	}{
		{wrong, node, "refuses the token"},
		{serve(t, dir, ""), node, "refuses the token"},
		{serve(t, "", token), node, "with --agent-logs"},
		{serve(t, dir+"/missing", token), node, ErrNoLog.Error()},
		{good, other, ErrNoLog.Error()},
		{good, "../" + filepath.Base(dir) + "/" + node, "answers 400"},
		{good, "*", "answers 400"},
		{good, "", "answers 400"},
	} {
		if log, err := test.client.Newest(t.Context(), test.node); err == nil || !strings.Contains(err.Error(), test.says) || log.Text != "" {
			t.Errorf("%q: got %+v, %v, want %q", test.node, log, err, test.says)
		}
	}
}

func TestOldLogsAreRemovedAndNothingElse(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	for n := range mostPerNode + 2 {
		store(t, dir, node, now.Add(-time.Duration(n)*time.Hour), "")
	}
	store(t, dir, other, now.Add(-lifetime+time.Hour), "")
	store(t, dir, other, now.Add(-lifetime-time.Hour), "")
	store(t, dir, "mine", now.Add(-2*lifetime), "")
	must(t, removeOld(dir, now))

	files, _ := os.ReadDir(dir)
	left, err := listArchives(dir)
	if err != nil || len(files) != mostPerNode+2 || len(left) != mostPerNode+1 || now.Sub(left[0].collected) > time.Minute || now.Sub(left[mostPerNode].collected) > lifetime {
		t.Errorf("left are %v, %v", files, err)
	}
}

func TestSecretsAreRemoved(t *testing.T) {
	for line, want := range map[string]string{
		`Command line: ro ipa-agent-token=hush rootpwd="$6$hush" ipa-debug=1`:     `Command line: ro ipa-agent-token=****** rootpwd=****** ipa-debug=1`,
		`{'agent_secret_token': 'hu\'sh', 'image_server_password': "a hush", 'n'`: `{'agent_secret_token': ******, 'image_server_password': ******, 'n'`,
		`body: "{\"Password\": \"a hush\"}"`:                                      `body: "{\"Password\": ******`,
		`'credentials': {'user': 'hush'}`:                                         `'credentials': ******`,
		`args: {'configdrive': {'meta_data': {}, 'x': 'hush'}}`:                   `args: {'configdrive': ******`,
		`headers {'Authorization': 'Basic hush'}`:                                 `headers {'Authorization': ******`,
		`download image from https://me:hu@sh@mirror/os.raw?sig=hush&x=1 failed`:  `download image from https://******@mirror/os.raw?****** failed`,
		`Max retries exceeded with url: /os.raw?X-Amz-Signature=hush (Caused by`:  `Max retries exceeded with url: /os.raw?****** (Caused by`,
		`bad data H4sIAAAAAAAAhushhushhushhush== here`:                            `bad data ****** here`,
		"-----BEGIN EC PRIVATE KEY-----\nhush\n-----END EC PRIVATE KEY----- next": "****** next",
		`Is /dev/sda there? An invalid token was received.`:                       `Is /dev/sda there? An invalid token was received.`,
	} {
		if got := redact(line + "\nnext line\n"); got != want+"\nnext line\n" {
			t.Errorf("%s\ngives %s", line, got)
		}
	}
}

func TestTellingLinesAreTheErrorsWithoutTheirTracebacks(t *testing.T) {
	const at = "Jan 01 00:00:00 agent ironic-python-agent[7]: "
	const stamp = at + "2026-01-01 00:00:00.000 7 "
	journal := strings.Join([]string{
		stamp + "ERROR root [-] Retrying",
		stamp + "DEBUG ironic_python_agent.utils [-] Unexpected error while running command.",
		"      Stderr: 'harmless'",
		"Jan 01 00:00:00 agent kernel: I/O error, dev sda, sector 0 op 0x1:(WRITE)",
		"Jan 01 00:00:00 agent kernel: I/O error, dev sda, sector 8 op 0x1:(WRITE)",
		stamp + "ERROR root [-] Retrying",
		stamp + "ERROR ironic_python_agent.extensions.base [-] Command failed: prepare_image\x1b[2J",
		"      Command: qemu-img convert",
		at + "Exit code: 1",
		at + "Stderr: 'No space left on device'",
		"Stderr: ''",
		stamp + "ERROR ironic_python_agent.extensions.base Traceback (most recent call last):",
		stamp + "ERROR ironic_python_agent.extensions.base [Errno 5] in a traceback",
	}, "\n")
	want := []string{"kernel: I/O error, dev sda", "Retrying", "Command failed: prepare_image [2J", "Command: qemu-img convert", "Stderr: 'No space left on device'"}
	if got := tellingLines(journal); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}

	const noDisk = ": ironic_python_agent.errors.DeviceNotFound: No suitable device"
	repeated := stamp + "ERROR root [-] Error dispatching: No suitable device" + noDisk + "\n" + stamp + "ERROR root [-] Error in write_image" + noDisk +
		"\n" + stamp + "ERROR root [-] Error in sync: oslo.errors.Timeout: 5 s"
	if got := tellingLines(repeated); !slices.Equal(got, []string{"Error dispatching: No suitable device", "Error in sync: oslo.errors.Timeout: 5 s"}) {
		t.Errorf("got %q", got)
	}

	var many strings.Builder
	for n := range 100 {
		fmt.Fprintln(&many, stamp+"ERROR root [-] number", n)
	}
	if got := tellingLines(many.String()); len(got) != mostTellingLines || got[len(got)-1] != "number 99" {
		t.Errorf("got %q", got)
	}
}

func TestBadArchiveGivesWhatCanBeRead(t *testing.T) {
	whole := pack(t, "journal", "first\n", "wtmp", "\x00binary", "df", "second")
	if got := unpack(bytes.NewReader(whole)); got != "==> journal <==\nfirst\n\n==> df <==\nsecond\n\n" {
		t.Errorf("got %q", got)
	}
	if got := unpack(strings.NewReader("this is no archive")); got != "==> The rest is missing: gzip: invalid header <==\n" {
		t.Errorf("got %q", got)
	}
	huge := pack(t, "journal", "first\n", "core", string(make([]byte, maxUnpackedBytes)), "df", "second")
	if got := unpack(bytes.NewReader(huge)); got != "==> journal <==\nfirst\n\n==> The rest is missing: the archive holds over 32 MiB <==\n" {
		t.Errorf("got %.200q", got)
	}
}

// FuzzLog plants a token after any text, and also reads that text as an archive.
func FuzzLog(f *testing.F) {
	f.Add("1 ERROR root [-] password='a' http://a@b/c?d")
	f.Add(string(pack(f, "journal", "text")))
	f.Fuzz(func(t *testing.T, text string) {
		tellingLines(unpack(strings.NewReader(text)))
		if got := unpack(bytes.NewReader(pack(t, "journal", text+"\nipa-agent-token=planted"))); strings.Contains(got, "planted") && !strings.Contains(text, "planted") {
			t.Errorf("got %q", got)
		}
	})
}

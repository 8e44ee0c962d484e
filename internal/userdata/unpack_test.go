package userdata

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.String()
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func base64gzip(text string) string { return inBase64(gzipped(text)) }

var packings = map[string]func(string) string{
	"base64encode":           inBase64,
	"base64gzip":             base64gzip,
	"gzip":                   gzipped,
	"base64 twice":           func(text string) string { return inBase64(inBase64(text)) },
	"base64 of base64gzip":   func(text string) string { return inBase64(base64gzip(text)) },
	"base64gzip twice":       func(text string) string { return base64gzip(base64gzip(text)) },
	"a BOM inside and out":   func(text string) string { return "\ufeff" + base64gzip("\ufeff"+text) },
	"base64 with no padding": func(text string) string { return strings.TrimRight(inBase64(text), "=") },
	"base64 in lines": func(text string) string {
		return regexp.MustCompile(".{1,20}").ReplaceAllString(base64gzip(text), "  $0\r\n")
	},
	"base64 of UTF-16": func(text string) string {
		return inBase64("\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00")
	},
}

func TestEveryPackingOfEveryFormatGivesItsText(t *testing.T) {
	for name, pack := range packings {
		for _, text := range []string{cloud + "a: b\n", "#!/bin/sh\ntrue\n", ignition, talos, archive("text/cloud-config", "a: b"), "---\n" + cloud} {
			packed := pack(text)
			if got, err := Unpack(packed); got != text || err != nil || !IsPacked(packed) || IsPacked(text) {
				t.Errorf("%s of %q gives %q, %v", name, text, got, err)
			}
			if Meaning(packed) != Meaning(text) || !slices.Contains(Spellings(packed), Identity(packed)) {
				t.Errorf("%s of %q is not compared by its text, or an earlier release's digest of it is lost", name, text)
			}
		}
	}
}

func TestOtherDataIsUnpackedOnlyIfItIsTextInGzip(t *testing.T) {
	for _, data := range []string{"", "\n", "hello", "test", "two words", inBase64("a token"), inBase64("dGVzdA=="), base64gzip("a\x00tar"), base64gzip("\xff")} {
		if got, err := Unpack(data); got != data || err != nil {
			t.Errorf("%q gives %q, %v", data, got, err)
		}
	}
	for _, text := range []string{"", "hello", "<powershell>", inBase64("a token"), inBase64("dGVzdA==")} {
		if got, err := Unpack(base64gzip(text)); got != text || err != nil {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestWhatCannotBeUnpackedIsBroken(t *testing.T) {
	whole := base64gzip(cloud + "a: b\n")
	for _, row := range [][2]string{
		{whole[:len(whole)-8], "cut short"},
		{whole[:20] + "…", "cut short"},
		{base64gzip(cloud + strings.Repeat("a", MaxBytes)), "limit of 16 MiB"},
		{base64gzip(cloud + "a: caf\xe9"), "not UTF-8"},
		{inBase64(cloud + "a: caf\xe9"), "not UTF-8"},
		{base64gzip(base64gzip(base64gzip(whole))), "too many layers"},
	} {
		if err := Read(row[0]).Broken; err == nil || !strings.Contains(err.Error(), row[1]) {
			t.Errorf("%.40q: got %v, want %q", row[0], err, row[1])
		}
	}
}

func TestFetchedDataIsUnpacked(t *testing.T) {
	for name, pack := range packings {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, pack(ignition)) }))
		if got, err := (Source{URL: server.URL}).Fetch(t.Context()); got != ignition {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		server.Close()
	}
}

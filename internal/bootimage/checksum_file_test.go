package bootimage

import (
	"regexp"
	"strings"
	"testing"
)

var (
	someMD5    = strings.Repeat("ab", 16)
	someSHA256 = strings.Repeat("cd", 32)

	checksumFiles = []string{
		someMD5,
		"\uFEFF# made today\r\n" + strings.ToUpper(someMD5) + "\r\n\r\n",
		someMD5 + "  my os\n",
		strings.Repeat("0", 32) + "  other\n" + someMD5 + " *my os\n",
		"SHA256 (my os) = " + someSHA256 + "\nMD5 (my os) = " + someMD5,
	}
)

func TestParseChecksumFile(t *testing.T) {
	for _, content := range checksumFiles {
		if got, err := ParseChecksumFile(content, "my os", MD5); got != someMD5 {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
	for _, test := range [][2]string{
		{"\n", "empty"},
		{"<html>Not found</html>", "web page"},
		{someSHA256, "32 hex digits, not 64"},
		{"pending", "hex digits only"},
		{someMD5 + "  ./my os", `no md5 digest for "my os"`},
		{strings.Repeat("a", MaxChecksumFileBytes+1), "limit"},
	} {
		_, err := ParseChecksumFile(test[0], "my os", MD5)
		wantError(t, test[0], err, test[1])
	}
}

func TestParseSHA256(t *testing.T) {
	if got, err := ParseSHA256(" SHA256:" + strings.ToUpper(someSHA256) + "\n"); got != someSHA256 {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := ParseSHA256(someMD5)
	wantError(t, someMD5, err, "64 hex digits")
}

func TestParseAlgorithm(t *testing.T) {
	for text, want := range map[string]Algorithm{"MD5": MD5, " SHA-256 ": SHA256} {
		if got, err := ParseAlgorithm(text); got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	_, err := ParseAlgorithm("sha1")
	wantError(t, "sha1", err, "md5 or sha256")
}

func FuzzParseChecksumFile(f *testing.F) {
	for _, content := range checksumFiles {
		f.Add(content, "my os")
	}
	md5Digest := regexp.MustCompile(`^[0-9a-f]{32}$`)
	f.Fuzz(func(t *testing.T, content, name string) {
		if digest, err := ParseChecksumFile(content, name, MD5); err == nil && !md5Digest.MatchString(digest) {
			t.Errorf("%q is not an MD5 digest", digest)
		}
	})
}

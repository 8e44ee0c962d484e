package bootimage

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var (
	someSHA512  = strings.Repeat("ef", 64)
	fillDigests = strings.NewReplacer("<md5>", someMD5, "<sha1>", strings.Repeat("12", 20), "<sha256>", someSHA256, "<sha512>", someSHA512,
		"<other256>", strings.Repeat("0", 64), "<other512>", strings.Repeat("0", 128))
)

// vendorLists are in the form that each vendor publishes, with made-up digests, for v2/os.raw.xz.
var vendorLists = map[string]struct {
	list string
	want Algorithm
}{
	"Debian":    {"<other512>  os.json\n<other512>  os.raw\n<sha512>  os.raw.xz\n", SHA512},
	"Ubuntu":    {"<other256> *os.manifest\n<sha256> *os.raw.xz\n<other256> *os.raw.xz.zsync\n", SHA256},
	"Rocky":     {"# os.raw.xz: 611 bytes\nSHA256 (os.raw.xz) = <sha256>\n# os.latest.xz: 611 bytes\nSHA256 (os.latest.xz) = <other256>\n", SHA256},
	"AlmaLinux": {"<other256>  os-latest.raw.xz\n<sha256>  os.raw.xz\n", SHA256},
	"openSUSE":  {"<sha256> os.raw.xz\n", SHA256},
	"Flatcar":   {"# MD5 HASH\n<md5>  os.raw.xz\n# SHA1 HASH\n<sha1>  os.raw.xz\n# SHA512 HASH\n<sha512>  os.raw.xz\n", SHA512},
	"Talos":     {"<other256>  _out/os.iso\n<sha256>  _out/os.raw.xz\n", SHA256},
	"RHCOS":     {"<other256>  live-os.raw.xz\n<sha256>  os.raw.xz\n<sha256>  os.raw.xz\n", SHA256},
	"Fedora": {"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n# os.raw.xz: 611 bytes\nSHA256 (os.raw.xz) = <sha256>\n" +
		"-----BEGIN PGP SIGNATURE-----\n\n<other256>\n=AbCd\n-----END PGP SIGNATURE-----\n", SHA256},

	"Gentoo": {"# BLAKE2B HASH\n<other512>  os.raw.xz\n# SHA512 HASH\n<sha512>  os.raw.xz\n# BLAKE2B HASH\n<other512>  os.raw.xz\n", SHA512},

	"shasum --portable": {"<sha256> ?os.raw.xz\n", SHA256},
	"a digest alone":    {"<sha512>\n", SHA512},
	"standard input":    {"<sha256>  -\n", SHA256},
	"OpenSSL":           {"SHA3-256(os.raw.xz)= <other256>\nSHA2-256(os.raw.xz)= <sha256>\n", SHA256},
	"several folders":   {"<other256>  ./v1/os.raw.xz\n<sha256>  ./v2/os.raw.xz\n", SHA256},
	"MD5SUMS":           {"<md5>\tos.raw.xz\n", MD5},
}

func listedSource(tb testing.TB) Source {
	source, err := ParseSource("https://m/v2/os.raw.xz?token=hush")
	if err != nil {
		tb.Fatal(err)
	}
	return source
}

func TestFindInListReadsEachVendorsForm(t *testing.T) {
	for vendor, test := range vendorLists {
		list, want := fillDigests.Replace(test.list), Digest{test.want, fillDigests.Replace("<" + string(test.want) + ">")}
		savedOnWindows := "\uFEFF" + strings.NewReplacer("\n", " \r\n", want.Hex, strings.ToUpper(want.Hex)).Replace(list)
		fromPowerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(savedOnWindows)
		for _, content := range []string{list, savedOnWindows, fromPowerShell, strings.ReplaceAll(list, "\n", "\r"), strings.TrimSpace(list)} {
			if got, err := FindInList(content, listedSource(t)); got != want {
				t.Errorf("%s: got %v, %v from %q", vendor, got, err, content)
			}
		}
	}
}

func TestFindInListRefuses(t *testing.T) {
	for _, test := range [][2]string{
		{"<sha256>  other\n<sha256>  os.raw\n", `no digest for that file; the nearest name that it has is "os.raw"`},
		{"<sha256>  os.raw.xz\n<other256> *os.raw.xz\n", "two SHA-256 digests"},
		{"<sha256>  os.raw.xz\n<sha512>  os.raw.xz\n<other512>  os.raw.xz\n", "two SHA-512 digests"},
		{"<sha256>  a/os.raw.xz\n<other256>  b/os.raw.xz\n", "two SHA-256 digests"},
		{"<sha256>\n<other256>\n", "no line of the form"},
		{"abc  os.raw.xz\n", "no line of the form"},
		{"<!DOCTYPE html>", "web page"},
		{strings.Repeat("\n", MaxChecksumFileBytes+1), "limit"},
	} {
		_, err := FindInList(fillDigests.Replace(test[0]), listedSource(t))
		wantError(t, test[0], err, test[1])
	}
}

func FuzzFindInList(f *testing.F) {
	for _, test := range vendorLists {
		f.Add(fillDigests.Replace(test.list))
	}
	f.Fuzz(func(t *testing.T, content string) {
		digest, err := FindInList(content, listedSource(t))
		if err == nil && (len(digest.Hex) != digestLengths[digest.Algorithm] || !strings.Contains(strings.ToLower(content), digest.Hex)) {
			t.Errorf("%v is not a digest of the list", digest)
		}
	})
}

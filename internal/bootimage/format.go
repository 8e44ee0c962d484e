package bootimage

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
)

// SniffBytes is how much of a file Sniff needs. The signature of an ISO comes only after 32 KiB.
const SniffBytes = 36 << 10

// Format is what a file is. It is "" for content that has no known signature.
type Format string

// The formats that callers tell apart.
const (
	Gzip  Format = "gzip"
	XZ    Format = "xz"
	Zstd  Format = "zstd"
	Bzip2 Format = "bzip2"
	Tar   Format = "tar"
	Cpio  Format = "cpio"
	ISO   Format = "iso"
	// ErrorPage is a web page or an error message that a server sends in place of a file.
	ErrorPage Format = "error page"
)

type formatKind int

const (
	otherKind formatKind = iota
	containerKind
	diskKind
)

// signatures are in order of precedence: a kernel and an ISO may also have a boot sector.
var signatures = []struct {
	format Format
	kind   formatKind
	offset int
	magic  string
}{
	{Gzip, containerKind, 0, "\x1f\x8b\x08"},
	{XZ, containerKind, 0, "\xfd7zXZ\x00"},
	{Zstd, containerKind, 0, "\x28\xb5\x2f\xfd"},
	{Zstd, containerKind, 0, "\x50\x2a\x4d\x18"}, // pzstd starts with a frame that is skipped.
	{Bzip2, containerKind, 4, "1AY&SY"},
	{Tar, containerKind, 257, "ustar"},
	{Cpio, containerKind, 0, "07070"},
	{"zip", containerKind, 0, "PK\x03\x04"},
	{"7z", containerKind, 0, "7z\xbc\xaf\x27\x1c"},
	{"rar", containerKind, 0, "Rar!\x1a\x07"},
	{"lz4", containerKind, 0, "\x04\x22\x4d\x18"},
	{"lz4", containerKind, 0, "\x02\x21\x4c\x18"},
	{"lzip", containerKind, 0, "LZIP"},
	{"lzma", containerKind, 0, "\x5d\x00\x00"},
	{"lzop", containerKind, 0, "\x89LZO\x00"},
	{"compress", containerKind, 0, "\x1f\x9d\x90"},
	{"ar", containerKind, 0, "!<arch>\n"},
	{"rpm", containerKind, 0, "\xed\xab\xee\xdb"},
	{"cab", containerKind, 0, "MSCF\x00\x00\x00\x00"},
	{"kernel", otherKind, 514, "HdrS"},
	{"qcow2", diskKind, 0, "QFI\xfb"},
	{"vmdk", diskKind, 0, "KDMV"},
	{"vhdx", diskKind, 0, "vhdxfile"},
	{"vhd", diskKind, 0, "conectix"},
	{ISO, diskKind, 32769, "CD001"},
	{"raw", diskKind, 510, "\x55\xaa"},
	{"raw", diskKind, 1080, "\x53\xef"}, // An ext4 partition.
	{"raw", diskKind, 0, "XFSB"},
}

var (
	markupOrJSON = regexp.MustCompile(`^\x{FEFF}?\s*(<[!?A-Za-z]|\{\s*")`)
	refusal      = regexp.MustCompile(`(?i)^\W*([45]\d\d\b|error\b|version https://git-lfs)|not found|forbidden|denied|unauthori[sz]ed|unavailable`)
)

// Sniff tells a file's format from its first SniffBytes, or from all of a shorter one.
func Sniff(head []byte) Format {
	for _, known := range signatures {
		if len(head) > known.offset && bytes.HasPrefix(head[known.offset:], []byte(known.magic)) {
			return known.format
		}
	}
	if strings.HasPrefix(http.DetectContentType(head), "text/") && (markupOrJSON.Match(head) || (len(head) < SniffBytes && refusal.Match(head))) {
		return ErrorPage
	}
	return ""
}

// IsContainer reports whether the format holds other files, so that it cannot boot from a disk.
func (f Format) IsContainer() bool { return f.kind() == containerKind }

// IsDisk reports whether the format is that of a disk, a partition or a CD.
func (f Format) IsDisk() bool { return f.kind() == diskKind }

func (f Format) kind() formatKind {
	for _, known := range signatures {
		if known.format == f {
			return known.kind
		}
	}
	return otherKind
}

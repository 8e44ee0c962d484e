package bootimage

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
)

// SniffBytes is how much of a file Sniff needs. The signature of Btrfs comes only after 64 KiB.
const SniffBytes = 68 << 10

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
	QCOW2 Format = "qcow2"
	// Raw is a whole disk, with its partition table.
	Raw Format = "raw"
	// Partition is one file system with no partition table, and QCOW2Partition the same inside a qcow2.
	Partition      Format = "raw partition"
	QCOW2Partition Format = "qcow2 partition"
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
	{"kernel", otherKind, 56, "ARM\x64"},
	{"kernel", otherKind, 0, "\x7fELF"},
	{"squashfs", otherKind, 0, "hsqs"},
	{"qcow", diskKind, 0, "QFI\xfb\x00\x00\x00\x01"},
	{QCOW2, diskKind, 0, "QFI\xfb"},
	{"qed", diskKind, 0, "QED\x00"},
	{"vdi", diskKind, 64, "\x7f\x10\xda\xbe"},
	{"vmdk", diskKind, 0, "# Disk DescriptorFile"},
	{"vmdk", diskKind, 0, "KDMV"},
	{"vhdx", diskKind, 0, "vhdxfile"},
	{"vhd", diskKind, 0, "conectix"},
	{ISO, diskKind, 32769, "CD001"},
	{Raw, diskKind, 510, "\x55\xaa"},
	{Partition, diskKind, 1080, "\x53\xef"}, // ext4
	{Partition, diskKind, 0, "XFSB"},
	{Partition, diskKind, 65600, "_BHRfS_M"},
	{Partition, diskKind, 0, "LUKS\xba\xbe"},
	// Boot code may begin with these two letters, so they come after the partition table.
	{"EFI program", otherKind, 0, "MZ"},
}

var (
	markupOrJSON = regexp.MustCompile(`^\x{FEFF}?\s*(<[!?A-Za-z]|\{\s*")`)
	refusal      = regexp.MustCompile(`(?i)^\W*([45]\d\d\b|error\b|version https://git-lfs)|not found|forbidden|denied|unauthori[sz]ed|unavailable`)
)

// Sniff tells a file's format from its first SniffBytes, or from all of a shorter one.
func Sniff(head []byte) Format {
	for _, known := range signatures {
		if len(head) > known.offset && bytes.HasPrefix(head[known.offset:], []byte(known.magic)) {
			if known.format == Raw && len(mbrEntries(head)) == 0 {
				return Partition // FAT and NTFS end their first sector as a partition table does.
			}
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
func (f Format) IsDisk() bool { return f.kind() == diskKind || f.IsPartition() }

// IsPartition reports whether the format is that of one file system, which does not boot as a whole disk.
func (f Format) IsPartition() bool { return f == Partition || f == QCOW2Partition }

// IsRaw reports whether the file holds the very bytes that go onto the disk.
func (f Format) IsRaw() bool { return f == Raw || f == Partition }

func (f Format) kind() formatKind {
	for _, known := range signatures {
		if known.format == f {
			return known.kind
		}
	}
	return otherKind
}

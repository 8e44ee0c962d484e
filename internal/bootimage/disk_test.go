package bootimage

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// made returns a file that qemu-img made from a disk of 256 KiB. Those called head are only its first bytes.
func made(tb testing.TB, name string) []byte {
	tb.Helper()
	packed, err := os.ReadFile(filepath.Join("testdata", name+".gz"))
	if err != nil {
		tb.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		tb.Fatal(err)
	}
	content, _ := io.ReadAll(unpacked)
	return content
}

func with(size int, parts map[int]string) []byte {
	content := make([]byte, size)
	for offset, part := range parts {
		copy(content[offset:], part)
	}
	return content
}

func littleEndian(number uint64) string { return string(binary.LittleEndian.AppendUint64(nil, number)) }

// gptDisk has one partition, which ends at 1 MiB.
func gptDisk(size, sector int) []byte {
	return with(size, map[int]string{
		450: "\xee", 458: "\xff\xff\xff\xff", 510: "\x55\xaa", sector: "EFI PART", sector + 72: littleEndian(2), sector + 80: "\x80", sector + 84: "\x80",
		2*sector + 40: littleEndian(uint64(1<<20/sector - 1)), //nolint:gosec // It is positive.
	})
}

func judge(content []byte) (Format, error) {
	file := bytes.NewReader(content)
	return Identify(file), cmp.Or(CheckHeader(readHead(file)), CheckWhole(file, file.Size()))
}

func TestImagesAreJudgedFromTheirHeaders(t *testing.T) {
	mbr, iso := map[int]string{450: "\x83", 454: "\x01", 458: "\x07", 510: "\x55\xaa"}, map[int]string{32769: "CD001", isoBlocksOffset: "\x20"}
	qcow2, convert := made(t, "disk.qcow2"), "qemu-img convert -f "
	for name, test := range map[string]struct {
		content []byte
		format  Format
		fault   string
	}{
		"qcow2":              {qcow2, QCOW2, ""},
		"qcow2 with zlib":    {made(t, "zlib.qcow2"), QCOW2, ""},
		"qcow2 with zstd":    {made(t, "zstd.qcow2"), QCOW2, ""},
		"qcow2 of ext4":      {made(t, "partition.qcow2"), QCOW2Partition, ""},
		"half a qcow2":       {qcow2[:len(qcow2)/2], QCOW2, "only a part of a qcow2"},
		"qcow2 less its end": {qcow2[:len(qcow2)-64<<10], QCOW2, "only a part of a qcow2"},
		"qcow2's magic":      {[]byte("QFI\xfb and text"), QCOW2, "header is damaged"},
		"blank qcow2":        {made(t, "blank.qcow2"), QCOW2, "no partition table"},
		"overlay":            {made(t, "overlay.qcow2"), QCOW2, "a backing file, which Ironic cannot write. Convert it with: " + convert + "qcow2"},
		"data file":          {made(t, "datafile.qcow2"), QCOW2, "external data file"},
		"extended_l2":        {made(t, "extended.qcow2"), QCOW2, "extended_l2"},
		"vmdk":               {made(t, "head.vmdk"), "vmdk", convert + "vmdk -O qcow2"},
		"vhdx":               {made(t, "head.vhdx"), "vhdx", convert + "vhdx"},
		"vhd":                {made(t, "head.vpc"), "vhd", convert + "vpc"},
		"vdi":                {made(t, "head.vdi"), "vdi", convert + "vdi"},
		"qed":                {made(t, "head.qed"), "qed", convert + "qed"},
		"qcow":               {made(t, "head.qcow"), "qcow", convert + "qcow "},
		"MBR":                {with(4096, mbr), Raw, ""},
		"MBR, cut":           {with(4095, mbr), Raw, "it has 4095 bytes, and its own tables need 4096"},
		"GPT":                {gptDisk(1<<20, 512), Raw, ""},
		"GPT, cut":           {gptDisk(1<<19, 512), Raw, "need 1048576"},
		"GPT of 4 KiB, cut":  {gptDisk(1<<19, 4096), Raw, "need 1048576"},
		"ISO":                {with(64<<10, iso), ISO, ""},
		"ISO, cut":           {with(40<<10, iso), ISO, "need 65536"},
		"FAT":                {with(512, map[int]string{446: "Not a system disk", 510: "\x55\xaa"}), Partition, ""},
		"Btrfs":              {with(SniffBytes, map[int]string{65600: "_BHRfS_M"}), Partition, ""},
		"text":               {[]byte("an operating system"), "", ""},
	} {
		if format, err := judge(test.content); format != test.format || (err == nil) != (test.fault == "") || !strings.Contains(fmt.Sprint(err), test.fault) {
			t.Errorf("%s: got %q, %v", name, format, err)
		}
	}
}

// FuzzJudge looks for a panic in the parsers of headers and tables.
func FuzzJudge(f *testing.F) {
	f.Add(made(f, "partition.qcow2"))
	f.Add(gptDisk(2048, 512))
	f.Fuzz(func(_ *testing.T, content []byte) { _, _ = judge(content) })
}

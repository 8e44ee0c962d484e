package bootimage

import (
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// These are the bits of a qcow2 header's incompatible features.
const (
	qcow2Dirty    = 1 << 0
	qcow2Corrupt  = 1 << 1
	qcow2DataFile = 1 << 2
	qcow2Zstd     = 1 << 3
)

// These are the parts of an entry in a qcow2's tables.
const (
	qcow2OffsetMask = 0x00ff_ffff_ffff_fe00
	qcow2Compressed = 1 << 62
	qcow2Zeros      = 1
)

const (
	// maxQCOW2TableBytes bounds the tables that are read. It is enough for a full disk of 2 TiB.
	maxQCOW2TableBytes = 256 << 20
	// maxQCOW2TopEntries is QEMU's own limit for the top table.
	maxQCOW2TopEntries = 4 << 20
)

// qcow2 is an image whose top table lists tables, which in turn list the clusters of the disk.
type qcow2 struct {
	file                  io.ReaderAt
	clusterBits           uint32
	topOffset, topEntries uint64
	zstd                  bool
}

// openQCOW2 refuses what the safety check of Ironic and its agent refuses, and what they could not read.
func openQCOW2(head []byte, file io.ReaderAt) (qcow2, error) {
	header, order := field(head, 0, 80), binary.BigEndian
	image := qcow2{file: file, clusterBits: order.Uint32(header[20:]), topEntries: uint64(order.Uint32(header[36:])), topOffset: order.Uint64(header[40:])}
	var features uint64
	version := order.Uint32(header[4:])
	if version == 3 {
		features = order.Uint64(header[72:])
	}
	image.zstd = features&qcow2Zstd != 0

	var fault string
	switch {
	case version < 2 || version > 3 || image.clusterBits < 9 || image.clusterBits > 21 || image.topEntries > maxQCOW2TopEntries:
		return image, errors.New("it starts as a qcow2 image, but its header is damaged. Copy or build it again")
	case order.Uint64(header[8:]) != 0:
		fault = "a backing file"
	case order.Uint32(header[32:]) != 0:
		fault = "encryption"
	case features&qcow2DataFile != 0:
		fault = "an external data file"
	case features&qcow2Corrupt != 0:
		fault = "the mark of corruption"
	case features&^(qcow2Dirty|qcow2Zstd) != 0:
		fault = "a feature such as extended_l2"
	default:
		return image, nil
	}
	return image, fmt.Errorf("it is a qcow2 image with %s, which Ironic cannot write. %s", fault, convertAdvice("qcow2"))
}

func (q qcow2) clusterBytes() uint64 { return 1 << q.clusterBits }

func (q qcow2) from(offset uint64) io.Reader {
	const anyLength = 1 << 56
	return io.NewSectionReader(q.file, int64(offset%anyLength), anyLength)
}

// table has zeros for the entries that lie past the file's end.
func (q qcow2) table(offset, entries uint64) (table []uint64) {
	content := make([]byte, 8*entries)
	_, _ = io.ReadFull(q.from(offset), content) // neededBytes reports a table that is cut.
	for entry := range slices.Chunk(content, 8) {
		table = append(table, binary.BigEndian.Uint64(entry))
	}
	return table
}

func (q qcow2) clusterOffset(entry uint64) uint64 {
	if entry&qcow2Compressed != 0 {
		return entry & (1<<(62-(q.clusterBits-8)) - 1)
	}
	if entry&qcow2Zeros != 0 {
		return 0
	}
	return entry & qcow2OffsetMask
}

// neededBytes returns how far into the file the tables point. Only a cluster's first byte counts, as QEMU may leave the last one short.
func (q qcow2) neededBytes() uint64 {
	needed, read := q.topOffset+8*q.topEntries, uint64(0)
	for _, top := range q.table(q.topOffset, q.topEntries) {
		offset := top & qcow2OffsetMask
		if offset == 0 || read > maxQCOW2TableBytes {
			continue
		}
		needed, read = max(needed, offset+q.clusterBytes()), read+q.clusterBytes()
		for _, entry := range q.table(offset, q.clusterBytes()/8) {
			needed = max(needed, q.clusterOffset(entry)+1)
		}
	}
	return needed
}

// guestHead returns the first SniffBytes of the disk inside the image. What cannot be read stays zeros.
func (q qcow2) guestHead() []byte {
	head, perTable := make([]byte, SniffBytes), q.clusterBytes()/8
	for index := uint64(0); index*q.clusterBytes() < SniffBytes && index/perTable < q.topEntries; index++ {
		table := q.table(q.topOffset+8*(index/perTable), 1)[0] & qcow2OffsetMask
		if entry := q.table(table+8*(index%perTable), 1)[0]; table != 0 && q.clusterOffset(entry) != 0 {
			q.readCluster(entry, head[index*q.clusterBytes():min((index+1)*q.clusterBytes(), SniffBytes)])
		}
	}
	return head
}

func (q qcow2) readCluster(entry uint64, into []byte) {
	content := q.from(q.clusterOffset(entry))
	switch {
	case entry&qcow2Compressed == 0:
	case q.zstd:
		frames, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
		if err != nil {
			return
		}
		defer frames.Close()
		content = frames
	default:
		content = flate.NewReader(content)
	}
	_, _ = io.ReadFull(content, into)
}

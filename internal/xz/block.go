package xz

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"
)

// The checks that a stream's header may name.
const (
	checkNone   = 0x00
	checkCRC32  = 0x01
	checkCRC64  = 0x04
	checkSHA256 = 0x0a
)

const (
	filterCountBits = 0x03
	hasPackedSize   = 0x40
	hasSize         = 0x80
	lzma2Filter     = 0x21

	smallestWindow = 4096
	undeclared     = -1
)

var (
	checkBytes = map[byte]int64{checkNone: 0, checkCRC32: 4, checkCRC64: 8, checkSHA256: 32}

	errFiltered = errors.New("it uses filters in some blocks only")
)

// block is a part of a stream that decodes without the others.
type block struct {
	headerBytes int64
	check       byte
	windowBytes int
	// The sizes leave out header, padding and check. Only a packer with threads declares them.
	packedSize, size int64
}

func parseBlockHeader(header []byte, check byte) (block, error) {
	content, intact := cutCRC32(header)
	if !intact || content[1]&^(filterCountBits|hasPackedSize|hasSize) != 0 {
		return block{}, errCorrupt
	}
	if content[1]&filterCountBits != 0 {
		return block{}, errFiltered
	}
	b := block{headerBytes: int64(len(header)), check: check, packedSize: undeclared, size: undeclared}
	fields := bytes.NewBuffer(content[2:])
	var err error
	if content[1]&hasPackedSize != 0 {
		b.packedSize, err = readNumber(fields)
	}
	if content[1]&hasSize != 0 && err == nil {
		b.size, err = readNumber(fields)
	}
	filter := fields.Next(3)
	if err != nil || len(filter) < 3 || filter[0] != lzma2Filter || filter[1] != 1 || filter[2] > 40 || !allZero(fields.Bytes()) {
		return block{}, errCorrupt
	}

	window := int64(2|filter[2]&1) << (filter[2]/2 + 11)
	if window > MaxWindowBytes {
		return block{}, ErrWindowTooLarge
	}
	if b.size != undeclared && b.size < window {
		window = min(window, (b.size/smallestWindow+1)*smallestWindow)
	}
	b.windowBytes = int(window)
	return b, nil
}

// bodyBytes is the length of all that follows the header.
func (b block) bodyBytes() int64 { return b.packedSize + padding(b.packedSize) + checkBytes[b.check] }

// decode reads the block's body, and returns the block with its true sizes.
func (b block) decode(out io.Writer, in io.Reader, chunks *chunkDecoder) (block, error) {
	var sum hash.Hash = crc32.NewIEEE()
	switch b.check {
	case checkCRC64:
		sum = crc64.New(crc64.MakeTable(crc64.ECMA))
	case checkSHA256:
		sum = sha256.New()
	}
	read, written := tally{limit: b.packedSize}, tally{limit: b.size}
	if err := chunks.decode(io.MultiWriter(&written, sum, out), io.TeeReader(in, &read), b.windowBytes); err != nil {
		return b, err
	}
	if !read.metLimit() || !written.metLimit() {
		return b, errCorrupt
	}
	b.packedSize, b.size = read.count, written.count

	want := sum.Sum(nil)[:checkBytes[b.check]]
	if b.check != checkSHA256 {
		slices.Reverse(want) // The format stores a CRC with its lowest byte first.
	}
	return b, expect(in, append(make([]byte, padding(b.packedSize)), want...))
}

// appendRecord adds the block as the stream's index lists it.
func (b block) appendRecord(index []byte) []byte {
	index = binary.AppendUvarint(index, uint64(b.headerBytes+b.packedSize+checkBytes[b.check]))
	return binary.AppendUvarint(index, uint64(b.size))
}

// tally counts bytes, and refuses more than were declared.
type tally struct{ count, limit int64 }

func (t *tally) Write(data []byte) (int, error) {
	if t.count += int64(len(data)); t.limit != undeclared && t.count > t.limit {
		return 0, errCorrupt
	}
	return len(data), nil
}

func (t *tally) metLimit() bool { return t.limit == undeclared || t.count == t.limit }

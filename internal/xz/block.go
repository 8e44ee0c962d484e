package xz

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
)

const (
	// These are the flags in a block's header.
	hasPackedSize   = 0x40
	hasSize         = 0x80
	filterCountBits = 0x03

	lzma2Filter = 0x21
	// checkBits is the part of a stream's flags that names the check after each block.
	checkBits = 0x0f
)

// block is a part of a stream that decodes without the others.
type block struct {
	streamHeader, header []byte
	windowBytes          int64
	// The sizes leave out header, padding and check.
	packedSize, size int64
}

// declaresSizes reports whether a block says where it ends. Only a packer with threads writes that.
func declaresSizes(header []byte) bool {
	return header[1]&(hasPackedSize|hasSize) == hasPackedSize|hasSize
}

// parseBlockHeader reads only what is needed to cut the block out. The library checks the rest.
func parseBlockHeader(streamHeader, header []byte) (b block, err error) {
	content, intact := cutCRC32(header)
	if !intact {
		return b, errCorrupt
	}
	if !declaresSizes(header) {
		return b, ErrUnsupported
	}
	b.streamHeader, b.header = streamHeader, header
	fields := bytes.NewBuffer(content[2:])
	number := func() (value int64) {
		if err == nil {
			value, err = readNumber(fields)
		}
		return value
	}
	b.packedSize, b.size = number(), number()
	for range 1 + content[1]&filterCountBits {
		filter := number()
		if properties := fields.Next(int(min(number(), 1024))); filter == lzma2Filter && len(properties) == 1 {
			b.windowBytes = int64(2|properties[0]&1) << (min(properties[0], 40)/2 + 11)
		}
	}
	if err == nil && b.windowBytes == 0 {
		err = ErrUnsupported
	}
	return b, err
}

func streamFlags(streamHeader []byte) []byte { return streamHeader[len(Magic) : len(Magic)+2] }

// checkBytes is the length of the check after the block, which the format doubles for every third kind of check.
func (b block) checkBytes() int64 {
	kind := streamFlags(b.streamHeader)[1] & checkBits
	if kind == 0 {
		return 0
	}
	return 4 << ((kind - 1) / 3)
}

// bodyBytes is the length of all that follows the header.
func (b block) bodyBytes() int64 { return b.packedSize + padding(b.packedSize) + b.checkBytes() }

// asStream wraps the block in a stream of its own, since the library reads only whole streams.
func (b block) asStream(body io.Reader) io.Reader {
	return io.MultiReader(
		bytes.NewReader(slices.Concat(b.streamHeader, b.header)),
		io.LimitReader(body, b.bodyBytes()),
		bytes.NewReader(trailer(1, b.appendRecord(nil), streamFlags(b.streamHeader))),
	)
}

// appendRecord adds the block as the stream's index lists it.
func (b block) appendRecord(index []byte) []byte {
	index = binary.AppendUvarint(index, uint64(int64(len(b.header))+b.packedSize+b.checkBytes()))
	return binary.AppendUvarint(index, uint64(b.size))
}

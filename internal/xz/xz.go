// Package xz unpacks the xz format, with independent blocks side by side. It only cuts an
// archive into its blocks: a library decodes them.
package xz

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const (
	// Magic starts every stream.
	Magic = "\xfd7zXZ\x00"
	// MaxWindowBytes bounds the memory that an archive can ask for.
	MaxWindowBytes = 128 << 20

	streamHeaderBytes = 12
	// maxIndexBytes allows for a million blocks.
	maxIndexBytes = 8 << 20
)

var (
	// ErrWindowTooLarge is for an archive that needs more than MaxWindowBytes.
	ErrWindowTooLarge = errors.New("its dictionary is too large")
	// ErrUnsupported is for a sound archive that uses something which the library lacks.
	ErrUnsupported = errors.New("it uses a filter or an option that is not supported")

	errCorrupt = errors.New("its data is corrupt")
)

// Decode unpacks all the streams of in. Blocks wait for their turn in temporary files.
// scratch is their path, with a * in its last part, as for os.CreateTemp.
func Decode(out io.Writer, in *bufio.Reader, scratch string) error {
	blocks := startPipeline(out, scratch)
	for more := true; more; {
		if !startsWithSizedBlock(in) {
			// Nothing says where this stream's blocks end, so the library gets all that is left.
			return blocks.finish(blocks.decodeInOrder(in))
		}
		err := decodeStream(blocks, in)
		if err == nil {
			more, err = SkipZeros(in)
		}
		if err != nil {
			return blocks.finish(err)
		}
	}
	return blocks.finish(nil)
}

func startsWithSizedBlock(in *bufio.Reader) bool {
	head, err := in.Peek(streamHeaderBytes + 2)
	return err == nil && head[streamHeaderBytes] != 0 && declaresSizes(head[streamHeaderBytes:])
}

func decodeStream(blocks *pipeline, in *bufio.Reader) error {
	header, err := readExactly(in, streamHeaderBytes)
	if err != nil {
		return err
	}
	flags, intact := cutCRC32(header[len(Magic):])
	if !bytes.HasPrefix(header, []byte(Magic)) || !intact {
		return errCorrupt
	}

	var records []byte
	for count := uint64(0); len(records) < maxIndexBytes; count++ {
		words, err := readExactly(in, 1)
		if err != nil {
			return err
		}
		if words[0] == 0 {
			return expect(in, trailer(count, records, flags)[1:])
		}
		rest, err := readExactly(in, 4*int(words[0])+3)
		if err != nil {
			return err
		}
		next, err := parseBlockHeader(header, slices.Concat(words, rest))
		if err != nil {
			return err
		}
		if err := blocks.add(next, in); err != nil {
			return err
		}
		records = next.appendRecord(records)
	}
	return errors.New("it has too many blocks")
}

// trailer is the index and the footer that must follow these blocks.
func trailer(count uint64, records, flags []byte) []byte {
	index := slices.Concat(binary.AppendUvarint([]byte{0}, count), records)
	index = append(index, make([]byte, padding(int64(len(index))))...)
	footer := append(binary.LittleEndian.AppendUint32(nil, uint32(len(index)/4)), flags...)
	return slices.Concat(appendCRC32(appendCRC32(index, index), footer), footer, []byte("YZ"))
}

// SkipZeros passes over zeros, and reports whether anything follows them.
func SkipZeros(in *bufio.Reader) (more bool, err error) {
	for {
		switch next, err := in.ReadByte(); {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case next != 0:
			return true, in.UnreadByte()
		}
	}
}

package xz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
)

// readExactly never returns io.EOF, since only a stream's footer may be followed by the end.
func readExactly(in io.Reader, count int) ([]byte, error) {
	data := make([]byte, count)
	_, err := io.ReadFull(in, data)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}

func expect(in io.Reader, want []byte) error {
	got, err := readExactly(in, len(want))
	if err == nil && !bytes.Equal(got, want) {
		return errCorrupt
	}
	return err
}

func readNumber(in io.ByteReader) (int64, error) {
	number, err := binary.ReadUvarint(in)
	if err != nil || number > math.MaxInt64/2 {
		return 0, errCorrupt
	}
	return int64(number), nil
}

// padding is how many zeros bring a length to a multiple of four.
func padding(length int64) int64 { return -length & 3 }

func appendCRC32(to, of []byte) []byte {
	return binary.LittleEndian.AppendUint32(to, crc32.ChecksumIEEE(of))
}

func cutCRC32(data []byte) (content []byte, intact bool) {
	content = data[:len(data)-4]
	return content, bytes.Equal(data[len(content):], appendCRC32(nil, content))
}

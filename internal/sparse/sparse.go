// Package sparse writes files in which blocks of zeros take no room on the disk.
package sparse

import (
	"bytes"
	"io"
)

// BlockBytes is the size of a hole.
const BlockBytes = 4096

var zeros [BlockBytes]byte

// WriteAt writes data to a part of a file that holds nothing yet, and leaves out each block of zeros.
// It returns how many bytes it stored. A hole at the end counts only once the caller sets the file's size.
func WriteAt(file io.WriterAt, data []byte, offset int64) (stored int64, err error) {
	for start := 0; start < len(data); {
		// Holes must lie on the file's own blocks, wherever the data begins.
		blockEnd := func(at int) int { return min(at+BlockBytes-int((offset+int64(at))%BlockBytes), len(data)) }
		end := start
		for end < len(data) && !bytes.HasPrefix(zeros[:], data[end:blockEnd(end)]) {
			end = blockEnd(end)
		}
		if end > start {
			if _, err := file.WriteAt(data[start:end], offset+int64(start)); err != nil {
				return stored, err
			}
		}
		stored += int64(end - start)
		start = blockEnd(end)
	}
	return stored, nil
}

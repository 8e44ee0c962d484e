package imagecache

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"
)

const (
	holeBytes = 4096
	// flushBytes is how far the disk may lag, so that it works while the image is unpacked.
	flushBytes = 32 << 20
)

var zeroBlock [holeBytes]byte

// sparseWriter writes a new file, with holes for blocks of zeros.
type sparseWriter struct {
	file            *os.File
	meter           *fillMeter
	limit           int64
	size, unflushed int64
	flusher         errgroup.Group
}

func newSparseWriter(name string, limit int64, meter *fillMeter) (*sparseWriter, error) {
	file, err := createPublic(name)
	if err != nil {
		return nil, err
	}
	writer := &sparseWriter{file: file, limit: limit, meter: meter}
	writer.flusher.SetLimit(1)
	return writer, nil
}

func (w *sparseWriter) Write(data []byte) (int, error) {
	if int64(len(data)) > w.limit-w.size {
		return 0, tooLarge(w.limit)
	}
	for start := 0; start < len(data); {
		end := start
		for end < len(data) && !startsWithHole(data[end:]) {
			end = min(end+holeBytes, len(data))
		}
		if _, err := w.file.WriteAt(data[start:end], w.size+int64(start)); err != nil {
			return start, err
		}
		w.unflushed += int64(end - start)
		start = end + holeBytes
	}
	w.size += int64(len(data))
	w.meter.written.Store(w.size)
	if w.unflushed >= flushBytes && w.flusher.TryGo(w.file.Sync) {
		w.unflushed = 0
	}
	return len(data), nil
}

func tooLarge(limit int64) error {
	return fmt.Errorf("the image is larger than the limit of %d bytes", limit)
}

func startsWithHole(data []byte) bool { return bytes.HasPrefix(data, zeroBlock[:]) }

// finish makes the file whole and durable.
func (w *sparseWriter) finish() error {
	return errors.Join(w.flusher.Wait(), w.file.Truncate(w.size), w.file.Sync(), w.file.Close())
}

// abandon does nothing after finish.
func (w *sparseWriter) abandon() {
	_ = w.flusher.Wait()
	_ = w.file.Close()
}

package imagecache

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/metalseed/terraform-provider-ironic/internal/sparse"
)

// flushBytes is how far the disk may lag, so that it works while the image is unpacked.
const flushBytes = 32 << 20

// sparseWriter writes a new file, with holes for blocks of zeros.
type sparseWriter struct {
	file            *os.File
	meter           *fillMeter
	limit           int64
	size, unflushed int64
	flusher         errgroup.Group
	room            *room
	// countsOnly is set if the download's spool holds the same bytes, and will take the file's place.
	countsOnly bool
}

func newSparseWriter(name string, limit int64, room *room, meter *fillMeter) (*sparseWriter, error) {
	file, err := createPublic(name)
	if err != nil {
		return nil, err
	}
	writer := &sparseWriter{file: file, limit: limit, room: room, meter: meter}
	writer.flusher.SetLimit(1)
	return writer, nil
}

func (w *sparseWriter) Write(data []byte) (int, error) {
	if int64(len(data)) > w.limit-w.size {
		return 0, tooLarge(w.limit)
	}
	if !w.countsOnly {
		if err := w.room.check(); err != nil {
			return 0, err
		}
		stored, err := sparse.WriteAt(w.file, data, w.size)
		if err != nil {
			return 0, err
		}
		w.unflushed += stored
		w.room.allowed -= stored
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

// finish makes the file whole and durable.
func (w *sparseWriter) finish() error {
	return errors.Join(w.flusher.Wait(), w.file.Truncate(w.size), w.file.Sync(), w.file.Close())
}

// abandon does nothing after finish.
func (w *sparseWriter) abandon() {
	_ = w.flusher.Wait()
	_ = w.file.Close()
}

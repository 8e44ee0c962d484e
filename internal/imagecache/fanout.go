package imagecache

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	chunkBytes     = 512 << 10
	chunksInFlight = 8
)

type sharedChunk struct {
	data    []byte
	readers atomic.Int64
}

// fanOut copies source to every sink, each on its own goroutine, through a fixed set of buffers.
func fanOut(ctx context.Context, source io.Reader, sinks ...io.Writer) error {
	group, ctx := errgroup.WithContext(ctx)
	free := make(chan *sharedChunk, chunksInFlight)
	for range chunksInFlight {
		free <- &sharedChunk{data: make([]byte, chunkBytes)}
	}
	var queues []chan *sharedChunk
	for _, sink := range sinks {
		queue := make(chan *sharedChunk, chunksInFlight)
		queues = append(queues, queue)
		group.Go(func() error {
			for chunk := range queue {
				if _, err := sink.Write(chunk.data); err != nil {
					return err
				}
				if chunk.readers.Add(-1) == 0 {
					free <- chunk
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer func() {
			for _, queue := range queues {
				close(queue)
			}
		}()
		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case chunk := <-free:
				end, err := chunk.readFrom(source)
				if err != nil {
					return err
				}
				chunk.readers.Store(int64(len(queues)))
				for _, queue := range queues {
					queue <- chunk
				}
				if end {
					return nil
				}
			}
		}
	})
	return group.Wait()
}

// readFrom fills the chunk. io.ReadFull would give the same error for a short last chunk as for a truncated archive.
func (c *sharedChunk) readFrom(source io.Reader) (end bool, err error) {
	filled := 0
	for filled < len(c.data) && err == nil {
		var n int
		n, err = source.Read(c.data[filled:])
		filled += n
	}
	if errors.Is(err, io.EOF) {
		c.data = c.data[:filled]
		return true, nil
	}
	return false, err
}

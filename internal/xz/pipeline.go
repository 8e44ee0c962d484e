package xz

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

const (
	// maxSpilledBytes bounds the disk space that one waiting block takes. "xz -9 -T0" makes blocks of 192 MiB.
	maxSpilledBytes = 1 << 30
	// minSpilledBytes is where a block becomes worth a file.
	minSpilledBytes = 64 << 10
	maxWorkers      = 8
)

// pipeline decodes blocks side by side, and writes them in order. They wait in
// files, so that memory holds only a window for each worker.
type pipeline struct {
	out     io.Writer
	scratch string
	ctx     context.Context
	stop    context.CancelCauseFunc

	// workers holds those that are idle. The first block that is worth them decides their number.
	workers chan *chunkDecoder
	// own decodes the blocks that no worker can take.
	own *chunkDecoder
	// written closes once all blocks so far are written, or never will be.
	written chan struct{}
	// room bounds the blocks that are read and not yet written.
	room    chan struct{}
	running sync.WaitGroup
}

func startPipeline(out io.Writer, scratch string) *pipeline {
	p := &pipeline{out: out, scratch: scratch, own: new(chunkDecoder), written: make(chan struct{})}
	p.ctx, p.stop = context.WithCancelCause(context.Background())
	close(p.written)
	return p
}

// add reads a block's body, and returns the block with its sizes. Its output may come later.
func (p *pipeline) add(b block, in io.Reader) (block, error) {
	if !p.suitsWorkers(b) {
		if <-p.written; p.ctx.Err() != nil {
			return b, context.Cause(p.ctx)
		}
		return b.decode(p.out, in, p.own)
	}
	if p.room <- struct{}{}; p.ctx.Err() != nil {
		return b, context.Cause(p.ctx)
	}
	file, err := os.CreateTemp(filepath.Split(p.scratch))
	if err != nil {
		return b, err
	}
	if _, err := io.CopyN(file, in, b.bodyBytes()); err != nil {
		discard(file)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return b, err
	}

	worker, before, written := <-p.workers, p.written, make(chan struct{})
	p.written = written
	p.running.Go(func() {
		defer func() { <-p.room }()
		defer close(written)
		defer discard(file)
		// The file's position is at the body's end, so the output goes after it.
		_, err := b.decode(stoppable{p.ctx, file}, bufio.NewReader(io.NewSectionReader(file, 0, b.bodyBytes())), worker)
		p.workers <- worker
		if <-before; err == nil {
			_, err = io.CopyBuffer(stoppable{p.ctx, p.out}, io.NewSectionReader(file, b.bodyBytes(), b.size), make([]byte, minSpilledBytes))
		}
		if err != nil {
			p.stop(err)
		}
	})
	return b, nil
}

func (p *pipeline) suitsWorkers(b block) bool {
	if b.packedSize == undeclared || b.size < minSpilledBytes || max(b.size, b.packedSize) > maxSpilledBytes {
		return false
	}
	if p.workers == nil {
		count := min(runtime.GOMAXPROCS(0), maxWorkers, MaxWindowBytes/b.windowBytes)
		p.workers, p.room = make(chan *chunkDecoder, count), make(chan struct{}, 2*count)
		for range count {
			p.workers <- new(chunkDecoder)
		}
	}
	return cap(p.workers) > 1 && b.windowBytes*cap(p.workers) <= MaxWindowBytes
}

// finish waits for the workers, and returns the first error.
func (p *pipeline) finish(err error) error {
	if err != nil {
		p.stop(err)
	}
	p.running.Wait()
	defer p.stop(nil)
	return context.Cause(p.ctx)
}

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// stoppable ends a worker's block early once another has failed.
type stoppable struct {
	ctx context.Context
	out io.Writer
}

func (s stoppable) Write(data []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	return s.out.Write(data)
}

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

	"github.com/metalseed/terraform-provider-ironic/internal/sparse"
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

	// workers holds the idle decoders. The window of the first large block decides how many there are.
	workers chan *decoder
	// own decodes while there are no workers.
	own *decoder
	// written closes once all blocks so far are written, or never will be.
	written chan struct{}
	// room bounds the blocks that are read and not yet written.
	room    chan struct{}
	running sync.WaitGroup
}

func startPipeline(out io.Writer, scratch string) *pipeline {
	p := &pipeline{out: out, scratch: scratch, own: new(decoder), written: make(chan struct{})}
	p.ctx, p.stop = context.WithCancelCause(context.Background())
	close(p.written)
	return p
}

// decodeInOrder waits for the blocks so far, and then decodes in straight to the output.
func (p *pipeline) decodeInOrder(in io.Reader) error {
	if <-p.written; p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	if p.workers == nil {
		return p.own.decode(p.out, in)
	}
	// An idle worker has a window already.
	worker := <-p.workers
	defer func() { p.workers <- worker }()
	return worker.decode(p.out, in)
}

// add reads a block's body. Its output may come later.
func (p *pipeline) add(b block, in io.Reader) error {
	if !p.suitsWorkers(b) {
		return p.decodeInOrder(b.asStream(in))
	}
	if p.room <- struct{}{}; p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	file, err := os.CreateTemp(filepath.Split(p.scratch))
	if err != nil {
		return err
	}
	if _, err := io.CopyN(file, in, b.bodyBytes()); err != nil {
		discard(file)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return err
	}

	worker, before, written := <-p.workers, p.written, make(chan struct{})
	p.written = written
	p.running.Go(func() {
		defer func() { <-p.room }()
		defer close(written)
		defer discard(file)
		// The block's output goes into the same file, after its body.
		body := bufio.NewReader(io.NewSectionReader(file, 0, b.bodyBytes()))
		err := worker.decode(stoppable{p.ctx, &sparseTail{file, b.bodyBytes()}}, b.asStream(body))
		if err == nil {
			err = file.Truncate(b.bodyBytes() + b.size)
		}
		p.workers <- worker
		if <-before; err == nil {
			_, err = io.CopyBuffer(stoppable{p.ctx, p.out}, io.NewSectionReader(file, b.bodyBytes(), b.size), make([]byte, copyBytes))
		}
		if err != nil {
			p.stop(err)
		}
	})
	return nil
}

func (p *pipeline) suitsWorkers(b block) bool {
	if b.windowBytes > MaxWindowBytes || b.size < minSpilledBytes || max(b.size, b.packedSize) > maxSpilledBytes {
		return false
	}
	if p.workers == nil {
		count := min(runtime.GOMAXPROCS(0), maxWorkers, int(MaxWindowBytes/b.windowBytes))
		p.workers, p.room = make(chan *decoder, count), make(chan struct{}, 2*count)
		for range count {
			p.workers <- new(decoder)
		}
	}
	return cap(p.workers) > 1 && b.windowBytes*int64(cap(p.workers)) <= MaxWindowBytes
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

// sparseTail appends to a file. Disk images are mostly zeros, and those take no room.
type sparseTail struct {
	file   *os.File
	offset int64
}

func (t *sparseTail) Write(data []byte) (int, error) {
	if _, err := sparse.WriteAt(t.file, data, t.offset); err != nil {
		return 0, err
	}
	t.offset += int64(len(data))
	return len(data), nil
}

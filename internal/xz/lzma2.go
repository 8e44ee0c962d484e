package xz

import (
	"encoding/binary"
	"io"
)

// The first byte of a chunk. From packedChunk on, each value also does what the one before it does.
const (
	endOfChunks       = 0x00
	storedInNewWindow = 0x01
	storedChunk       = 0x02
	packedChunk       = 0x80
	resetsModel       = 0xa0
	setsProperties    = 0xc0
	resetsWindow      = 0xe0
)

// chunkDecoder decodes LZMA2, the chunks inside a block. It keeps its memory for the next block.
type chunkDecoder struct {
	model         model
	window        window
	hasProperties bool
}

func (d *chunkDecoder) decode(out io.Writer, in io.Reader, windowBytes int) error {
	if cap(d.window.bytes) < windowBytes {
		d.window.bytes = make([]byte, windowBytes)
	}
	d.window.bytes = d.window.bytes[:windowBytes]

	for first := true; ; first = false {
		head, err := readExactly(in, 1)
		if err != nil {
			return err
		}
		kind := head[0]
		switch {
		case kind == endOfChunks:
			return nil
		case kind == storedInNewWindow || kind >= resetsWindow:
			d.window.next, d.window.wrapped, d.hasProperties = 0, false, false
		case first || (kind > storedChunk && kind < packedChunk):
			return errCorrupt
		}
		if kind < packedChunk {
			err = d.copyStored(out, in)
		} else {
			err = d.unpack(out, in, kind)
		}
		if err != nil {
			return err
		}
	}
}

func (d *chunkDecoder) copyStored(out io.Writer, in io.Reader) error {
	head, err := readExactly(in, 2)
	if err != nil {
		return err
	}
	return d.produce(out, 1+int(binary.BigEndian.Uint16(head)), func(end int) error {
		part := d.window.bytes[d.window.next:end]
		d.window.next = end
		return fill(part, in)
	})
}

func (d *chunkDecoder) unpack(out io.Writer, in io.Reader, kind byte) error {
	headBytes := 4
	if kind >= setsProperties {
		headBytes++
	}
	head, err := readExactly(in, headBytes)
	if err != nil {
		return err
	}
	size, packedSize := 1+int(kind&0x1f)<<16+int(binary.BigEndian.Uint16(head)), 1+uint32(binary.BigEndian.Uint16(head[2:]))
	if kind >= setsProperties {
		d.hasProperties = d.model.setProperties(uint32(head[4])) == nil
	}
	if kind >= resetsModel {
		d.model.reset()
	}
	packed := d.model.bytes[:packedSize]
	if err := fill(packed, in); err != nil {
		return err
	}
	if !d.hasProperties || packedSize < 5 || packed[0] != 0 {
		return errCorrupt
	}

	r := rangeDecoder{width: 1<<32 - 1, code: binary.BigEndian.Uint32(packed[1:]), next: 5}
	err = d.produce(out, size, func(end int) (err error) {
		r, err = d.model.decode(r, &d.window, end)
		return err
	})
	if r = r.refill(&d.model.coded); err == nil && (r.code != 0 || r.next != packedSize || d.model.owed != 0) {
		return errCorrupt
	}
	return err
}

// produce passes size bytes through the window, in parts that stop at its end.
func (d *chunkDecoder) produce(out io.Writer, size int, fillUpTo func(end int) error) error {
	for w := &d.window; size > 0; {
		start, end := w.next, min(w.next+size, len(w.bytes))
		if err := fillUpTo(end); err != nil {
			return err
		}
		if _, err := out.Write(w.bytes[start:end]); err != nil {
			return err
		}
		if size -= end - start; end == len(w.bytes) {
			w.next, w.wrapped = 0, true
		}
	}
	return nil
}

package xz

import (
	"errors"
	"io"

	library "github.com/mikelolasagasti/xz"
)

const copyBytes = 256 << 10

// decoder is the library's reader. It keeps its window for the next input, so that memory stays bounded.
type decoder struct {
	reader *library.Reader
	buffer []byte
}

// decode unpacks every stream of in.
func (d *decoder) decode(out io.Writer, in io.Reader) (err error) {
	if d.reader == nil {
		d.buffer = make([]byte, copyBytes)
		d.reader, err = library.NewReader(in, MaxWindowBytes)
	} else {
		err = d.reader.Reset(in)
	}
	if err == nil {
		_, err = io.CopyBuffer(out, d.reader, d.buffer)
	}
	switch {
	case errors.Is(err, library.ErrMemlimit):
		return ErrWindowTooLarge
	case errors.Is(err, library.ErrOptions), errors.Is(err, library.ErrUnsupportedCheck):
		return ErrUnsupported
	default:
		return err
	}
}

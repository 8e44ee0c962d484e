package imagecache

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

const (
	spoolHeaderBytes     = 4096
	spoolCheckpointBytes = 1 << 20
)

// spoolHeader vouches for the bytes after it. A spool is never synced, so
// after a power cut only the CRC tells whether they reached the disk.
type spoolHeader struct {
	// Source is a digest of the source's identity.
	Source string `json:"source"`
	// Validator is the value for If-Range. Without one, a download cannot resume.
	Validator string `json:"validator"`
	Total     int64  `json:"total"`
	Length    int64  `json:"length"`
	CRC       uint32 `json:"crc32"`
}

// spool keeps a download's bytes for a later run, since a decompressor's state cannot be saved.
type spool struct {
	spoolHeader
	file  *os.File
	saved int64
}

// openSpool keeps what the file holds only if it is intact and from the same source.
func openSpool(name, source string) (*spool, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600) //nolint:gosec // A slot's path.
	if err != nil {
		return nil, err
	}
	s := &spool{file: file}
	if json.NewDecoder(io.NewSectionReader(file, 0, spoolHeaderBytes)).Decode(&s.spoolHeader) == nil && s.Source == source && s.resumable() {
		crc := crc32.NewIEEE()
		if length, err := io.Copy(crc, s.contents()); err == nil && length == s.Length && crc.Sum32() == s.CRC {
			return s, nil
		}
	}
	s.Source = source
	if err := s.reset(); err != nil {
		return nil, errors.Join(err, s.close(false))
	}
	return s, nil
}

func (s *spool) resumable() bool { return s.Validator != "" && s.Length > 0 }

func (s *spool) contents() io.Reader { return io.NewSectionReader(s.file, spoolHeaderBytes, s.Length) }

func (s *spool) reset() error {
	s.spoolHeader, s.saved = spoolHeader{Source: s.Source, Total: -1}, 0
	return s.file.Truncate(0)
}

func (s *spool) append(data []byte) error {
	if s.Validator == "" {
		s.Length += int64(len(data))
		return nil
	}
	if _, err := s.file.WriteAt(data, spoolHeaderBytes+s.Length); err != nil {
		return err
	}
	s.Length += int64(len(data))
	s.CRC = crc32.Update(s.CRC, crc32.IEEETable, data)
	if s.Length-s.saved < spoolCheckpointBytes {
		return nil
	}
	return s.checkpoint()
}

func (s *spool) checkpoint() error {
	header, err := json.Marshal(s.spoolHeader)
	if err != nil {
		return err
	}
	block := bytes.Repeat([]byte{' '}, spoolHeaderBytes)
	copy(block, header)
	s.saved = s.Length
	_, err = s.file.WriteAt(block, 0)
	return err
}

func (s *spool) close(keep bool) error {
	if keep && s.resumable() {
		return errors.Join(s.checkpoint(), s.file.Close())
	}
	// Closing a file that was once truncated makes ext4 write out all that it holds.
	return errors.Join(s.file.Truncate(0), s.file.Close(), os.Remove(s.file.Name()))
}

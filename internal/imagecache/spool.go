package imagecache

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/metalseed/terraform-provider-ironic/internal/sparse"
)

const spoolCheckpointBytes = 1 << 20

// spoolHeader describes a spool, in a file beside it. A spool is never synced, so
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
	room  *room
	// taken is set once the file has become the staged image.
	taken bool
}

// openSpool keeps what the file holds only if it is intact and from the same source.
func openSpool(name, source string, room *room) (*spool, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600) //nolint:gosec // A slot's path.
	if err != nil {
		return nil, err
	}
	s := &spool{file: file, room: room}
	header, _ := os.ReadFile(name + resumeSuffix) //nolint:gosec // A slot's path.
	if json.Unmarshal(header, &s.spoolHeader) == nil && s.Source == source && s.resumable() {
		crc := crc32.NewIEEE()
		if length, err := io.Copy(crc, s.contents()); err == nil && length == s.Length && crc.Sum32() == s.CRC {
			// Bytes past the checkpoint would show through the holes of what is appended.
			return s, file.Truncate(s.Length)
		}
	}
	s.Source = source
	if err := s.reset(); err != nil {
		return nil, errors.Join(err, s.close(false))
	}
	return s, nil
}

func (s *spool) resumable() bool { return s.Validator != "" && s.Length > 0 }

// stores reports whether the spool keeps its bytes. Those of a download that cannot resume are only counted.
func (s *spool) stores() bool { return s.Validator != "" }

func (s *spool) contents() io.Reader { return io.NewSectionReader(s.file, 0, s.Length) }

func (s *spool) reset() error {
	s.spoolHeader, s.saved = spoolHeader{Source: s.Source, Total: -1}, 0
	return s.file.Truncate(0)
}

func (s *spool) append(data []byte) error {
	if !s.stores() {
		s.Length += int64(len(data))
		return nil
	}
	if err := s.room.check(); err != nil {
		return err
	}
	stored, err := sparse.WriteAt(s.file, data, s.Length)
	if err != nil {
		return err
	}
	s.room.allowed -= stored
	s.Length += int64(len(data))
	s.CRC = crc32.Update(s.CRC, crc32.IEEETable, data)
	// Checkpoints grow sparser with the download, so that a kill loses at most a hundredth of it.
	if s.Length-s.saved < max(spoolCheckpointBytes, s.Length/100) {
		return nil
	}
	return s.checkpoint()
}

func (s *spool) checkpoint() error {
	header, err := json.Marshal(s.spoolHeader)
	if err != nil {
		return err
	}
	s.saved = s.Length
	if err := s.file.Truncate(s.Length); err != nil {
		return err
	}
	// One write of a fixed length replaces the header, so that a kill never leaves the file empty.
	file, err := os.OpenFile(s.file.Name()+resumeSuffix, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%-4096s", header)
	return errors.Join(err, file.Close())
}

// become makes the spool the durable file called name. So a download that needs no unpacking is stored only once.
func (s *spool) become(name string) error {
	s.taken = true
	if err := errors.Join(s.file.Truncate(s.Length), s.file.Chmod(publicFileMode), s.file.Sync(), s.file.Close()); err != nil {
		return err
	}
	return os.Rename(s.file.Name(), name)
}

func (s *spool) close(keep bool) (err error) {
	switch {
	case s.taken:
	case keep && s.resumable():
		return errors.Join(s.checkpoint(), s.file.Close())
	default:
		// Closing a file that was once truncated makes ext4 write out all that it holds.
		err = errors.Join(s.file.Truncate(0), s.file.Close())
	}
	return errors.Join(err, removeFiles(s.file.Name(), s.file.Name()+resumeSuffix))
}

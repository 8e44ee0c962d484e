//go:build linux

package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/sparse"
)

// driveMode lets a server's root, who is another user of this machine, read the config drive.
// Only the lab's own mount namespace shows it.
const driveMode = 0o755

// instanceInfo is what Ironic would give its agent.
type instanceInfo struct {
	Source    string `json:"image_source"`
	Checksum  string `json:"image_checksum"`
	HashValue string `json:"image_os_hash_value"`
	// ConfigDrive is a gzipped ISO.
	ConfigDrive []byte `json:"configdrive"`
}

func (s *server) erase() error {
	if s.on {
		return errors.New("the server is on")
	}
	return os.RemoveAll(s.path(""))
}

func (s *server) write(ctx context.Context, info instanceInfo) error {
	if err := s.erase(); err != nil {
		return err
	}
	s.writes++
	log.Printf("server %d gets %s", s.number, info.Source)
	if err := os.MkdirAll(s.path("config-drive"), driveMode); err != nil {
		return err
	}
	return errors.Join(s.writeImage(ctx, info), s.writeConfigDrive(ctx, info.ConfigDrive))
}

func (s *server) writeImage(ctx context.Context, info instanceInfo) error {
	want := cmp.Or(info.HashValue, info.Checksum)
	digest, known := map[int]hash.Hash{2 * sha256.Size: sha256.New(), 2 * sha512.Size: sha512.New()}[len(want)]
	if !known {
		return fmt.Errorf("the checksum %q is neither SHA-256 nor SHA-512", want)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, info.Source, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	disk, err := os.Create(s.path("disk"))
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(io.MultiWriter(&sparseWriter{file: disk}, digest), reply.Body, make([]byte, 1<<20))
	err = errors.Join(err, disk.Truncate(reply.ContentLength))
	if got := hex.EncodeToString(digest.Sum(nil)); err == nil && got != want {
		err = fmt.Errorf("%s answered %s, with the checksum %s and not %s", info.Source, reply.Status, got, want)
	}
	return errors.Join(err, disk.Close())
}

// sparseWriter leaves out zeros, because the disks are in memory.
type sparseWriter struct {
	file   *os.File
	offset int64
}

func (w *sparseWriter) Write(data []byte) (int, error) {
	_, err := sparse.WriteAt(w.file, data, w.offset)
	w.offset += int64(len(data))
	return len(data), err
}

// writeConfigDrive unpacks the drive, because a server may mount no block device.
func (s *server) writeConfigDrive(ctx context.Context, gzipped []byte) error {
	reader, err := gzip.NewReader(bytes.NewReader(gzipped))
	if err != nil {
		return err
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	iso := s.path("config-drive.iso")
	if err := os.WriteFile(iso, content, 0o600); err != nil {
		return err
	}
	names, err := run(ctx, "isoinfo", "-R", "-f", "-i", iso)
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(string(names)) {
		if strings.Contains(string(names), name+"/") {
			continue // It is a folder.
		}
		path := filepath.Join(s.path("config-drive"), name)
		content, err := run(ctx, "isoinfo", "-R", "-x", name, "-i", iso)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), driveMode), os.WriteFile(path, content, driveMode)); err != nil {
			return err
		}
	}
	return nil
}

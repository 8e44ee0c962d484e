package agentlog

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxUnpackedBytes is some ten times a journal with debug messages. An agent sends the archive, so it may hold anything.
const maxUnpackedBytes = 32 << 20

// unpack returns the text files of an archive, each under a heading, with secrets removed. The agent sends its journal,
// or else all of /var/log, and the output of commands such as lsblk. A last line tells of an archive that is damaged or too large.
func unpack(packed io.Reader) string {
	var text strings.Builder
	if err := unpackInto(&text, packed); err != nil {
		fmt.Fprintf(&text, "==> The rest is missing: %v <==\n", err)
	}
	return text.String()
}

func unpackInto(text *strings.Builder, packed io.Reader) error {
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: unzipped, N: maxUnpackedBytes}
	// A sparse member yields bytes that are not in the stream, so the members have a limit of their own.
	members := tar.NewReader(limited)
	contents := &io.LimitedReader{R: members, N: maxUnpackedBytes}
	for {
		header, err := members.Next()
		if err == nil && header.Typeflag == tar.TypeReg {
			var content []byte
			if content, err = io.ReadAll(contents); err != nil {
				// Half a line could hold half a secret, which no pattern would know.
				content = content[:bytes.LastIndexByte(content, '\n')+1]
			}
			if isText(content) {
				fmt.Fprintf(text, "==> %.200s <==\n%s\n\n", header.Name, strings.TrimRight(redact(string(content)), "\n"))
			}
		}
		switch {
		case limited.N == 0 || contents.N == 0:
			return fmt.Errorf("the archive holds over %d MiB", maxUnpackedBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

// isText looks only at the start, since a log that survived a crash may have zeros further on.
func isText(content []byte) bool {
	return len(content) > 0 && bytes.IndexByte(content[:min(len(content), 512)], 0) < 0
}

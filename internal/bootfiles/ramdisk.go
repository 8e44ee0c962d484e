package bootfiles

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"
)

// serveAgentRamdisk sends the ramdisk with the TrustArchive after it, which Linux unpacks on top of it.
// No kernel parameter can name a CA, and this way any agent gets ours, with no new build.
func (s *Server) serveAgentRamdisk(w http.ResponseWriter, r *http.Request) {
	switch err := s.sendWithTrust(w, r); {
	case errors.Is(err, fs.ErrNotExist):
		http.NotFound(w, r)
	case err != nil:
		s.log.ErrorContext(r.Context(), "cannot serve the agent's ramdisk", "error", err)
		http.Error(w, "the ramdisk cannot be read", http.StatusInternalServerError)
	}
}

func (s *Server) sendWithTrust(w http.ResponseWriter, r *http.Request) error {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	trust, err := root.ReadFile("." + TrustArchive)
	if err != nil {
		return err
	}
	ramdisk, err := root.Open("." + r.URL.Path)
	if err != nil {
		return err
	}
	defer ramdisk.Close()
	info, err := ramdisk.Stat()
	if err != nil {
		return err
	}
	// Linux looks for the next archive only at a multiple of four bytes.
	tail := append(make([]byte, -info.Size()&3), trust...)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(info.Size()+int64(len(tail)), 10))
	if r.Method != http.MethodHead {
		_, _ = io.Copy(w, io.MultiReader(ramdisk, bytes.NewReader(tail))) // iPXE notices a short body, and tries again.
	}
	return nil
}

package imagecache

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	file, err := openServedFile(s.store.Dir, r.URL.Path)
	if err != nil {
		refuseFile(w, err)
		return
	}
	defer file.Close()
	// Asking the open file keeps the headers true to the body when a fill replaces the name.
	info, err := file.Stat()
	if err != nil {
		refuseFile(w, err)
		return
	}
	w.Header().Set("Content-Type", servedContentType(r.URL.Path))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("ETag", fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()))
	// Wrapping w or file would cost sendfile.
	http.ServeContent(w, r, "", info.ModTime(), file)
}

// servedContentType never guesses, since Ironic takes text/html for a directory.
func servedContentType(urlPath string) string {
	switch path.Ext(urlPath) {
	case bootimage.MD5.Suffix(), bootimage.SHA256.Suffix():
		return "text/plain; charset=utf-8"
	default:
		return "application/octet-stream"
	}
}

func refuseFile(w http.ResponseWriter, err error) {
	// Ironic's agent gives up on 4xx and retries 5xx.
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		status = http.StatusNotFound
	case errors.Is(err, fs.ErrPermission):
		status = http.StatusForbidden
	}
	http.Error(w, http.StatusText(status), status)
}

// openServedFile opens a regular file in dir. For anything else it returns fs.ErrNotExist.
func openServedFile(dir, urlPath string) (*os.File, error) {
	if hasDotName(urlPath) || strings.HasSuffix(urlPath, "/") {
		return nil, fs.ErrNotExist
	}
	name, err := followServedLinks(dir, urlPath)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err != nil || hasDotName(name) {
		return nil, fs.ErrNotExist
	}

	// os.Root keeps the open inside dir, even if a link changes from here on.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Opening a named pipe would block.
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return root.Open(name)
}

// followServedLinks returns where urlPath leads, relative to dir. Left to itself, os.Root would
// follow a link to a dot file, and refuse an absolute link that stays in dir.
func followServedLinks(dir, urlPath string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(dir, urlPath))
	if err != nil {
		return "", err
	}
	return filepath.Rel(dir, target)
}

// hasDotName finds "..", dot files, and with them the store's metadata and unfinished files.
func hasDotName(name string) bool {
	return strings.Contains("/"+filepath.ToSlash(name), "/.")
}

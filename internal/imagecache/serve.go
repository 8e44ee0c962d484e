package imagecache

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const healthRoute = "/healthz"

// Server serves a store's files to everyone, and fills the store for those who hold its token.
type Server struct {
	// Log gets the start and the end of each fill. Set it before serving.
	Log *slog.Logger

	store Store
	token string
	fills *runningFills
}

// NewServer returns a server whose fills run until ctx ends. With no token, its fill API is off.
func NewServer(ctx context.Context, store Store, token string) *Server {
	return &Server{Log: slog.New(slog.DiscardHandler), store: store, token: usertext.Trim(token), fills: newRunningFills(ctx)}
}

// Wait returns once the context of NewServer has ended and every fill has stopped.
func (s *Server) Wait() { s.fills.wait() }

// ServeHTTP routes by hand: http.ServeMux redirects untidy paths with a status that Ironic does not follow.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path, apiPrefix):
		s.serveAPI(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "use GET or HEAD", http.StatusMethodNotAllowed)
	case r.URL.Path == healthRoute:
		s.serveHealth(w)
	default:
		s.serveFile(w, r)
	}
}

// FilesOnly is the handler for a plain port beside one with TLS. It refuses every route that takes the token, in the
// fill API's own form, so that the clients of earlier releases show the reason too.
func (s *Server) FilesOnly() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, apiPrefix) {
			s.ServeHTTP(w, r)
			return
		}
		setAPIHeaders(w)
		refuseAPICall(w, http.StatusUpgradeRequired, web.ErrNeedsTLS.Error())
	})
}

func (s *Server) serveHealth(w http.ResponseWriter) {
	root, err := os.OpenRoot(s.store.Dir)
	if err != nil {
		http.Error(w, "the cache's directory cannot be opened", http.StatusServiceUnavailable)
		return
	}
	defer root.Close()
	_, _ = io.WriteString(w, "ok\n")
}

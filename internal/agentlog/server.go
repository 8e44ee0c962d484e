package agentlog

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	// route is followed by a node's UUID.
	route = "/api/v1/logs/"
	// collectedHeader is the time of the log, by Ironic's clock. It also tells our answer from any other web server's.
	collectedHeader = "Ironic-Agent-Log-Collected"
	neverCollected  = "never"

	removalInterval = time.Hour
)

type server struct {
	dir, token string
	next       http.Handler
	log        *slog.Logger
}

// Serve returns a handler that gives a node's newest log in dir to those who hold the token, and passes every other
// request to next. Until ctx ends, it also removes old logs. With no dir, it returns next.
func Serve(ctx context.Context, dir, token string, next http.Handler, log *slog.Logger) http.Handler {
	if dir == "" {
		return next
	}
	go func() {
		for {
			if err := removeOld(dir, time.Now()); err != nil {
				log.WarnContext(ctx, "old logs of the agent were not removed", "error", err)
			}
			select {
			case <-time.After(removalInterval):
			case <-ctx.Done():
				return
			}
		}
	}()
	return server{dir, token, next, log}
}

func (s server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	node, isOurs := strings.CutPrefix(r.URL.Path, route)
	switch {
	case !isOurs:
		s.next.ServeHTTP(w, r)
	case !web.HasToken(r, s.token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the token is wrong or missing", http.StatusUnauthorized)
	case r.Method != http.MethodGet:
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "use GET", http.StatusMethodNotAllowed)
	case uuid.Validate(node) != nil:
		http.Error(w, "name the node by its UUID", http.StatusBadRequest)
	default:
		if err := s.serveNewest(w, node); err != nil {
			s.log.ErrorContext(r.Context(), "a log of the agent cannot be read", "error", err)
			http.Error(w, "the log cannot be read", http.StatusInternalServerError)
		}
	}
}

// serveNewest only compares node with the folder's names, and never makes a path of it.
func (s server) serveNewest(w http.ResponseWriter, node string) error {
	archives, err := listArchives(s.dir)
	if err != nil {
		return err
	}
	newest := slices.IndexFunc(archives, func(found archive) bool { return strings.EqualFold(found.node, node) })
	if newest < 0 {
		w.Header().Set(collectedHeader, neverCollected)
		http.Error(w, "there is no log of this node", http.StatusNotFound)
		return nil
	}
	packed, err := os.OpenInRoot(s.dir, archives[newest].name)
	if err != nil {
		return err
	}
	defer packed.Close()
	w.Header().Set(collectedHeader, archives[newest].collected.Format(time.RFC3339))
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, unpack(packed))
	return nil
}

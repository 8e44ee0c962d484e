package imagecache

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	setAPIHeaders(w)
	switch {
	case s.token == "":
		refuseAPICall(w, http.StatusForbidden, `the fill API is off: start "cache serve" with IRONIC_CACHE_TOKEN set`)
		return
	case !web.HasToken(r, s.token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuseAPICall(w, http.StatusUnauthorized,
			`the token is wrong or missing: cache_token must equal the IRONIC_CACHE_TOKEN of "cache serve"`)
		return
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		refuseAPICall(w, http.StatusMethodNotAllowed, "use POST")
		return
	}

	if r.URL.Path == uploadRoute {
		s.serveUpload(w, r)
		return
	}
	start, known := map[string]func(context.Context, Request) *apiJob{
		fillRoute: s.startFill, checkRoute: s.startCheck, lookRoute: s.startLook, releaseRoute: s.startRelease,
	}[r.URL.Path]
	if !known {
		refuseAPICall(w, http.StatusNotFound, "the fill API has no such route")
		return
	}
	if request, valid := readAPIRequest(w, r.Body); valid {
		s.followJob(w, r, start(r.Context(), request))
	}
}

func setAPIHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", apiContentType)
	w.Header().Set(revisionHeader, strconv.Itoa(apiRevision))
}

// readAPIRequest answers a request that is not valid.
func readAPIRequest(w http.ResponseWriter, body io.ReadCloser) (_ Request, valid bool) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, body, maxAPIMessageBytes))
	// A misspelled digest must not pass for an absent one.
	decoder.DisallowUnknownFields()
	var request apiRequest
	switch err := decoder.Decode(&request); {
	case errors.As(err, new(*http.MaxBytesError)):
		refuseAPICall(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over the limit of %d bytes", maxAPIMessageBytes))
	case err != nil:
		refuseAPICall(w, http.StatusBadRequest, "the request is malformed: "+err.Error())
	case request.Revision > apiRevision:
		refuseAPICall(w, http.StatusBadRequest, `the request needs a newer "cache serve"`)
	default:
		return request.Request, true
	}
	return Request{}, false
}

func refuseAPICall(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(apiEvent{State: apiFailed, Error: message})
}

// startFill ignores the request's context, since a fill outlives it.
func (s *Server) startFill(_ context.Context, request Request) *apiJob {
	return s.fills.join(request, func(ctx context.Context, report func(Progress)) (Entry, error) {
		return s.fillAndLog(ctx, request, nil, report)
	})
}

func (s *Server) fillAndLog(ctx context.Context, request Request, upload io.Reader, report func(Progress)) (Entry, error) {
	source, err := request.source()
	if err != nil {
		return Entry{}, err
	}
	log := s.Log.With("source", source.String())
	log.InfoContext(ctx, "fill started")
	entry, err := s.store.Upload(ctx, request, upload, report)
	switch {
	case err == nil:
		log.InfoContext(ctx, "fill done", "path", entry.Path, "bytes", entry.Size)
	case errors.Is(err, errNeedsUpload):
		log.InfoContext(ctx, "fill needs an upload")
	case ctx.Err() != nil:
		log.InfoContext(ctx, "fill stopped")
	default:
		log.ErrorContext(ctx, "fill failed", "error", err)
	}
	return entry, err
}

func (s *Server) startCheck(ctx context.Context, request Request) *apiJob {
	return startAPIJob(ctx, func(ctx context.Context, _ func(Progress)) (Entry, error) {
		return Entry{}, s.store.Check(ctx, request)
	})
}

func (s *Server) startLook(ctx context.Context, request Request) *apiJob {
	return startAPIJob(ctx, func(ctx context.Context, _ func(Progress)) (Entry, error) {
		return s.store.Look(ctx, request)
	})
}

func (s *Server) startRelease(ctx context.Context, request Request) *apiJob {
	return startAPIJob(ctx, func(ctx context.Context, _ func(Progress)) (Entry, error) {
		s.fills.abandon(request)
		return Entry{}, s.store.Release(ctx, request)
	})
}

// followJob streams a job's progress and outcome. A server that stops sends no outcome, so
// that the client asks the next one.
func (s *Server) followJob(w http.ResponseWriter, r *http.Request, job *apiJob) {
	if job == nil {
		refuseAPICall(w, http.StatusServiceUnavailable, "the server is stopping")
		return
	}
	defer job.followers.Add(-1)
	send := func(event apiEvent) {
		event.Progress = job.progress.Load()
		// A failed write ends the request's context.
		_ = json.NewEncoder(w).Encode(event)
		_ = http.NewResponseController(w).Flush()
	}
	heartbeat := time.NewTicker(apiHeartbeat)
	defer heartbeat.Stop()
	for {
		send(apiEvent{State: apiWorking})
		select {
		case <-heartbeat.C:
		case <-r.Context().Done():
			return
		case <-s.fills.ctx.Done():
			return
		case <-job.done:
			switch {
			case job.err == nil:
				send(apiEvent{State: apiDone, Entry: job.entry})
			case errors.Is(job.err, ErrNotCached):
				send(apiEvent{State: apiNotCached, Error: job.err.Error()})
			case s.fills.ctx.Err() == nil:
				send(apiEvent{State: apiFailed, Error: job.err.Error()})
			}
			return
		}
	}
}

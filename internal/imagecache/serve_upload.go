package imagecache

import (
	"context"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"time"
)

// serveUpload answers with one line at the end, since not every client reads while it sends.
func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	limit := max(s.store.limit(), s.store.limit()+2*maxAPIMessageBytes)
	if r.ContentLength > limit {
		refuseAPICall(w, http.StatusRequestEntityTooLarge, tooLarge(s.store.limit()).Error()+`: see --max-image-size of "cache serve"`)
		return
	}
	r.Body = http.MaxBytesReader(w, impatientBody{r.Body, http.NewResponseController(w)}, limit)
	form, err := r.MultipartReader()
	nextPart := func(name string) (part *multipart.Part) {
		if err == nil {
			part, err = form.NextPart()
		}
		if err != nil || part.FormName() != name {
			refuseAPICall(w, http.StatusBadRequest, `an upload is a multipart form with the parts "request" and "image", in that order`)
			return nil
		}
		return part
	}
	head := nextPart("request")
	if head == nil {
		return
	}
	request, valid := readAPIRequest(w, head)
	if !valid {
		return
	}
	if request.SourceName == "" {
		refuseAPICall(w, http.StatusBadRequest, "an upload needs source_name and sha256")
		return
	}
	image := nextPart("image")
	if image == nil {
		return
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.fills.ctx, cancel)() //nolint:contextcheck // The upload ends with its request or with the server.
	switch entry, err := s.fillAndLog(ctx, request, image, nil); {
	case err == nil:
		_ = json.NewEncoder(w).Encode(apiEvent{State: apiDone, Entry: entry})
	case s.fills.ctx.Err() != nil:
		refuseAPICall(w, http.StatusServiceUnavailable, "the server is stopping")
	default:
		refuseAPICall(w, http.StatusUnprocessableEntity, err.Error())
	}
}

// impatientBody ends an upload that stalls, which would otherwise hold the image's lock for ever.
type impatientBody struct {
	io.ReadCloser
	connection *http.ResponseController
}

func (b impatientBody) Read(buffer []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(mirrorStallInterval))
	defer func() { _ = b.connection.SetReadDeadline(time.Time{}) }()
	return b.ReadCloser.Read(buffer)
}

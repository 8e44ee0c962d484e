package imagecache

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
)

// FillFromFile is Fill for a request whose SourceName is that of a file on this machine.
// The file is opened only if the cache lacks the image.
func (s Store) FillFromFile(ctx context.Context, request Request, name string, report func(Progress)) (Entry, error) {
	if entry, err := s.Fill(ctx, request, report); !errors.Is(err, ErrNotCached) {
		return entry, err
	}
	file, size, err := openRegular(name)
	if err != nil {
		return Entry{}, err
	}
	defer file.Close()
	if size > s.limit() {
		return Entry{}, tooLarge(s.limit())
	}
	return s.Upload(ctx, request, file, report)
}

// FillFromFile is Store.FillFromFile. An upload that is cut starts again, until ctx ends.
func (r Remote) FillFromFile(ctx context.Context, request Request, name string, report func(Progress)) (Entry, error) {
	return poll(ctx, func() (Entry, error) {
		if entry, err := r.call(ctx, fillRoute, request, report); !errors.Is(err, ErrNotCached) {
			return entry, err
		}
		return r.upload(ctx, request, name, report)
	})
}

func (r Remote) upload(ctx context.Context, request Request, name string, report func(Progress)) (entry Entry, err error) {
	file, size, err := openRegular(name)
	if err != nil {
		return Entry{}, err
	}
	defer file.Close()

	// The form is written around the file, so that its length is known and the server can refuse it at once.
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	head, _ := form.CreateFormField("request") // Writes to a buffer do not fail.
	_ = json.NewEncoder(head).Encode(request)
	_, _ = form.CreateFormField("image")
	before := frame.Len()
	_ = form.Close()

	var meter fillMeter
	meter.total.Store(size)
	body := io.MultiReader(bytes.NewReader(frame.Bytes()[:before]), io.TeeReader(io.LimitReader(file, size), &meter), bytes.NewReader(frame.Bytes()[before:]))
	meter.watch(report, func() {
		response, failure := r.post(ctx, uploadRoute, form.FormDataContentType(), body, int64(frame.Len())+size)
		if err = failure; err == nil {
			defer response.Body.Close()
			entry, err = r.follow(ctx, response, func() {}, nil)
		}
	})
	return entry, err
}

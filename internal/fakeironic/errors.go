package fakeironic

import (
	"errors"
	"fmt"
	"net/http"
)

// apiError is a refusal, in Ironic's words: clients have nothing but the text to match.
type apiError struct {
	status  int
	message string
	// framework marks errors from Ironic's web framework, whose body has another shape.
	framework bool
}

func (e *apiError) Error() string { return e.message }

var (
	errTooNew  = failure(http.StatusNotAcceptable, "Request not acceptable.")
	errNoRoute = &apiError{status: http.StatusNotFound, message: "The resource could not be found.", framework: true}
)

func failure(status int, format string, args ...any) error {
	return &apiError{status: status, message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return failure(http.StatusBadRequest, format, args...)
}

func conflict(format string, args ...any) error {
	return failure(http.StatusConflict, format, args...)
}

func notFound(kind, ident string) error {
	return failure(http.StatusNotFound, "%s %s could not be found.", kind, ident)
}

// asBadRequest is for a lookup of something that the body names, where 404 would mislead.
func asBadRequest(err error) error {
	return badRequest("%v", err)
}

func tooNew(since int) error {
	return failure(http.StatusNotAcceptable, "Request not acceptable. The minimal required API version should be 1.%d", since)
}

func writeError(w http.ResponseWriter, err error) {
	refusal := &apiError{status: http.StatusInternalServerError, message: err.Error()}
	errors.As(err, &refusal)
	detail := object{"faultcode": "Client", "faultstring": refusal.message, "debuginfo": nil}
	switch {
	case refusal.framework:
		detail = object{"code": refusal.status, "title": http.StatusText(refusal.status), "description": refusal.message}
	case refusal.status >= http.StatusInternalServerError:
		detail["faultcode"] = "Server"
	}
	writeReply(w, refusal.status, encode(object{"error_message": string(encode(detail))}))
}

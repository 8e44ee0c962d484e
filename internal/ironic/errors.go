package ironic

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
)

// Kind sorts failures by what a caller can do about them.
type Kind int

// The kinds of failure.
const (
	Other         Kind = iota
	NotFound           // The object does not exist.
	Duplicate          // A name, MAC or UUID is taken.
	Conflict           // The object's state forbids the change.
	WrongState         // The verb does not fit the provision state.
	Locked             // A conductor holds the node, or it is between states.
	NoConductor        // No conductor serves the node's driver and group.
	Busy               // The conductors have no capacity now.
	ServerFailure      // A 5xx reply. The request may have been carried out.
	Unreachable        // No reply. The request may have been carried out.
	Denied             // The credentials were refused.
	Untrusted          // The TLS handshake failed.
	TooNew             // The API version lacks the feature.
)

// Error is a failed request. It holds no secret.
type Error struct {
	Kind    Kind
	Request string // Method and URL; empty if nothing was sent.
	Status  int    // Zero without a reply.
	Message string
	Proxy   string // The proxy that the request went through, if any.
}

func (e *Error) Error() string {
	text := e.Message
	switch {
	case e.Status != 0:
		text = fmt.Sprintf("%s (HTTP %d from %s)", text, e.Status, e.Request)
	case e.Request != "":
		text = e.Request + ": " + text
	}
	switch e.Kind {
	case Denied:
		text += ". Check auth_strategy and the credentials"
	case Untrusted:
		text += ". Check the URL's scheme, ca_cert, client_cert and client_key"
	default:
	}
	if LocksItself(e.Message) {
		text += ". " + OwnParentAdvice
	}
	if e.Proxy != "" {
		text += fmt.Sprintf(". The request went through the proxy %s; if Ironic should be reached directly, add its address to NO_PROXY", e.Proxy)
	}
	return text
}

// KindOf returns the kind of err, or Other if it is no failed request.
func KindOf(err error) Kind {
	var failed *Error
	if errors.As(err, &failed) {
		return failed.Kind
	}
	return Other
}

// IsDown reports whether err means that the API as a whole does not answer.
func IsDown(err error) bool {
	kind := KindOf(err)
	return kind == Unreachable || kind == ServerFailure
}

// classify turns an error of gophercloud or net/http into an *Error.
func classify(err error) *Error {
	var (
		known       *Error
		reply       gophercloud.ErrUnexpectedResponseCode
		afterReauth *gophercloud.ErrErrorAfterReauthentication
		noReauth    *gophercloud.ErrUnableToReauthenticate
		transport   *url.Error
	)
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &afterReauth):
		return classify(afterReauth.ErrOriginal)
	case errors.As(err, &noReauth):
		failed := classify(noReauth.ErrReauth)
		failed.Message = "the token expired and Keystone gave no new one: " + failed.Message
		return failed
	case errors.As(err, &reply):
		message := faultString(reply.Body, reply.Actual)
		return &Error{Kind: replyKind(reply.Actual, message), Request: reply.Method + " " + reply.URL, Status: reply.Actual, Message: message}
	case errors.As(err, &transport):
		return &Error{Kind: transportKind(err), Request: strings.ToUpper(transport.Op) + " " + transport.URL, Message: transport.Err.Error()}
	default:
		return &Error{Message: err.Error()}
	}
}

func transportKind(err error) Kind {
	var (
		certificate *tls.CertificateVerificationError
		operation   *net.OpError
	)
	refusedByPeer := errors.As(err, &operation) && operation.Op == "remote error"
	if refusedByPeer || errors.As(err, &certificate) || errors.Is(err, http.ErrSchemeMismatch) {
		return Untrusted
	}
	return Unreachable
}

const noFreeWorker = "free conductor workers"

// replyKind matches text, because Ironic's errors carry no code.
func replyKind(status int, message string) Kind {
	says := func(fragment string) bool { return strings.Contains(strings.ToLower(message), fragment) }
	switch {
	case says("no valid host"):
		return NoConductor
	case status == http.StatusTooManyRequests,
		status >= 500 && (says(noFreeWorker) || says("concurrent action limit")):
		return Busy
	case status >= 500:
		return ServerFailure
	case status == http.StatusUnauthorized:
		return Denied
	case status == http.StatusNotFound && says("could not be found"),
		status == http.StatusNotFound && says("not found") && !says("404"):
		return NotFound
	case status == http.StatusNotAcceptable:
		return TooNew
	case status == http.StatusBadRequest && says("can not be performed"):
		return WrongState
	case status != http.StatusConflict:
		return Other
	case LocksItself(message):
		return Conflict
	case says("is locked") || says("presently locked") || says("transition is in progress"):
		return Locked
	case says("already exists"):
		return Duplicate
	default:
		return Conflict
	}
}

// faultString digs the reason out of the error bodies of Ironic, its
// framework, its authentication layer, Keystone and the inspector.
func faultString(body []byte, status int) string {
	var outer struct {
		Wrapped string                   `json:"error_message"`
		Error   struct{ Message string } `json:"error"`
	}
	if json.Unmarshal(body, &outer) != nil {
		// A page from something else on the way. Its code keeps a proxy's
		// 404 from passing for a missing node.
		return fmt.Sprintf("%d %s, in a reply that is not Ironic's", status, http.StatusText(status))
	}
	var inner struct{ Faultstring, Description, Title string }
	if json.Unmarshal([]byte(outer.Wrapped), &inner) == nil {
		outer.Wrapped = cmp.Or(inner.Faultstring, inner.Description, inner.Title)
	}
	return strings.TrimSpace(cmp.Or(outer.Wrapped, outer.Error.Message, fmt.Sprintf("%d %s", status, http.StatusText(status))))
}

// IsUntrusted reports whether an error of net/http is a failed TLS handshake.
func IsUntrusted(err error) bool { return transportKind(err) == Untrusted }

package ironic

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Kind sorts failures by what a caller can do about them.
type Kind int

// The kinds of failure.
const (
	Other         Kind = iota
	NotFound           // Ironic itself says that the object which was asked for does not exist.
	Duplicate          // A name, MAC or UUID is taken.
	Conflict           // The object's state forbids the change.
	WrongState         // The verb does not fit the provision state.
	Locked             // A conductor holds the node, or it is between states.
	NoConductor        // No conductor serves the node's driver and group.
	Busy               // The conductors have no capacity now.
	ServerFailure      // A 5xx reply. The request may have been carried out.
	Unreachable        // No reply. The request may have been carried out.
	Denied             // The credentials were refused.
	Forbidden          // Ironic's policy keeps the request from this user.
	Untrusted          // The TLS handshake failed, or the server wants one.
	TooNew             // The API version lacks the feature.
)

// Error is a failed request. It holds no secret.
type Error struct {
	Kind    Kind
	Request string // Method and URL; empty if nothing was sent.
	Status  int    // Zero without a reply.
	Message string
	Proxy   string // The proxy that the request went through, if any.

	retryAfter time.Duration
}

func (e *Error) Error() string {
	text := e.Message
	switch {
	case e.Status != 0:
		text = fmt.Sprintf("%s (HTTP %d from %s)", text, e.Status, e.Request)
	case e.Request != "":
		text = e.Request + ": " + text
	}
	if e.Kind == Denied {
		text += ". Check auth_strategy and the credentials"
	}
	if LocksItself(e.Message) {
		text += ". " + OwnParentAdvice
	}
	if strings.Contains(e.Message, "does not support validate_rescue") {
		text += `. The node's boot interface cannot start the rescue system: "ipxe" can, and Redfish virtual media cannot`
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

// IsForbidden reports whether Ironic's policy keeps a request from this user.
func IsForbidden(err error) bool { return KindOf(err) == Forbidden }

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
		return refusal(reply)
	case errors.As(err, &transport):
		return &Error{Kind: transportKind(err), Request: strings.ToUpper(transport.Op) + " " + transport.URL, Message: web.WithTLSAdvice(transport.Err).Error()}
	default:
		return &Error{Message: err.Error()}
	}
}

func transportKind(err error) Kind {
	if web.HandshakeFailed(err) {
		return Untrusted
	}
	return Unreachable
}

package ironic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// A gateway, a filter or a login page can answer in Ironic's place. This file
// tells their replies from Ironic's, since only Ironic can say that something
// is gone or done.

const (
	maxVersionHeader = "X-OpenStack-Ironic-API-Maximum-Version"
	noFreeWorker     = "free conductor workers"
	foreignAdvice    = "Something between this machine and Ironic answered: check the URL and any proxy or gateway, then try again"
	maxRedirects     = 10
)

// checkOrigin refuses a success that lacks the header which Ironic puts on every reply.
func checkOrigin(reply *http.Response) error {
	if reply.Header.Get(maxVersionHeader) != "" {
		return nil
	}
	return &Error{
		Request: reply.Request.Method + " " + reply.Request.URL.String(), Status: reply.StatusCode,
		Message: "the reply names no API version, so this is not Ironic. " + foreignAdvice,
	}
}

// checkIdentity refuses an object other than the one that was asked for by UUID or name.
func checkIdentity(got *Record, asked string) error {
	if id, err := ParseID(asked); got.UUID != "" && ((err == nil && id == got.UUID) || strings.EqualFold(asked, got.Fields.Text("name"))) {
		return nil
	}
	return &Error{Message: fmt.Sprintf("the reply is not about %s. %s", asked, foreignAdvice)}
}

// checkRedirect stops where net/http would turn a write into a GET, whose success means nothing.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first, target := via[0], *next.URL
	target.User, target.RawQuery = nil, ""
	if next.Method != first.Method || (first.URL.Scheme == "https" && target.Scheme != "https") || len(via) >= maxRedirects {
		return &Error{
			Request: first.Method + " " + first.URL.String(), Status: next.Response.StatusCode,
			Message: fmt.Sprintf("the request was redirected to %s, and did not reach Ironic. Point the provider's url at that server", &target),
		}
	}
	return nil
}

// refusal classifies a reply with an error status.
func refusal(reply gophercloud.ErrUnexpectedResponseCode) *Error {
	message, ironics := faultString(reply.Body, reply.Actual)
	failed := &Error{
		Kind: replyKind(reply.Actual, message, ironics), Request: reply.Method + " " + reply.URL, Status: reply.Actual, Message: message,
		retryAfter: web.RetryAfter(reply.ResponseHeader),
	}
	if failed.Kind == NotFound && !namesSubject(message, reply.URL) {
		failed.Kind = Other
	}
	if failed.Kind == Other && failed.Status == http.StatusNotFound {
		failed.Message = strings.TrimSuffix(message, ".") + ". That does not say that the object is gone. " + foreignAdvice
	}
	return failed
}

// namesSubject reports whether a "could not be found" is about an object that the URL names.
func namesSubject(message, address string) bool {
	asked, err := url.Parse(address)
	if err != nil {
		return false
	}
	_, path, _ := strings.Cut(asked.Path, "/v1/")
	subjects := append(strings.Split(path, "/")[1:], asked.Query().Get("node"), asked.Query().Get("marker"))
	return slices.ContainsFunc(strings.Fields(message), func(word string) bool {
		return slices.ContainsFunc(subjects, func(subject string) bool { return strings.EqualFold(subject, word) })
	})
}

// replyKind tells the kind of a failure from its message, because Ironic's errors carry no code.
func replyKind(status int, message string, ironics bool) Kind {
	says := func(fragment string) bool { return strings.Contains(strings.ToLower(message), fragment) }
	switch {
	case says("no valid host"):
		return NoConductor
	case status == http.StatusTooManyRequests,
		status >= 500 && (says(noFreeWorker) || says("concurrent action limit")):
		return Busy
	case status >= 500 && says("rescue instance") && says("validation failed"):
		return Other // Ironic answers 500 for a missing setting, and a retry cannot help.
	case status >= 500 && says("requires a scope of"):
		return Forbidden // Ironic answers 500 for a token of the wrong scope.
	case status >= 500:
		return ServerFailure
	case status == http.StatusUnauthorized:
		return Denied
	case status == http.StatusNotAcceptable:
		return TooNew
	case !ironics:
		return Other
	case status == http.StatusForbidden:
		return Forbidden
	case status == http.StatusNotFound && says("could not be found"):
		return NotFound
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
// framework, its authentication layer, Keystone and the inspector. It also
// reports whether the body is in the form that Ironic's own handlers use.
func faultString(body []byte, status int) (message string, ironics bool) {
	var outer struct {
		Wrapped string                   `json:"error_message"`
		Error   struct{ Message string } `json:"error"`
	}
	if json.Unmarshal(body, &outer) != nil {
		return fmt.Sprintf("%d %s, in a reply that is not Ironic's", status, http.StatusText(status)), false
	}
	var inner struct{ Faultstring, Description, Title string }
	if json.Unmarshal([]byte(outer.Wrapped), &inner) == nil {
		outer.Wrapped = cmp.Or(inner.Faultstring, inner.Description, inner.Title)
	}
	return strings.TrimSpace(cmp.Or(outer.Wrapped, outer.Error.Message, fmt.Sprintf("%d %s", status, http.StatusText(status)))), inner.Faultstring != ""
}

package web

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// ParseURL reads an http or https URL that has a host. Its errors begin with the
// subject, such as "the image URL", and never repeat the URL, which may hold a token.
func ParseURL(subject, text string) (*url.URL, error) {
	address, err := url.Parse(usertext.Trim(text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is malformed: check its scheme, host and port, and percent-encode any special character, %% itself as %%25", subject)
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, fmt.Errorf("%s must start with http:// or https://", subject)
	case address.Hostname() == "":
		return nil, fmt.Errorf("%s has no host", subject)
	}
	return address, nil
}

// CheckHostPort refuses two mistakes that url.Parse lets through: an IPv6
// address without brackets, and a port that is out of range.
func CheckHostPort(address *url.URL) error {
	if _, err := netip.ParseAddr(address.Hostname()); strings.Count(address.Host, ":") > 1 && (err != nil || address.Host[0] != '[') {
		return errors.New("an IPv6 address needs brackets, as in http://[2001:db8::2]:6385")
	}
	if port, err := strconv.ParseUint(address.Port(), 10, 16); address.Port() != "" && (err != nil || port == 0) {
		return errors.New("the port must be between 1 and 65535")
	}
	return nil
}

// Redact returns a URL for logs and errors, without its login, query or fragment.
func Redact(text string) string {
	address, err := url.Parse(text)
	if err != nil {
		return "(invalid URL)"
	}
	public := url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath}
	return public.String()
}

// WithoutURL returns the cause of an error of net/http, whose own text quotes the URL with its query.
func WithoutURL(err error) error {
	var quoted *url.Error
	if errors.As(err, &quoted) {
		err = quoted.Err
	}
	// net/http has no type for this error, and quotes the header, which may hold a signature.
	if err != nil && strings.HasPrefix(err.Error(), "failed to parse Location header") {
		return errors.New("the server redirects to a malformed URL")
	}
	return err
}

// signingParameter matches the names under which servers expect a signature or a token.
var signingParameter = regexp.MustCompile(`(?i)sig(nature)?$|token|secret|credential|password|auth|hmac|jwt|expires|api_?key|^key$`)

// IsSigned reports whether a URL's query seems to hold a signature or a token.
// The digests in markers of earlier releases depend on the answer, so it must not change.
func IsSigned(address url.URL) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(address.Query())), signingParameter.MatchString)
}

// HasCredentials reports whether a URL holds a login, a token or a signature.
func HasCredentials(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.User != nil || IsSigned(*address))
}

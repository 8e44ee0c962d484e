package hardware

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const (
	maxBMCAddressBytes = 2048
	maxHostNameBytes   = 253
)

var (
	errBMCCredentials = errors.New("the BMC address holds credentials: remove the part up to @, and set username and password instead")
	errBMCQuery       = errors.New("the only query that a BMC address takes is ?privilegelevel=LEVEL, with ipmi or libvirt")
	errBMCHost        = errors.New("the host of the BMC address is neither an IP address nor a DNS name")
	errBMCPort        = errors.New("the port of the BMC address must be a number from 1 to 65535")

	hostName = regexp.MustCompile(`^([a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z0-9_][a-z0-9_-]{0,62}\.?$`)
	// A name of digits and dots is a mistyped IPv4 address.
	digitsAndDots = regexp.MustCompile(`^[0-9.]+$`)
	schemeName    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+-]*$`)
)

// bmcAddress is a BMC address in parts. The host has no brackets, the path no
// trailing slash, and the query's names are in lower case.
type bmcAddress struct {
	scheme, transport string
	host, port, path  string
	query             map[string]string
}

// origin is the address of the BMC's web service.
func (a bmcAddress) origin() string { return cmp.Or(a.transport, "https") + "://" + a.authority() }

func (a bmcAddress) String() string {
	query := url.Values{}
	for name, value := range a.query {
		query.Set(name, strings.ToUpper(value))
	}
	return strings.TrimSuffix(a.scheme+"+"+a.transport, "+") + "://" + a.authority() + a.path + strings.TrimSuffix("?"+query.Encode(), "?")
}

func (a bmcAddress) authority() string {
	host := a.host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if a.port != "" {
		host += ":" + a.port
	}
	return host
}

// parseBMCAddress splits the address itself, as url.Parse misreads the short
// forms and quotes its input in errors.
func parseBMCAddress(text string) (bmcAddress, error) {
	text = usertext.Trim(text)
	switch {
	case text == "":
		return bmcAddress{}, errors.New("the BMC address is empty")
	case len(text) > maxBMCAddressBytes:
		return bmcAddress{}, fmt.Errorf("the BMC address is longer than the limit of %d bytes", maxBMCAddressBytes)
	case strings.Contains(text, "@"):
		return bmcAddress{}, errBMCCredentials
	case strings.ContainsAny(text, "# \t\r\n"):
		return bmcAddress{}, errors.New("the BMC address holds a space or a #")
	}

	text, query, _ := strings.Cut(text, "?")
	scheme, rest := cutBMCScheme(text)
	authority, path, _ := strings.Cut(rest, "/")

	var (
		at  bmcAddress
		err error
	)
	at.scheme, at.transport, _ = strings.Cut(strings.ToLower(scheme), "+")
	at.path = strings.TrimRight("/"+path, "/")
	if at.host, at.port, err = splitBMCAuthority(strings.ToLower(authority)); err != nil {
		return bmcAddress{}, err
	}
	if at.query, err = parseBMCQuery(query); err != nil {
		return bmcAddress{}, err
	}
	return at, nil
}

// cutBMCScheme tells scheme://host and scheme:host from host, host:port and a bare IPv6 address.
func cutBMCScheme(text string) (scheme, rest string) {
	scheme, rest, found := strings.Cut(text, ":")
	if !found || !schemeName.MatchString(scheme) {
		return "ipmi", text
	}
	if rest, found := strings.CutPrefix(rest, "//"); found {
		return scheme, rest
	}
	name, _, _ := strings.Cut(strings.ToLower(scheme), "+")
	if _, known := bmcSchemes[name]; known && strings.Trim(rest, "0123456789") != "" {
		return scheme, rest
	}
	return "ipmi", text
}

func splitBMCAuthority(authority string) (host, port string, err error) {
	if authority == "" {
		return "", "", errors.New("the BMC address has no host")
	}
	if ip, err := netip.ParseAddr(authority); err == nil && ip.Zone() == "" {
		return ip.String(), "", nil
	}

	authority = strings.TrimSuffix(authority, ":") // As in a URL, an empty port is the default one.
	host = authority
	if colon := strings.LastIndex(authority, ":"); colon > strings.LastIndex(authority, "]") {
		number, err := strconv.ParseUint(authority[colon+1:], 10, 16)
		if err != nil || number == 0 {
			return "", "", errBMCPort
		}
		host, port = authority[:colon], strconv.FormatUint(number, 10)
	}
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	if ip, err := netip.ParseAddr(host); err == nil && ip.Zone() == "" {
		return ip.String(), port, nil
	}
	if len(host) > maxHostNameBytes || !hostName.MatchString(host) || digitsAndDots.MatchString(host) {
		return "", "", errBMCHost
	}
	return host, port, nil
}

func parseBMCQuery(text string) (map[string]string, error) {
	values, err := url.ParseQuery(text)
	if err != nil {
		return nil, errBMCQuery
	}
	query := make(map[string]string, len(values))
	for name := range values {
		query[strings.ToLower(name)] = values.Get(name)
	}
	return query, nil
}

package bootimage

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// signingSchemes maps the parameter that holds a signature to the others that its scheme adds. All are in lower case.
var signingSchemes = map[string]string{
	// S3 and the stores that copy it.
	"x-amz-signature": "x-amz-algorithm x-amz-credential x-amz-date x-amz-expires x-amz-signedheaders x-amz-security-token x-amz-content-sha256",
	// Google Cloud Storage.
	"x-goog-signature": "x-goog-algorithm x-goog-credential x-goog-date x-goog-expires x-goog-signedheaders",
	// CloudFront, Cloud CDN, and the older form of S3, Google Cloud Storage and Alibaba OSS.
	"signature": "expires policy key-pair-id keyname urlprefix awsaccesskeyid googleaccessid ossaccesskeyid x-amz-security-token",
	// Azure's shared access signatures.
	"sig": "sv ss srt sp se st spr sip sr si sdd ses skoid sktid skt ske sks skv saoid suoid scid",
	// Swift's temporary URLs.
	"temp_url_sig": "temp_url_expires temp_url_prefix temp_url_ip_range",
	// Akamai.
	"__token__": "", "hdnts": "",
	// The bearer tokens of OAuth 2 and of GitLab.
	"access_token": "", "private_token": "", "job_token": "",
}

// fileEnding matches a path that names a file. There a parameter called token is a login, as on GitHub and
// several CDNs. After any other path, such as /download, the token may be what chooses the file.
var fileEnding = regexp.MustCompile(`(?i)\.(img|raw|qcow2|iso|gz|xz|zst|bz2|tar|t[gx]z|zip|bin|exe|ign|json|ya?ml)$`)

// Unsigned returns the part of a URL that says which file is meant: all of it but the login, the fragment and
// the parameters of the signing schemes that we know. It is the one definition for images, user data and firmware.
func Unsigned(address url.URL) url.URL {
	// url.Values would drop a parameter that it finds malformed, and the server may not.
	parameters := strings.Split(address.RawQuery, "&")
	nameOf := func(parameter string) string {
		name, _, _ := strings.Cut(parameter, "=")
		return strings.ToLower(name)
	}
	signing := map[string]bool{"token": fileEnding.MatchString(address.Path)}
	for _, parameter := range parameters {
		if others, known := signingSchemes[nameOf(parameter)]; known {
			for _, name := range append(strings.Fields(others), nameOf(parameter)) {
				signing[name] = true
			}
		}
	}
	address.RawQuery = strings.Join(slices.DeleteFunc(parameters, func(parameter string) bool { return signing[nameOf(parameter)] }), "&")
	address.User, address.Fragment, address.RawFragment = nil, "", ""
	return address
}

// Identity is the text by which sources are told apart. It stands for the Unsigned URL, and is stored and shown.
// A parameter that we do not know may be a secret, so such parameters appear only as a digest.
func (s Source) Identity() string {
	unsigned, identity := Unsigned(s.location), s.FormerIdentity()
	query, err := url.ParseQuery(unsigned.RawQuery)
	if err == nil && query.Encode() == publicQuery(unsigned) && !strings.Contains(strings.ToLower(unsigned.EscapedPath()), "%2f") {
		return identity
	}
	digest := sha256.Sum256([]byte(unsigned.RequestURI()))
	return fmt.Sprintf("%s#%x", identity, digest[:8])
}

// publicParameters are known to choose among files, and to hold no secret. Stored paths depend on this list.
var publicParameters = []string{"arch", "generation", "ref", "release", "rev", "revision", "snapshot", "tag", "v", "version", "versionid"}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// FormerIdentity is the identity that earlier releases stored in a cache. It leaves out all but the
// publicParameters, so two different sources may share it.
func (s Source) FormerIdentity() string {
	identity := url.URL{
		Scheme:   s.location.Scheme,
		Host:     strings.TrimSuffix(strings.ToLower(s.location.Host), defaultPorts[s.location.Scheme]),
		Path:     s.location.Path,
		RawQuery: publicQuery(s.location),
	}
	return identity.String()
}

// IsMirrorOf reports whether two sources differ in nothing but their server, login and signature.
func (s Source) IsMirrorOf(other Source) bool {
	other.location.Scheme, other.location.Host = s.location.Scheme, s.location.Host
	return s.Identity() == other.Identity()
}

func publicQuery(address url.URL) string {
	query := address.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool { return !slices.Contains(publicParameters, strings.ToLower(name)) })
	return query.Encode()
}

// FormerUnsigned is the form of a URL from which earlier releases made the digests in markers.
// It drops most parameters of a URL that looks signed, so two different files may share it.
func FormerUnsigned(address url.URL) url.URL {
	if web.IsSigned(address) {
		address.RawQuery = publicQuery(address)
	}
	return address
}

package imagecache

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// probeTimeout bounds one look at a server that accepts a connection and then says nothing.
const probeTimeout = 40 * time.Second

// Probe returns the size of the file at url, or -1 if the server does not say.
// It asks with HEAD, as Ironic does. A file that is not there is a *NotServedError.
func Probe(ctx context.Context, client *http.Client, url string) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	response, err := request(ctx, client, http.MethodHead, url)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.ContentLength, nil
}

// ReadChecksum returns the digest that the checksum file at address gives for the
// image beside it. A file that is not there, or is still empty, is a *NotServedError.
func ReadChecksum(ctx context.Context, client *http.Client, address string, algorithm bootimage.Algorithm) (string, error) {
	content, err := readChecksumFile(ctx, client, address)
	if err != nil {
		return "", err
	}
	location, _ := url.Parse(address) // It was just fetched.
	digest, err := bootimage.ParseChecksumFile(content, strings.TrimSuffix(path.Base(location.Path), algorithm.Suffix()), algorithm)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", web.Redact(address), err)
	}
	return digest, nil
}

// readChecksumFile stops one byte past the limit, which the parsers then refuse.
func readChecksumFile(ctx context.Context, client *http.Client, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	response, err := request(ctx, client, http.MethodGet, url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()

	content, err := io.ReadAll(io.LimitReader(response.Body, bootimage.MaxChecksumFileBytes+1))
	switch {
	case err != nil:
		return "", &NotServedError{URL: web.Redact(url), Unreachable: true, Err: err}
	case len(content) == 0:
		return "", &NotServedError{URL: web.Redact(url), Err: errEmptyFile}
	}
	return string(content), nil
}

package bootimage

import (
	"regexp"
	"slices"
)

// A bootstrap host that gains TLS serves the same files at http://IP:80 and at https://IP:443, and the URLs
// that the provider computes move from one to the other. This file keeps that move from counting as a change.

// cacheURLStart matches the start of a URL as Host writes it on the default ports, wherever it stands in a text.
var cacheURLStart = regexp.MustCompile(`http(?:://` + ipPattern + `:80|s://` + ipPattern + `:443)` + imagesPath)

const ipPattern = `([0-9.]+|\[[0-9a-f:.]+\])`

// WithPlainCacheURLs returns a text with each of a cache's URLs in its http form. It is for comparing, and is never
// sent to a host. Markers hold digests of the result, so it must stay the same in every release.
func WithPlainCacheURLs(text string) string {
	return cacheURLStart.ReplaceAllString(text, "http://${1}${2}:80"+imagesPath)
}

func withSecureCacheURLs(text string) string {
	return cacheURLStart.ReplaceAllString(text, "https://${1}${2}:443"+imagesPath)
}

// CacheSpellings lists the forms that a stored digest of this text may have been made from. Earlier
// releases took a cache's URLs as they were written. Each form appears once, and the plain one is first.
func CacheSpellings(text string) []string {
	return slices.Compact([]string{WithPlainCacheURLs(text), text, withSecureCacheURLs(text)})
}

// Package retryafter reads the HTTP header by which a busy server asks for a pause.
package retryafter

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Longest caps a pause, so that one wrong header cannot stall a run for hours.
const Longest = 10 * time.Minute

// In returns the pause that a reply asks for, in seconds or as a date. It is 0 if there is none.
func In(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, Longest)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), Longest)
	}
	return 0
}

// Wait sleeps for the pause that a reply asks for, or until ctx ends.
func Wait(ctx context.Context, header http.Header) {
	select {
	case <-time.After(In(header)):
	case <-ctx.Done():
	}
}

package web

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// longestRetryAfter caps a pause, so that one wrong header cannot stall a run for hours.
const longestRetryAfter = 10 * time.Minute

// RetryAfter returns the pause that a reply asks for, in seconds or as a date. It is 0 if there is none.
func RetryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), longestRetryAfter)
	}
	return 0
}

// Sleep pauses between two requests. If ctx ends first, it returns ctx's error.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

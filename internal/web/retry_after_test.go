package web

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestSecondsAndDatesAreReadAndCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(offset time.Duration) string { return time.Now().Add(offset).UTC().Format(http.TimeFormat) }
		for value, want := range map[string]time.Duration{
			"": 0, "soon": 0, "-3": 0, " 10 ": 10 * time.Second, "86400": longestRetryAfter,
			date(time.Minute): time.Minute, date(-time.Minute): 0, date(time.Hour): longestRetryAfter,
		} {
			if got := RetryAfter(http.Header{"Retry-After": {value}}); got != want {
				t.Errorf("%q: got %s, want %s", value, got, want)
			}
		}
	})
}

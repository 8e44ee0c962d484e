package ironic

import "time"

// longSilence is more than a working API takes to accept a connection, and
// more than the deadline of a read that only improves a message.
const longSilence = 5 * time.Second

// recordSilence dates an outage from when a request was sent, if nobody got a
// reply while it waited. Counted from its timeout, an API that hangs would get
// twice the patience of one that refuses.
func (o *outage) recordSilence(sent time.Time, err error) {
	if !IsDown(err) || time.Since(sent) < longSilence {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil || sent.Before(o.since) || sent.Sub(o.last) > time.Minute {
		o.since = sent
	}
	o.err, o.last = err, time.Now()
}

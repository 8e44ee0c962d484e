package ironic

import "time"

// longSilence is how long a request must go unanswered to count towards an outage. A working API accepts a
// connection sooner, and a read that only improves a message gives up sooner.
const longSilence = 5 * time.Second

// recordSilence moves the start of an outage back to when a request was sent, if no other request got a reply
// meanwhile. If the outage began only at that request's timeout, we would wait twice as long for an API that hangs
// as for one that refuses connections.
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

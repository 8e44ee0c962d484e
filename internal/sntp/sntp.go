// Package sntp tells the time to agents, in the simple form of NTP that RFC 4330 describes.
// An agent makes its certificate by its own clock, and Ironic refuses that certificate if the clock is wrong.
package sntp

import (
	"bytes"
	"context"
	"encoding/binary"
	"net"
	"time"
)

const (
	packetSize = 48

	// The first byte holds the leap indicator, the version and the mode.
	leapMask, versionMask, modeMask = 0b11_000_000, 0b00_111_000, 0b00_000_111
	version4                        = 4 << 3
	clientMode, serverMode          = 3, 4

	// stratum is that of a clock with no source of its own, so that any real time server is preferred.
	stratum = 10
	// precision is about a millisecond, as a signed power of two.
	precision = 256 - 10

	// The offsets of a packet's fields.
	referenceID, referenceTime, originTime, receiveTime, transmitTime = 12, 16, 24, 32, 40

	secondsFrom1900To1970 = 2_208_988_800
)

// Serve answers each client with this machine's time, until ctx ends.
func Serve(ctx context.Context, conn net.PacketConn) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for request := make([]byte, 1500); ; {
		size, client, err := conn.ReadFrom(request)
		if ctx.Err() != nil {
			return nil // The read failed because it is time to stop.
		}
		if err != nil {
			return err
		}
		if reply := answer(request[:size], time.Now()); reply != nil {
			_, _ = conn.WriteTo(reply, client) // The client asks again.
		}
	}
}

// answer returns nil for all but a client's request, so that two servers cannot keep each other busy.
func answer(request []byte, now time.Time) []byte {
	if len(request) < packetSize || request[0]&modeMask != clientMode {
		return nil
	}
	reply := make([]byte, packetSize)
	pollInterval := request[2]
	copy(reply, []byte{request[0]&versionMask | serverMode, stratum, pollInterval, precision})
	copy(reply[referenceID:], "LOCL")
	copy(reply[originTime:], request[transmitTime:packetSize])
	for _, field := range []int{referenceTime, receiveTime, transmitTime} {
		putTime(reply[field:], now)
	}
	return reply
}

// Request returns a client's packet.
func Request(now time.Time) []byte {
	request := make([]byte, packetSize)
	request[0] = version4 | clientMode
	putTime(request[transmitTime:], now)
	return request
}

// Skew returns how far the server's clock is ahead of the request's, in whole seconds. It reports false for a packet
// that does not answer that request, and for a server that says it does not know the time.
func Skew(request, reply []byte) (time.Duration, bool) {
	if len(reply) < packetSize || reply[0]&modeMask != serverMode || reply[0]&leapMask == leapMask || reply[1] == 0 ||
		!bytes.Equal(reply[originTime:receiveTime], request[transmitTime:]) {
		return 0, false
	}
	// The seconds wrap round in 2036, which their signed difference does not notice.
	seconds := int32(binary.BigEndian.Uint32(reply[transmitTime:]) - binary.BigEndian.Uint32(request[transmitTime:])) //nolint:gosec // See above.
	return time.Duration(seconds) * time.Second, true
}

//nolint:gosec // NTP keeps only the low 32 bits of the seconds.
func putTime(field []byte, t time.Time) {
	binary.BigEndian.PutUint32(field, uint32(t.Unix()+secondsFrom1900To1970))
	binary.BigEndian.PutUint32(field[4:], uint32(int64(t.Nanosecond())<<32/int64(time.Second)))
}

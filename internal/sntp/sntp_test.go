package sntp

import (
	"context"
	"encoding/hex"
	"net"
	"testing"
	"time"
)

func TestAnswerHasTheFieldsOfTheRFC(t *testing.T) {
	request := Request(time.Unix(0, 0))
	request[0], request[2] = 3<<3|clientMode, 6
	const now, theirs = "83aa7e8180000000", "83aa7e8000000000"
	want := "1c0a06f6" + "0000000000000000" + hex.EncodeToString([]byte("LOCL")) + now + theirs + now + now
	if got := hex.EncodeToString(answer(request, time.Unix(1, 5e8))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSkewHoldsAcrossTheWrapOf2036(t *testing.T) {
	client := time.Date(2035, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, want := range []time.Duration{0, -time.Minute, 2 * 365 * 24 * time.Hour} {
		request := Request(client)
		if got, ok := Skew(request, answer(request, client.Add(want))); !ok || got != want {
			t.Errorf("got %s, %t, want %s", got, ok, want)
		}
	}
}

func TestServeAnswersUntilItIsStopped(t *testing.T) {
	conn, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, conn) }()
	client, err := new(net.Dialer).DialContext(ctx, "udp", conn.LocalAddr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	request, reply := Request(time.Now().Add(-48*time.Hour)), make([]byte, packetSize)
	_, _ = client.Write([]byte("noise"))
	_, _ = client.Write(request)
	_, err = client.Read(reply)
	if skew, ok := Skew(request, reply); !ok || skew.Round(time.Hour) != 48*time.Hour {
		t.Errorf("got %s, %t, %v", skew, ok, err)
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

// FuzzAnswer checks that no reply is larger than its request, or draws a reply itself.
func FuzzAnswer(f *testing.F) {
	f.Add(Request(time.Unix(0, 0)))
	f.Fuzz(func(t *testing.T, packet []byte) {
		reply := answer(packet, time.Unix(1, 0))
		if len(reply) > len(packet) || answer(reply, time.Unix(1, 0)) != nil {
			t.Errorf("%x draws %x", packet, reply)
		}
		Skew(Request(time.Unix(0, 0)), packet)
	})
}

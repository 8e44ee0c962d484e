package bootstrap

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"
)

// The layout of a DHCP message, from RFC 2131 and RFC 2132.
const (
	dhcpRequest, dhcpReply = 1, 2

	dhcpIDAt, dhcpClientAt, dhcpNextServerAt, dhcpHardwareAt, dhcpFileAt, dhcpCookieAt, dhcpOptionsAt = 4, 12, 20, 28, 108, 236, 240

	dhcpCookie = "\x63\x82\x53\x63"
	// dhcpInform is the option that makes a message a DHCPINFORM.
	dhcpInform = "\x35\x01\x08"
	dhcpEnd    = "\xff"
)

// The options by which those who boot tell who they are.
const (
	asBIOS  = "\x5d\x02\x00\x00"
	asUEFI  = "\x5d\x02\x00\x07"
	asARM64 = "\x5d\x02\x00\x0b"
	asIPXE  = asUEFI + "\xaf\x03\x13\x01\x01"
)

// bootAnswer is what a DHCP server tells a host to boot, and from which TFTP server.
type bootAnswer struct {
	server netip.Addr
	file   string
}

// askDHCP sends a DHCPINFORM to one server. Unlike a request for an address, that takes no lease and needs no
// broadcast, and dnsmasq answers it to the port that it came from, so it needs no root either.
func askDHCP(ctx context.Context, server netip.AddrPort, who string) (answer bootAnswer, err error) {
	conn, err := net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(server))
	if err != nil {
		return answer, err
	}
	defer conn.Close()
	request := make([]byte, dhcpCookieAt)
	copy(request, []byte{dhcpRequest, 1, 6}) // Ethernet, whose addresses have 6 bytes.
	_, _ = rand.Read(request[dhcpIDAt : dhcpIDAt+4])
	copy(request[dhcpClientAt:], conn.LocalAddr().(*net.UDPAddr).IP.To4()) //nolint:forcetypeassert // It is UDP.
	request[dhcpHardwareAt] = 2                                            // A MAC that no vendor gives out.
	request = slices.Concat(request, []byte(dhcpCookie+dhcpInform+who+dhcpEnd))

	err = exchange(ctx, conn, func() (int, error) { return conn.Write(request) }, func(reply []byte, _ netip.AddrPort) (isOurs bool) {
		answer, isOurs = readBootAnswer(reply, request[dhcpIDAt:dhcpIDAt+4])
		return isOurs
	})
	return answer, err
}

// readBootAnswer looks only at the fixed fields. A server puts the file there unless the request asks for the option.
func readBootAnswer(reply, id []byte) (_ bootAnswer, isOurs bool) {
	if len(reply) < dhcpOptionsAt || reply[0] != dhcpReply || !bytes.Equal(reply[dhcpIDAt:dhcpIDAt+4], id) {
		return bootAnswer{}, false
	}
	file, _, _ := bytes.Cut(reply[dhcpFileAt:dhcpCookieAt], []byte{0})
	return bootAnswer{netip.AddrFrom4([4]byte(reply[dhcpNextServerAt:])), string(file)}, true
}

// exchange sends a datagram a few times, until one arrives that take accepts.
func exchange(ctx context.Context, conn *net.UDPConn, send func() (int, error), take func([]byte, netip.AddrPort) bool) error {
	const attempts, patience = 3, time.Second
	packet := make([]byte, 1500)
	for range attempts {
		_, err := send()
		err = errors.Join(err, ctx.Err(), conn.SetReadDeadline(time.Now().Add(patience)))
		for err == nil {
			var (
				size int
				from netip.AddrPort
			)
			if size, from, err = conn.ReadFromUDPAddrPort(packet); err == nil && take(packet[:size], from) {
				return nil
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
	return errors.New("no answer")
}

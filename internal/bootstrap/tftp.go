package bootstrap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
)

// How TFTP's packets begin, from RFC 1350.
const (
	tftpRead       = "\x00\x01"
	tftpFirstBlock = "\x00\x03\x00\x01"
	tftpError      = "\x00\x05"
)

// probeTFTP reads the first block of a file.
func probeTFTP(ctx context.Context, server netip.AddrPort, file string) error {
	// The answer comes from another port, so the socket cannot be connected to the server's.
	conn, err := net.ListenUDP("udp4", nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	var refusal error
	send := func() (int, error) { return conn.WriteToUDPAddrPort([]byte(tftpRead+file+"\x00octet\x00"), server) }
	err = exchange(ctx, conn, send, func(reply []byte, from netip.AddrPort) bool {
		switch {
		case from.Addr() != server.Addr() || len(reply) < len(tftpFirstBlock):
			return false
		case string(reply) == tftpFirstBlock:
			refusal = errors.New("the file is empty")
		case bytes.HasPrefix(reply, []byte(tftpError)):
			refusal = fmt.Errorf("the server says: %s", bytes.TrimRight(reply[4:], "\x00"))
			return true
		case !bytes.HasPrefix(reply, []byte(tftpFirstBlock)):
			return false
		}
		// Only an error ends a transfer early. Without it, the server would send the block again and again.
		_, _ = conn.WriteToUDPAddrPort([]byte(tftpError+"\x00\x00only a check\x00"), from)
		return true
	})
	return errors.Join(err, refusal)
}

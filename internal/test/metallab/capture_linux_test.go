package metallab_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// flow is one direction of a TCP connection. The zero flow stands for all other traffic.
type flow struct{ from, to netip.AddrPort }

// capture is what has crossed the provisioning network, with each flow's bytes joined.
type capture map[flow][]byte

// capture records the provisioning network's bridge while run runs.
func (l *lab) capture(run func()) capture {
	var socket int
	l.on(bootstrapHost, func() error {
		bridge, err := net.InterfaceByName("br0")
		if err != nil {
			return err
		}
		const everyProtocol = unix.ETH_P_ALL << 8 // in network byte order
		if socket, err = unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0); err != nil {
			return err
		}
		return errors.Join(
			unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, 512<<20),
			unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Usec: 100_000}),
			unix.SetsockoptPacketMreq(socket, unix.SOL_PACKET, unix.PACKET_ADD_MEMBERSHIP,
				&unix.PacketMreq{Ifindex: int32(bridge.Index), Type: unix.PACKET_MR_PROMISC}), //nolint:gosec // The kernel's index is 32 bits wide.
			unix.Bind(socket, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: bridge.Index}))
	})
	defer func() { _ = unix.Close(socket) }()

	var over atomic.Bool
	defer over.Store(true)
	seen, ended := capture{}, make(chan error, 1)
	go func() {
		for frame := make([]byte, 1<<18); ; {
			n, err := unix.Read(socket, frame)
			switch {
			case err == nil:
				seen.add(frame[:n])
			case errors.Is(err, unix.EINTR), errors.Is(err, unix.EAGAIN) && !over.Load():
			default:
				ended <- err
				return
			}
		}
	}()
	run()
	over.Store(true)
	if err := <-ended; !errors.Is(err, unix.EAGAIN) {
		l.t.Fatal("capturing:", err)
	}
	counts, err := unix.GetsockoptTpacketStats(socket, unix.SOL_PACKET, unix.PACKET_STATISTICS)
	if err != nil || counts.Drops > 0 {
		l.t.Fatalf("the capture is not whole: %+v, %v", counts, err)
	}
	l.t.Logf("captured %d frames in %d flows", counts.Packets, len(seen))
	return seen
}

func (c capture) add(frame []byte) {
	const ethernetHeader, shortestHeaders = 14, 54
	var key flow
	if packet := frame[ethernetHeader:]; len(frame) >= shortestHeaders && binary.BigEndian.Uint16(frame[12:]) == unix.ETH_P_IP && packet[9] == unix.IPPROTO_TCP {
		segment := packet[packet[0]&0x0f*4:]
		key.from = netip.AddrPortFrom(netip.AddrFrom4([4]byte(packet[12:])), binary.BigEndian.Uint16(segment))
		key.to = netip.AddrPortFrom(netip.AddrFrom4([4]byte(packet[16:])), binary.BigEndian.Uint16(segment[2:]))
		frame = segment[segment[12]>>4*4:]
	}
	c[key] = append(c[key], frame...)
}

var base64Gzip = regexp.MustCompile(`H4sI[A-Za-z0-9+/]+`)

// unpacked returns data, and whatever it holds as gzip or as gzip in base64, which is how a config drive travels.
func unpacked(data []byte) [][]byte {
	const gzipMagic = "\x1f\x8b\x08"
	forms := [][]byte{data}
	for _, text := range base64Gzip.FindAll(data, -1) {
		decoded, _ := base64.RawStdEncoding.AppendDecode(nil, text)
		forms = append(forms, unpacked(decoded)...)
	}
	for rest := data; ; rest = rest[1:] {
		start := bytes.Index(rest, []byte(gzipMagic))
		if start < 0 {
			return forms
		}
		rest = rest[start:]
		if archive, err := gzip.NewReader(bytes.NewReader(rest)); err == nil {
			content, _ := io.ReadAll(archive) // What follows an archive is an error, and what came before it counts.
			forms = append(forms, unpacked(content)...)
		}
	}
}

// shows returns the names of the texts that someone could read from the capture: plain, in base64 or packed.
func (c capture) shows(texts map[string]string) []string {
	found := map[string]bool{}
	for _, stream := range c {
		for _, data := range unpacked(stream) {
			for name, text := range texts {
				found[name] = found[name] || bytes.Contains(data, []byte(text))
				// A text has three spellings in base64, by where in a group of three bytes it starts.
				for skip := range 3 {
					groups := text[skip:][:(len(text)-skip)/3*3]
					found[name] = found[name] || bytes.Contains(data, base64.StdEncoding.AppendEncode(nil, []byte(groups)))
				}
			}
		}
	}
	maps.DeleteFunc(found, func(_ string, shown bool) bool { return !shown })
	return slices.Sorted(maps.Keys(found))
}

// keepsSecrets checks that the provisioning network shows no secret while run deploys hosts, one of them by iPXE.
func (l *lab) keepsSecrets(userData string, run func()) {
	plain := map[string]string{"iPXE's script": "#!ipxe\n", "a decoy login": "decoy-password", "decoy user data": "decoy-user-data"}
	seen := l.capture(func() {
		run()
		l.sendDecoys(plain["a decoy login"], plain["decoy user data"])
	})
	l.equal("what the capture shows of that which was sent in the clear", strings.Join(seen.shows(plain), ", "), "a decoy login, decoy user data, iPXE's script")
	for _, hop := range []struct {
		name, from string
		port       uint16
	}{{"Terraform to the API", deskIP, 6385}, {"Terraform to the cache", deskIP, 443}, {"Ironic to an agent", bootstrapIP, 9999}} {
		l.equal("the capture has traffic from "+hop.name, slices.ContainsFunc(slices.Collect(maps.Keys(seen)), func(f flow) bool {
			return f.from.Addr().String() == hop.from && f.to.Port() == hop.port && len(seen[f]) > 0
		}), true)
	}
	l.equal("secrets in the capture", strings.Join(seen.shows(map[string]string{
		"the BMCs' password": l.hosts[0].Password, "user data": userData,
		"the login": l.env["IRONIC_HTTP_BASIC_PASSWORD"], "the cache's token": l.env["IRONIC_CACHE_TOKEN"],
	}), ", "), "")
}

// sendDecoys sends a login and user data to the mirror as they would travel without TLS.
func (l *lab) sendDecoys(password, userData string) {
	var packed bytes.Buffer
	archive := gzip.NewWriter(&packed)
	if _, err := io.WriteString(archive, strings.Repeat(userData, 20)); err != nil || archive.Close() != nil {
		l.t.Fatal("cannot pack the decoy:", err)
	}
	request, err := http.NewRequestWithContext(l.t.Context(), http.MethodGet, mirrorURL, nil)
	if err != nil {
		l.t.Fatal(err)
	}
	request.SetBasicAuth("admin", password)
	request.Header.Set("Decoy", base64.StdEncoding.EncodeToString(packed.Bytes()))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		l.t.Fatal(err)
	}
	_ = reply.Body.Close()
}

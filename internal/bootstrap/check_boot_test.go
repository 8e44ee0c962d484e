package bootstrap

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/sntp"
)

// bootHost stands in for dnsmasq and the web server, on loopback. It is in good order until a test breaks it.
type bootHost struct {
	flags                  Flags
	nextServer             [4]byte
	loaders                map[string]string
	tftp, web              map[string]string
	silentDHCP, silentTFTP bool
	time                   func(request []byte) []byte
}

var loopback = netip.MustParseAddr("127.0.0.1")

// serveUDP sends each answer but nil, from the same port or from another.
func serveUDP(t *testing.T, samePort bool, answer func([]byte) []byte) uint16 {
	t.Helper()
	listen := func() *net.UDPConn {
		conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(loopback, 0)))
		must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	in := listen()
	out := in
	if !samePort {
		out = listen()
	}
	go func() {
		for packet := make([]byte, 1500); ; {
			size, from, err := in.ReadFromUDPAddrPort(packet)
			if err != nil {
				return
			}
			if reply := answer(packet[:size]); reply != nil {
				_, _ = out.WriteToUDPAddrPort([]byte("noise"), from)
				_, _ = out.WriteToUDPAddrPort(reply, from)
			}
		}
	}()
	return netip.MustParseAddrPort(in.LocalAddr().String()).Port()
}

func (h *bootHost) check(t *testing.T) []Result {
	t.Helper()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.web[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(h.web[r.URL.Path]))
	}))
	defer web.Close()
	settings, err := h.flags.Parse()
	must(t, err)
	files := bootimage.Host{IP: loopback, Port: int(netip.MustParseAddrPort(web.Listener.Addr().String()).Port())}
	services := bootServices{Settings: settings, web: web.Client(), forIPXE: files, forBMCs: files, ntpPort: serveUDP(t, true, h.time)}
	services.dhcpPort = serveUDP(t, true, func(request []byte) []byte {
		who, informs := strings.CutPrefix(strings.TrimSuffix(string(request[236:]), "\xff"), "\x63\x82\x53\x63\x35\x01\x08")
		if h.silentDHCP || !informs || !bytes.Equal(request[12:16], loopback.AsSlice()) {
			return nil
		}
		reply := append([]byte{2}, request[1:]...)
		copy(reply[20:], h.nextServer[:])
		copy(reply[108:], strings.ReplaceAll(h.loaders[who], "WEB", web.URL))
		return reply
	})
	services.tftpPort = serveUDP(t, false, func(request []byte) []byte {
		content, found := h.tftp[strings.TrimSuffix(string(request[2:]), "\x00octet\x00")]
		switch {
		case h.silentTFTP:
			return nil
		case !found:
			return []byte("\x00\x05\x00\x01file not found\x00")
		}
		return []byte("\x00\x03\x00\x01" + content)
	})
	return slices.Concat(services.checkFiles(t.Context()), services.checkTime(t.Context()), services.checkNetworkBoot(t.Context()))
}

// clockAhead answers as a time server: in its mode, with a stratum, the client's time, and then its own.
func clockAhead(by time.Duration) func([]byte) []byte {
	return func(request []byte) []byte {
		reply := sntp.Request(time.Now().Add(by))
		reply[0], reply[1] = 4<<3|4, 2
		copy(reply[24:32], request[40:])
		return reply
	}
}

func TestEachBootCheckNamesWhatIsBroken(t *testing.T) {
	for _, test := range []struct {
		fails, says string
		spoil       func(*bootHost)
	}{
		{"", "snponly.efi, undionly.kpxe", func(*bootHost) {}},
		{"", "has no --dhcp-range", func(h *bootHost) { h.flags.DHCPRange, h.silentDHCP = "", true }},
		{"boot-files", "esp.img", func(h *bootHost) { delete(h.web, "/esp.img") }},
		{"boot-files", "boot.ipxe", func(h *bootHost) { delete(h.web, "/boot.ipxe") }},
		{"boot-files", "agent-trust.cpio", func(h *bootHost) { delete(h.web, "/agent-trust.cpio") }},
		{"NTP", "no answer", func(h *bootHost) { h.time = func([]byte) []byte { return nil } }},
		{"NTP", "differs from this machine's by 2h", func(h *bootHost) { h.time = clockAhead(2*time.Hour + time.Minute) }},
		{"DHCP", "no answer", func(h *bootHost) { h.silentDHCP = true }},
		{"DHCP", "names nothing", func(h *bootHost) { delete(h.loaders, asBIOS) }},
		{"DHCP", "TFTP server 127.0.0.9", func(h *bootHost) { h.nextServer[3] = 9 }},
		{"DHCP", `sends iPXE to "snponly.efi"`, func(h *bootHost) { h.loaders[asIPXE] = "snponly.efi" }},
		{"TFTP", "no answer", func(h *bootHost) { h.silentTFTP = true }},
		{"TFTP", "undionly.kpxe: the file is empty", func(h *bootHost) { h.tftp["undionly.kpxe"] = "" }},
		{"TFTP", "arm.efi: the server says: file not found", func(h *bootHost) { h.flags.Architectures = []string{"aarch64"} }},
	} {
		t.Run(test.fails+" "+test.says, func(t *testing.T) {
			t.Parallel()
			host := &bootHost{
				flags:      changed(func(f *Flags) { f.IP, f.DHCPRange = "127.0.0.1", "127.0.0.100,127.0.0.199" }),
				nextServer: loopback.As4(),
				loaders:    map[string]string{asUEFI: "snponly.efi", asBIOS: "undionly.kpxe", asARM64: "arm.efi", asIPXE: "WEB/boot.ipxe"},
				tftp:       map[string]string{"snponly.efi": "MZ", "undionly.kpxe": "code"},
				web:        map[string]string{"/esp.img": "FAT", "/boot.ipxe": "#!ipxe", "/agent-trust.cpio": "070701"},
				time:       clockAhead(0),
			}
			test.spoil(host)
			var failed, said string
			for _, result := range host.check(t) {
				if result.Verdict == Failed {
					failed += result.Name
				}
				if result.Verdict == Failed || test.fails == "" {
					said += result.Detail + "\n"
				}
			}
			if failed != test.fails || !strings.Contains(said, test.says) {
				t.Errorf("%q failed:\n%s", failed, said)
			}
		})
	}
}

func FuzzBootAnswer(f *testing.F) {
	f.Add(append([]byte{dhcpReply}, make([]byte, dhcpOptionsAt)...))
	f.Fuzz(func(t *testing.T, reply []byte) {
		if answer, _ := readBootAnswer(reply, make([]byte, 4)); strings.Contains(answer.file, "\x00") {
			t.Errorf("the file %q would end a TFTP request early", answer.file)
		}
	})
}

package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootfiles"
	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/sntp"
)

// bootServices are those through which the hosts of a bootstrap host from Init begin to boot.
type bootServices struct {
	Settings
	dhcpPort, tftpPort, ntpPort uint16
	// forIPXE and forBMCs are the boot files' two ports.
	forIPXE, forBMCs bootimage.Host
	web              *http.Client
}

func (c Checker) bootServices() bootServices {
	own := c.Own.view(secrets{})
	return bootServices{Settings: c.Own, dhcpPort: 67, tftpPort: 69, ntpPort: ntpPort, forIPXE: own.PlainBootFiles, forBMCs: own.BootFiles, web: c.Web}
}

const (
	needsFolder  = `it is for a host from "bootstrap init", and needs --dir`
	installAgain = "Run install.sh again. " + seeLogs
)

// checkFiles looks for the UEFI image, around which Ironic builds virtual CDs, and for the script that iPXE starts with.
func (b bootServices) checkFiles(ctx context.Context) []Result {
	const name = "boot-files"
	if !b.IP.IsValid() {
		return []Result{{Name: name, Verdict: Skipped, Detail: needsFolder}}
	}
	files := []string{b.forBMCs.URL(bootfiles.UEFIImage), b.forIPXE.URL(bootfiles.BootScript), b.forIPXE.URL(bootfiles.TrustArchive)}
	for _, file := range files {
		if _, err := imagecache.Probe(ctx, b.web, file); err != nil {
			return []Result{judge(name, err, "Open the port. Ironic writes boot.ipxe when it starts, and install.sh makes the others. "+seeLogs, "")}
		}
	}
	return []Result{judge(name, nil, "", "%s", strings.Join(files, ", "))}
}

// checkTime asks the time as an agent does.
func (b bootServices) checkTime(ctx context.Context) []Result {
	const name = "NTP"
	if !b.IP.IsValid() {
		return []Result{{Name: name, Verdict: Skipped, Detail: needsFolder}}
	}
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(b.IP, b.ntpPort)))
	var skew time.Duration
	if err == nil {
		defer conn.Close()
		request := sntp.Request(time.Now())
		err = exchange(ctx, conn, func() (int, error) { return conn.Write(request) }, func(reply []byte, _ netip.AddrPort) (answers bool) {
			skew, answers = sntp.Skew(request, reply)
			return answers
		})
	}
	if err == nil && skew.Abs() > maxClockSkew {
		err = fmt.Errorf("its time differs from this machine's by %s", skew.Abs())
	}
	return []Result{judge(name, err, "Open UDP port 123, and set the host's clock. If it runs a time server of its own, let that one answer the provisioning network. "+seeLogs, "agents can set their clocks")}
}

// checkNetworkBoot goes the way of a host: it asks DHCP what to boot, and then asks TFTP for that.
func (b bootServices) checkNetworkBoot(ctx context.Context) []Result {
	if !b.HasDHCP() {
		why := "this host has no --dhcp-range"
		if !b.IP.IsValid() {
			why = needsFolder
		}
		return []Result{{Name: "DHCP", Verdict: Skipped, Detail: why}, {Name: "TFTP", Verdict: Skipped, Detail: why}}
	}
	addresses, err := net.InterfaceAddrs()
	if err == nil {
		err = b.CheckSubnet(addresses)
	}
	if err != nil {
		return []Result{judge("DHCP", err, `Run "bootstrap init" with another --dhcp-range, and then install.sh.`, "")}
	}
	loaders, err := b.askWhatToBoot(ctx)
	results := []Result{judge("DHCP", err, "It answers only on "+b.Interface+", so check from that network, with UDP port 67 open. "+installAgain, "it sends firmware to iPXE, and iPXE to Ironic's script")}
	if err != nil {
		return results
	}
	for _, loader := range loaders {
		if err := probeTFTP(ctx, netip.AddrPortFrom(b.IP, b.tftpPort), loader); err != nil {
			return append(results, judge("TFTP", fmt.Errorf("%s: %w", loader, err), "Open UDP port 69. The files are from the package ipxe. "+installAgain, ""))
		}
	}
	return append(results, judge("TFTP", nil, "", "%s", strings.Join(loaders, ", ")))
}

// askWhatToBoot returns the builds of iPXE that DHCP names for the firmware of this host's architectures.
func (b bootServices) askWhatToBoot(ctx context.Context) (loaders []string, err error) {
	server := netip.AddrPortFrom(b.IP, b.dhcpPort)
	for _, agent := range b.Agents {
		for _, firmware := range map[bootimage.Architecture][]string{bootimage.X86: {asUEFI, asBIOS}, bootimage.ARM64: {asARM64}}[agent.Architecture] {
			switch answer, err := askDHCP(ctx, server, firmware); {
			case err != nil:
				return nil, err
			case answer.file == "":
				return nil, errors.New("it names nothing for firmware to boot")
			case answer.server != b.IP:
				return nil, fmt.Errorf("it sends firmware to the TFTP server %s", answer.server)
			case !slices.Contains(loaders, answer.file):
				loaders = append(loaders, answer.file)
			}
		}
	}
	answer, err := askDHCP(ctx, server, asIPXE)
	if script := b.forIPXE.URL(bootfiles.BootScript); err == nil && answer.file != script {
		err = fmt.Errorf("it sends iPXE to %q, and Ironic's script is at %s", answer.file, script)
	}
	return loaders, err
}

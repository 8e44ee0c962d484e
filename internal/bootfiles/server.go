// Package bootfiles serves the folder in which Ironic publishes boot scripts, agents, virtual CDs and converted images.
// A virtual CD holds the agent's token, which is worth the host's config drive, so each kind of file has its own audience.
package bootfiles

import (
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const (
	// PlainPort is for iPXE, whose stock builds trust no private CA.
	PlainPort = 6180
	// TLSPort is for everyone else.
	TLSPort = 6183

	// BootScript is where iPXE begins.
	BootScript = "/boot.ipxe"
	// UEFIImage is what Ironic builds virtual CDs around.
	UEFIImage = "/esp.img"
	// TrustArchive is a cpio archive that has the agent trust the bootstrap host's CA.
	TrustArchive = "/agent-trust.cpio"
	// InspectionRoute answers 200 if the machine with the MAC in its query is to boot the agent.
	InspectionRoute = "/awaits-inspection"

	uuidForm = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
)

// The paths under which Ironic publishes.
var (
	agentRamdisk   = regexp.MustCompile(`^/` + uuidForm + `/(?:deploy|rescue)_ramdisk$`)
	loadedByIPXE   = regexp.MustCompile(`^/(?:pxelinux\.cfg/[0-9a-f-]+|` + uuidForm + `/(?:deploy_kernel|rescue_kernel|kernel|ramdisk|boot_iso))$`)
	convertedImage = regexp.MustCompile(`^/agent_images/` + uuidForm + `$`)
	loadedByBMC    = regexp.MustCompile(`^/(?:redfish/[a-z]+-(` + uuidForm + `)(?:\.[a-z]+)?|firmware/(` + uuidForm + `)/[^/]+)$`)
)

// Server serves Ironic's http_root, on both ports. It serves no file that it does not know the audience of.
type Server struct {
	dir    string
	files  http.Handler
	ironic *ironic.Client
	bmcs   *bmcAddresses
	log    *slog.Logger
}

// NewServer returns a server for dir, whose files it sends through the handler files.
func NewServer(dir string, files http.Handler, client *ironic.Client, log *slog.Logger) *Server {
	return &Server{dir: dir, files: files, ironic: client, bmcs: &bmcAddresses{ironic: client, known: map[string]bmc{}}, log: log}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case path == InspectionRoute:
		s.serveInspection(w, r)
	case agentRamdisk.MatchString(path):
		s.serveAgentRamdisk(w, r)
	case loadedByBMC.MatchString(path):
		found := loadedByBMC.FindStringSubmatch(path)
		s.serveToBMC(w, r, found[1]+found[2])
	case convertedImage.MatchString(path) && r.Method == http.MethodGet && r.TLS == nil:
		// Ironic has one URL for iPXE's files and for these images. The agent follows a redirect, but Ironic's own HEAD does not.
		host := (&url.URL{Host: r.Host}).Hostname()
		http.Redirect(w, r, "https://"+net.JoinHostPort(host, strconv.Itoa(TLSPort))+path, http.StatusTemporaryRedirect) //nolint:gosec // The host is the one that the client asked.
	case path == BootScript || path == UEFIImage || path == TrustArchive || loadedByIPXE.MatchString(path) || convertedImage.MatchString(path):
		s.files.ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

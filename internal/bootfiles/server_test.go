package bootfiles

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const (
	neighbour, ownBMC, otherBMC = "192.0.2.99", "192.0.2.10", "[2001:db8::11]"
	plain, secure               = "http://192.0.2.2:6180", "https://192.0.2.2:6183"
)

type site struct {
	*Server
	t      *testing.T
	fake   *fakeironic.Server
	api    *httptest.Server
	logged strings.Builder
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T) *site {
	s := &site{t: t, fake: fakeironic.New(fakeironic.Options{})}
	s.api = httptest.NewServer(s.fake)
	t.Cleanup(s.api.Close)
	dir, client := t.TempDir(), ironic.New(ironic.Config{Endpoint: s.api.URL + "/v1/", HTTP: s.api.Client()})
	s.Server = NewServer(dir, imagecache.NewServer(t.Context(), imagecache.Store{Dir: dir}, ""), client, slog.New(slog.NewTextHandler(&s.logged, nil)))
	return s
}

func (s *site) enrol(driverInfo ironic.Document) (uuid string) {
	s.t.Helper()
	node, err := s.ironic.Nodes().Create(s.t.Context(), ironic.Document{"driver": "redfish", "driver_info": driverInfo})
	must(s.t, err)
	return node.UUID
}

func (s *site) publish(path, content string) string {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.dir+path), 0o700))
	must(s.t, os.WriteFile(s.dir+path, []byte(content), 0o600))
	return path
}

func (s *site) send(method, client, address string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequestWithContext(s.t.Context(), method, address, nil), httptest.NewRecorder()
	request.RemoteAddr = client + ":40000"
	s.ServeHTTP(reply, request)
	return reply
}

func (s *site) answers(client, address string, want int) {
	s.t.Helper()
	if got := s.send(http.MethodGet, client, address).Code; got != want {
		s.t.Errorf("%s gets %d for %s, want %d", client, got, address, want)
	}
}

func TestABMCsFilesGoOnlyToThatBMC(t *testing.T) {
	s := newSite(t)
	node, other := s.enrol(ironic.Document{"redfish_address": ownBMC + ":8443"}), s.enrol(ironic.Document{"redfish_address": "https://" + otherBMC})
	s.answers(otherBMC, secure+s.publish("/redfish/boot-"+other+".iso", "CD"), http.StatusOK)
	for _, path := range []string{"/redfish/boot-" + node + ".iso", "/redfish/configdrive-" + node, "/redfish/image-" + node + ".img", "/firmware/" + node + "/bios 2.zip"} {
		path = strings.ReplaceAll(s.publish(path, "secret"), " ", "%20")
		s.answers(ownBMC, secure+path, http.StatusOK)
		s.answers(ownBMC, plain+path, http.StatusForbidden)
		for _, client := range []string{neighbour, otherBMC} {
			s.answers(client, secure+path, http.StatusForbidden)
			s.answers(client, plain+path, http.StatusForbidden)
		}
		for _, untidy := range []string{"/", "/.", "/pxelinux.cfg/..", "/firmware/" + other + "/.."} {
			s.answers(otherBMC, secure+untidy+path, http.StatusNotFound)
		}
	}
	if !strings.Contains(s.logged.String(), sourceKey) {
		t.Errorf("the log names no cure:\n%s", &s.logged)
	}
	s.answers(ownBMC, secure+s.publish("/redfish/boot-00000000-0000-0000-0000-000000000000.iso", "of a deleted node"), http.StatusNotFound)
	s.answers(ownBMC, secure+s.publish("/converted/"+node+"/disk", "of no known kind"), http.StatusNotFound)
}

func TestABMCIsKnownHoweverItsAddressIsWritten(t *testing.T) {
	s := newSite(t)
	for _, address := range []string{ownBMC, " HTTPS://" + ownBMC + ":443/redfish/v1 ", "https://[::ffff:" + ownBMC + "]"} {
		cd := secure + s.publish("/redfish/boot-"+s.enrol(ironic.Document{"redfish_address": address})+".iso", "CD")
		s.answers(ownBMC, cd, http.StatusOK)
		s.answers(neighbour, cd, http.StatusForbidden)
	}
}

func TestANodeCanNameItsBMCsSourceAndDoWithoutTLS(t *testing.T) {
	s := newSite(t)
	node := s.enrol(ironic.Document{"redfish_address": "https://" + otherBMC, sourceKey: " " + ownBMC + "\n", "external_http_url": plain})
	cd := s.publish("/redfish/boot-"+node+".iso", "CD")
	s.answers(ownBMC, plain+cd, http.StatusOK)
	s.answers(neighbour, plain+cd, http.StatusForbidden)
}

func TestACDOutlastsIronicButNotAChangeOfBMC(t *testing.T) {
	s := newSite(t)
	node := s.enrol(ironic.Document{"redfish_address": "https://" + ownBMC})
	cd := s.publish("/redfish/boot-"+node+".iso", "CD")
	s.bmcs.known[node] = bmc{found: time.Now().Add(-bmcLifetime)}
	s.answers(ownBMC, secure+cd, http.StatusOK)

	s.api.Close()
	s.bmcs.known[node] = bmc{addresses: s.bmcs.known[node].addresses}
	s.answers(ownBMC, secure+cd, http.StatusOK)
	s.answers(neighbour, secure+cd, http.StatusForbidden)
}

func TestOnlyAnAgentsRamdiskGetsTheCAAndAtAMultipleOfFourBytes(t *testing.T) {
	s, folder := newSite(t), "/11111111-2222-3333-4444-555555555555/"
	s.publish(TrustArchive, "070701")
	for name, want := range map[string][2]string{
		"deploy_ramdisk": {"12345", "12345\x00\x00\x00070701"}, "rescue_ramdisk": {"1234", "1234070701"}, "ramdisk": {"1", "1"}, "deploy_kernel": {"1", "1"},
	} {
		if reply := s.send(http.MethodGet, neighbour, plain+s.publish(folder+name, want[0])).Result(); reply.ContentLength != int64(len(want[1])) || reply.Body.Close() != nil {
			t.Errorf("%s has the length %d", name, reply.ContentLength)
		}
		if got := s.send(http.MethodGet, neighbour, plain+folder+name).Body.String(); got != want[1] {
			t.Errorf("%s is %q, want %q", name, got, want[1])
		}
	}
	s.answers(neighbour, plain+"/00000000-0000-0000-0000-000000000000/deploy_ramdisk", http.StatusNotFound)
}

func TestAConvertedImageTravelsByTLS(t *testing.T) {
	s := newSite(t)
	image := s.publish("/agent_images/11111111-2222-3333-4444-555555555555", "disk")
	if got := s.send(http.MethodGet, neighbour, plain+image).Header().Get("Location"); got != secure+image {
		t.Errorf("the agent is sent to %q", got)
	}
	s.answers(neighbour, secure+image, http.StatusOK)
	if got := s.send(http.MethodHead, neighbour, plain+image).Code; got != http.StatusOK {
		t.Errorf("Ironic's HEAD gets %d", got)
	}
}

func TestAnUnknownMACBootsTheAgentOnlyWhileANodeWithNoPortIsInspected(t *testing.T) {
	s := newSite(t)
	const known, unknown = plain + InspectionRoute + "?mac=52-54-00-00-00-0A", plain + InspectionRoute + "?mac=52-54-00-00-00-0b"
	withPort, withNone := s.enrol(ironic.Document{}), s.enrol(ironic.Document{})
	_, err := s.ironic.Ports().Create(t.Context(), ironic.Document{"node_uuid": withPort, "address": "52:54:00:00:00:0a"})
	must(t, err)
	must(t, s.fake.ForceState(withPort, "inspect wait"))
	s.answers(neighbour, unknown, http.StatusNotFound)

	must(t, s.fake.ForceState(withNone, "inspect wait"))
	s.answers(neighbour, unknown, http.StatusOK)
	s.answers(neighbour, known, http.StatusNotFound)
	s.answers(neighbour, plain+InspectionRoute+"?mac=../nodes", http.StatusBadRequest)
}

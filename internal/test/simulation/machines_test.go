package simulation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/rollout"
)

// This file is the physical world. Ironic's records may be lost, doubled or
// mixed up: what counts is the machine behind the BMC that a verb reached.

// system is what a disk holds. The zero value is nothing.
type system struct{ image, userData string }

type machine struct {
	number int
	runs   system
	// foreign is set while that is someone else's system.
	foreign   bool
	lastEvent string
	writes    int
	// mayWrite and mayUndeploy count the disk events that edits have called for.
	mayWrite, mayUndeploy int
	// mayService counts the reboots that new firmware or BIOS settings have called for.
	mayService int

	// The room keeps these current. booting is the UUID of its node from a write until Ironic calls that active.
	booting string
	upAt    time.Time
}

// bootTime is from Ironic's "active" until the system serves.
const bootTime = 20 * time.Second

func (m *machine) isUp() bool { return !m.upAt.IsZero() && time.Now().After(m.upAt) }

func (m *machine) bmc() string { return fmt.Sprintf("machine-%d.invalid", m.number) }

// These are kinds of event, beside those of the fake's disks.
const (
	reboot    = "reboot"
	servicing = "servicing"
)

type machineEvent struct {
	machine *machine
	kind    string
	written system
	// down lists the machines that did not serve just before it.
	down []*machine
}

func (m *machine) undergo(event machineEvent) {
	if event.kind != reboot && event.kind != servicing {
		m.runs, m.lastEvent = event.written, event.kind
	}
	if event.written != (system{}) {
		m.writes++
	}
}

// charge reports whether an edit has called for an event, and uses that up.
func (m *machine) charge(event machineEvent) bool {
	switch event.kind {
	case fakeironic.DiskDeploy, fakeironic.DiskRebuild:
		m.mayWrite--
	case servicing:
		m.mayService--
	case reboot:
		return m.runs == system{} || (!m.foreign && m.mayUndeploy > 0)
	default:
		if m.runs != (system{}) {
			m.mayUndeploy--
		}
	}
	return !m.foreign && m.mayWrite >= 0 && m.mayUndeploy >= 0 && m.mayService >= 0
}

// machineRoom is Ironic together with the machines that it reaches.
type machineRoom struct {
	machines []*machine

	mu     sync.Mutex
	fake   *fakeironic.Server
	seen   int
	events []machineEvent
}

// install gives the room an Ironic with an empty database.
func (r *machineRoom) install(options fakeironic.Options) {
	r.fake, r.seen = fakeironic.New(options), 0
}

func (r *machineRoom) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	body := must(io.ReadAll(request.Body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	r.look()
	id, verb, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, "/v1/nodes/"), "/states/")
	r.fake.ServeHTTP(w, request)
	if reply, _ := w.(*httptest.ResponseRecorder); reply.Code == http.StatusAccepted && bytes.Contains(body, []byte(`"target":"service"`)) {
		r.note(id, servicing)
	}
	r.look()

	if request.Method == http.MethodPut && (verb == "power" || bytes.Contains(body, []byte(`"target":"inspect"`))) {
		r.note(id, reboot)
	}
}

// look notes the fake's disk events while their nodes are still as they were.
func (r *machineRoom) look() {
	events := r.fake.DiskEvents()
	for _, event := range events[r.seen:] {
		r.note(event.NodeUUID, event.Kind)
	}
	r.seen = len(events)
	for _, m := range r.machines {
		if m.booting == "" {
			continue
		}
		if node, _ := r.fake.Node(m.booting); node["provision_state"] == "active" {
			m.booting, m.upAt = "", time.Now().Add(bootTime)
		}
	}
}

func (r *machineRoom) probe(ctx context.Context, check rollout.Check) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.look()
	if !slices.ContainsFunc(r.machines, func(m *machine) bool { return check.TCP == m.bmc()+":22" && m.isUp() }) {
		return errors.New("connection refused")
	}
	return ctx.Err()
}

func (r *machineRoom) note(nodeID, kind string) {
	fields, _ := r.fake.Node(nodeID)
	node := ironic.Document(fields)
	event := machineEvent{kind: kind, machine: r.machines[slices.IndexFunc(r.machines, func(m *machine) bool {
		return strings.Contains(node.Object("driver_info").Text("redfish_address"), m.bmc())
	})]}
	event.down = slices.DeleteFunc(slices.Clone(r.machines), (*machine).isUp)
	event.machine.booting, event.machine.upAt = "", time.Time{}
	if info := node.Object("instance_info"); kind == fakeironic.DiskDeploy || kind == fakeironic.DiskRebuild {
		event.written = system{path.Base(info.Text("image_source")), info.Object("configdrive").Text("user_data")}
		event.machine.booting = node.Text("uuid")
	}
	if kind == servicing {
		event.machine.booting = node.Text("uuid")
	}
	r.events = append(r.events, event)
}

func (r *machineRoom) takeEvents() (events []machineEvent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.look()
	events, r.events = r.events, nil
	return events
}

func (r *machineRoom) call(ctx context.Context, method, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, method, "/v1"+path, strings.NewReader(body))
	request.Header.Set("X-OpenStack-Ironic-API-Version", fakeironic.DefaultMaxVersion)
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	r.ServeHTTP(reply, request)
	return reply
}

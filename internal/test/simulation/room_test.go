package simulation

import (
	"bytes"
	"context"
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
)

// machineRoom is Ironic together with the machines that it reaches. It follows each request to its machine.
type machineRoom struct {
	machines []*machine
	mirror   mirror
	logf     func(format string, args ...any)

	mu     sync.Mutex
	fake   *fakeironic.Server
	seen   int
	events []machineEvent
}

// install gives the room an Ironic with an empty database.
func (r *machineRoom) install(options fakeironic.Options) {
	options.WriteImage = r.mirror.writeImage
	r.fake, r.seen = fakeironic.New(options), 0
}

func (r *machineRoom) ServeHTTP(reply *httptest.ResponseRecorder, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.look()
	id, rest, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, "/v1/nodes/"), "/")
	verb := ""
	if request.Method == http.MethodPut && (rest == "states/provision" || rest == "states/power") {
		body := must(io.ReadAll(request.Body))
		request.Body = io.NopCloser(bytes.NewReader(body))
		fields, _ := must(ironic.ParseValue(string(body))).(map[string]any)
		verb, _ = fields["target"].(string)
	}
	if verb != "" || strings.HasPrefix(rest, "management/") {
		if refusal := r.refusal(id, verb); refusal != "" {
			writeIronicError(reply, http.StatusBadRequest, refusal)
			return
		}
	}
	if r.fake.ServeHTTP(reply, request); verb != "" && reply.Code == http.StatusAccepted {
		r.follow(id, verb)
	}
}

func writeIronicError(reply *httptest.ResponseRecorder, status int, message string) {
	reply.Header().Set("X-OpenStack-Ironic-API-Maximum-Version", fakeironic.DefaultMaxVersion)
	reply.WriteHeader(status)
	_, _ = reply.WriteString(ironic.Text(ironic.Document{"error_message": ironic.Text(ironic.Document{"faultstring": message})}))
}

// machineOf returns nil for a node that Ironic does not have.
func (r *machineRoom) machineOf(nodeID string) (*machine, ironic.Document) {
	fields, _ := r.fake.Node(nodeID)
	node := ironic.Document(fields)
	for _, m := range r.machines {
		if strings.Contains(node.Object("driver_info").Text("redfish_address"), m.bmc()) {
			return m, node
		}
	}
	return nil, nil
}

// refusal says why a request that needs a sick machine fails, or is empty.
func (r *machineRoom) refusal(nodeID, verb string) string {
	switch m, node := r.machineOf(nodeID); {
	case m == nil:
	case m.onlyPassword != "" && node.Object("driver_info").Text("redfish_password") != m.onlyPassword:
		return "The BMC refuses the login."
	case m.refusesDeploys && (verb == "active" || verb == "rebuild"):
		return "Failed to validate deploy info: injected."
	}
	return ""
}

// follow notes what an accepted verb does beside the fake's disk events.
func (r *machineRoom) follow(nodeID, verb string) {
	switch strings.TrimPrefix(verb, "soft ") {
	case "service":
		r.note(nodeID, servicing)
	case "inspect", "rebooting":
		r.note(nodeID, reboot)
	case "power off":
		r.note(nodeID, powerOff)
	case "power on":
		if m, node := r.machineOf(nodeID); m.upAt.IsZero() {
			m.node, m.booting = node.Text("uuid"), true
		}
	case "adopt":
		r.fake.FindPoweredOn(nodeID)
	}
	r.look()
}

// look notes the fake's disk events while their nodes are still as they were, and boots the machines whose work has ended.
func (r *machineRoom) look() {
	events := r.fake.DiskEvents()
	for _, event := range events[r.seen:] {
		r.note(event.NodeUUID, event.Kind)
	}
	r.seen = len(events)
	for _, m := range r.machines {
		if m.booting && r.fake.RestingState(m.node) == "active" {
			if m.booting = false; !m.neverServes {
				m.upAt = time.Now().Add(m.bootTime)
			}
		}
	}
}

func (r *machineRoom) machinesThat(are func(*machine) bool) []*machine {
	return slices.DeleteFunc(slices.Clone(r.machines), func(m *machine) bool { return !are(m) })
}

func (r *machineRoom) newEvent(m *machine, kind, reason string) machineEvent {
	r.logf("      machine %d: %s %s", m.number, kind, reason)
	return machineEvent{
		machine: m, kind: kind, reason: reason,
		down:        r.machinesThat(func(m *machine) bool { return !m.isUp() }),
		inBefore:    r.machinesThat(func(m *machine) bool { return m.inBefore && m.isUp() }),
		tearingDown: r.machinesThat(func(m *machine) bool { return r.fake.RestingState(m.node) == "deleting" }),
	}
}

// note takes a machine down.
func (r *machineRoom) note(nodeID, kind string) {
	m, node := r.machineOf(nodeID)
	event := r.newEvent(m, kind, "")
	event.reason = m.drainedFor
	writes := kind == fakeironic.DiskDeploy || kind == fakeironic.DiskRebuild
	m.founds = m.founds && !writes && !erases(event)
	if info := node.Object("instance_info"); writes {
		if m.founds = info.Object("configdrive").Object("meta_data")["rollout_founder"] == "true"; m.founds {
			event.founders = r.machinesThat(func(m *machine) bool { return m.founds })
		}
		event.written = system{path.Base(info.Text("image_source")), strings.TrimSpace(info.Object("configdrive").Text("user_data"))}
		event.flaw = r.mirror.flawOf(event.written.image)
		m.neverServes = event.flaw == neverServes
	}
	m.node, m.upAt, m.flaps = node.Text("uuid"), time.Time{}, false
	m.booting = writes || kind == servicing || (kind == reboot && node.Text("provision_state") == "active")
	m.owesAfter = kind != powerOff
	r.events = append(r.events, event)
}

func (r *machineRoom) takeEvents() (events []machineEvent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.look()
	events, r.events = r.events, nil
	return events
}

// wait lets Ironic work for a time, and then lets the machines boot.
func (r *machineRoom) wait(duration time.Duration) {
	time.Sleep(duration)
	r.look()
	time.Sleep(bootTime)
}

func (r *machineRoom) call(ctx context.Context, method, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, method, "/v1"+path, strings.NewReader(body))
	request.Header.Set("X-OpenStack-Ironic-API-Version", fakeironic.DefaultMaxVersion)
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	r.ServeHTTP(reply, request)
	return reply
}

package testbed

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
	"github.com/metalseed/terraform-provider-ironic/internal/test/realironic"
)

// Ironic is one test's view of an Ironic.
type Ironic struct {
	// URL is the recording proxy's address, without /v1.
	URL string
	// Fake is nil when the Ironic is real.
	Fake *fakeironic.Server

	t        testing.TB
	serial   uint32
	upstream atomic.Pointer[string]
	own      *realironic.Server // Set if no other test uses it.
	client   *http.Client

	mu       sync.Mutex
	requests []Request
	faults   []*Fault
}

// Front describes the proxy that the provider connects to. The zero value is plain HTTP on a
// free port of 127.0.0.1.
type Front struct {
	// Address is a loopback HOST:PORT to listen on.
	Address string
	TLS     *tls.Config
	// Username and Password make the proxy demand HTTP basic authentication.
	Username, Password string
}

var lastSerial atomic.Uint32

// New returns the Ironic that the run targets: a new fake, or the real one that all tests share.
func New(t testing.TB) *Ironic {
	t.Helper()
	return NewBehind(t, Front{})
}

// NewBehind is New with a chosen front.
func NewBehind(t testing.TB, front Front) *Ironic {
	t.Helper()
	if !realironic.Wanted() {
		return newFake(t, fakeironic.Options{}, front)
	}
	server, err := startSharedIronic()
	if err != nil {
		t.Fatal(err)
	}
	return newIronic(t, server.URL, front)
}

// FakeOnly returns a new fake, for a test that needs a fault or hardware that the real Ironic
// cannot supply. A run against the real Ironic skips the test and prints the reason.
func FakeOnly(t testing.TB, reason string, options fakeironic.Options) *Ironic {
	t.Helper()
	if realironic.Wanted() {
		t.Skip("fake only: " + reason)
	}
	return newFake(t, options, Front{})
}

// NewReal starts a real Ironic for this test alone, whatever the run targets. Settings in
// extraConf, in INI form, override the usual ones.
func NewReal(t testing.TB, extraConf string) *Ironic {
	t.Helper()
	return newRealIn(t, t.TempDir(), extraConf)
}

func newRealIn(t testing.TB, dir, extraConf string) *Ironic {
	t.Helper()
	server, err := realironic.Start(t.Context(), dir, extraConf)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	i := newIronic(t, server.URL, Front{})
	i.own = server
	return i
}

// Restart crashes an Ironic from NewReal, and returns once it is up again.
func (i *Ironic) Restart() {
	i.t.Helper()
	if err := i.own.Restart(i.t.Context()); err != nil {
		i.t.Fatal(err)
	}
}

// LoseDatabase puts a new Ironic, which knows no node, behind the same URL.
func (i *Ironic) LoseDatabase() {
	i.t.Helper()
	var empty *Ironic
	if i.Fake != nil {
		empty = newFake(i.t, fakeironic.Options{}, Front{})
	} else {
		empty = NewReal(i.t, "")
	}
	i.switchTo(empty)
}

// Backup copies the database of a fake, or of an Ironic from NewReal, and returns a function that puts the copy back.
func (i *Ironic) Backup() (restore func()) {
	i.t.Helper()
	if i.Fake != nil {
		return i.Fake.Backup()
	}
	dir := i.t.TempDir()
	if err := i.own.BackUp(i.t.Context(), dir); err != nil {
		i.t.Fatal(err)
	}
	return func() { i.switchTo(newRealIn(i.t, dir, "")) }
}

// switchTo puts another Ironic behind the same URL.
func (i *Ironic) switchTo(other *Ironic) {
	i.Fake, i.own = other.Fake, other.own
	i.upstream.Store(other.upstream.Load())
}

// Name returns base with a suffix that no other test has.
func (i *Ironic) Name(base string) string {
	return fmt.Sprintf("%s-t%d", base, i.serial)
}

// MAC returns this test's nth MAC address. It has letters, so that its case can be varied.
func (i *Ironic) MAC(n uint8) string {
	return fmt.Sprintf("52:54:ab:%02x:%02x:%02x", i.serial>>8&0xff, i.serial&0xff, n)
}

func newFake(t testing.TB, options fakeironic.Options, front Front) *Ironic {
	t.Helper()
	fake := fakeironic.New(options)
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	i := newIronic(t, server.URL, front)
	i.Fake = fake
	return i
}

func newIronic(t testing.TB, upstream string, front Front) *Ironic {
	t.Helper()
	transport := &http.Transport{MaxIdleConnsPerHost: 32}
	t.Cleanup(transport.CloseIdleConnections)
	i := &Ironic{t: t, serial: lastSerial.Add(1), client: &http.Client{Transport: transport}}
	i.upstream.Store(&upstream)
	i.URL = serve(t, front.Address, front.TLS, i.proxy(front)).URL
	return i
}

var sharedIronic *realironic.Server

var startSharedIronic = sync.OnceValues(func() (*realironic.Server, error) {
	var err error
	sharedIronic, err = realironic.Start(context.Background(), filepath.Join(scratch, "ironic"), "")
	return sharedIronic, err
})

func stopSharedIronic() {
	if sharedIronic != nil {
		sharedIronic.Stop()
	}
}

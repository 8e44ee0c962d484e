package simulation

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"syscall"
)

// flaw is what is wrong with an image, or with how the configuration names it. The zero value is nothing.
type flaw string

const (
	leftTheMirror flaw = "leaves the mirror after the plan"
	portRefuses   flaw = "is on a port that refuses"
	misspeltKey   flaw = "has its checksum under a misspelt key"
	corrupt       flaw = "does not match its checksum"
	tooLarge      flaw = "does not fit on the disk"
	neverServes   flaw = "boots and never serves"
)

// canBeForeseen reports whether the provider can find the flaw without deploying the image.
func (f flaw) canBeForeseen() bool { return f != "" && f != tooLarge && f != neverServes }

// flawedImage is the number of the only image that can have a flaw.
const flawedImage = 999

// imageBytes is the start of a qcow2 header.
var imageBytes = []byte("QFI\xfb\x00\x00\x00\x02" + strings.Repeat("\x00", 15) + "\x10")

// mirror serves every file, except as the flaw says.
type mirror struct {
	mu   sync.Mutex
	flaw flaw
}

func (m *mirror) spoil(with flaw) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.flaw = with
}

func (m *mirror) flawOf(url string) flaw {
	m.mu.Lock()
	defer m.mu.Unlock()
	if strings.HasPrefix(path.Base(url), imageName(flawedImage)) {
		return m.flaw
	}
	return ""
}

func (m *mirror) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder, name := httptest.NewRecorder(), path.Base(request.URL.Path)
	switch image, isChecksum := strings.CutSuffix(name, ".sha256sum"); {
	case m.flawOf(name) == portRefuses:
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	case m.flawOf(name) == leftTheMirror:
		recorder.WriteHeader(http.StatusNotFound)
	case isChecksum:
		fmt.Fprintf(recorder.Body, "%x  %s\n", sha256.Sum256(imageBytes), image)
	case m.flawOf(name) == corrupt:
		fmt.Fprintf(recorder.Body, "%sdamage", imageBytes)
	default:
		_, _ = recorder.Write(imageBytes)
	}
	reply := recorder.Result()
	reply.Request = request
	return reply, nil
}

// writeImage is the agent's part of a deploy.
func (m *mirror) writeImage(url string) error {
	if flaw := m.flawOf(url); flaw != "" && flaw != neverServes {
		return errors.New("the image " + string(flaw))
	}
	return nil
}

package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	addressProbeTimeout = 10 * time.Second
	commandProbeTimeout = time.Minute
	// answerBytes is how much of a reply or of a command's output an error quotes.
	answerBytes = 300
)

// Probe tries a check once. Its error is the answer, and holds no secret of the check's.
func Probe(ctx context.Context, check Check) error {
	if len(check.Command) > 0 {
		ctx, cancel := context.WithTimeout(ctx, commandProbeTimeout)
		defer cancel()
		return run(ctx, check.Command)
	}
	ctx, cancel := context.WithTimeout(ctx, addressProbeTimeout)
	defer cancel()
	if check.URL != "" {
		if err := probeURL(ctx, check); err != nil {
			return fmt.Errorf("%s: %w", web.Redact(check.URL), err)
		}
		return nil
	}
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", check.TCP)
	if err != nil {
		return err
	}
	return connection.Close()
}

func probeURL(ctx context.Context, check Check) error {
	client, err := web.NewClient(check.TLS)
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	// A redirect may lead to another host, whose health says nothing about this one.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, check.URL, nil)
	if err != nil {
		return errors.New("the URL is not valid")
	}
	reply, err := client.Do(request)
	if err != nil {
		return web.WithoutURL(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 == 2 {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, answerBytes)) // The status says enough.
	return errors.New(quoting(reply.Status, body))
}

// run names only the program in its error, because arguments may be secret.
func run(ctx context.Context, command []string) error {
	var output tail
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // The configuration's own command, with no shell.
	// A child of the command may keep its output open.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return errors.New(quoting(fmt.Sprintf("%s: %v", command[0], cmp.Or(ctx.Err(), err)), output))
	}
	return nil
}

// CheckPrograms fails for a command that could never run, before a host is taken down for it.
func (s Settings) CheckPrograms() error {
	for _, command := range [][]string{s.Ready.Command, s.Before} {
		if len(command) == 0 {
			continue
		}
		if _, err := exec.LookPath(command[0]); err != nil {
			return fmt.Errorf("%w. A command is a list of a program and its arguments, and runs on this machine with no shell", err)
		}
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	all := append(*t, data...)
	*t = all[max(0, len(all)-answerBytes):]
	return len(data), nil
}

func quoting(outcome string, said []byte) string {
	if words := strings.Join(strings.Fields(strings.ToValidUTF8(string(said), "")), " "); words != "" {
		return outcome + ": " + words
	}
	return outcome
}

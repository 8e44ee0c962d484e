package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/metalseed/terraform-provider-ironic/internal/fakeironic"
)

const fakeIronicAbout = `Serve an in-memory Ironic, to try the provider or test a module without hardware.
It has Ironic's state machine, locks, microversions and masking. It contacts
nothing, and forgets everything when it stops.

The steps are verify, inspect, clean, deploy, undeploy, adopt, power, allocate,
rescue and service. While it runs, these routes control it:

  POST   /fake/step-faults     {"step", "node", "message", "times", "stall"}
  POST   /fake/request-faults  {"method", "path", "status", "message", "lose_reply", "times"}
  DELETE /fake/faults          remove all faults and release stalled steps
  GET    /fake/disk-events     every deploy, rebuild, clean and undeploy so far`

const fakeIronicExamples = `  terraform-provider-ironic fake-ironic --step-time 5s
  terraform-provider-ironic fake-ironic --fail-step deploy:master-1 --fail-request 503:/v1/ports`

type fakeIronicFlags struct {
	listen                                           string
	options                                          fakeironic.Options
	failSteps, stallSteps, failRequests, loseReplies []string
	faultTimes                                       int
}

func newFakeIronicCommand() *cobra.Command {
	var f fakeIronicFlags
	cmd := &cobra.Command{
		Use:     "fake-ironic",
		Short:   "Serve an in-memory Ironic for tests and demos",
		Long:    fakeIronicAbout,
		Example: fakeIronicExamples,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fake, err := f.build()
			if err != nil {
				return err
			}
			return serveFakeIronic(cmd.Context(), f.listen, fake, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:6385", "`address` to listen on; port 0 picks a free one")
	flags.DurationVar(&f.options.StepTime, "step-time", time.Second, "how long each step takes")
	flags.StringVar(&f.options.MaxVersion, "max-version", fakeironic.DefaultMaxVersion, "newest `microversion` on offer")
	flags.StringVar(&f.options.Username, "username", "", "require HTTP basic authentication with this user")
	flags.StringVar(&f.options.Password, "password", "", "the password of --username")
	flags.BoolVar(&f.options.RichInspection, "rich-inspection", true, "inspection adds properties, a port and an inventory")
	flags.StringArrayVar(&f.failSteps, "fail-step", nil, "fail `STEP[:NODE]`; repeatable")
	flags.StringArrayVar(&f.stallSteps, "stall-step", nil, "keep `STEP[:NODE]` running until faults are cleared; repeatable")
	flags.StringArrayVar(&f.failRequests, "fail-request", nil, "answer `STATUS[:PATH]`, where PATH is a regular expression; repeatable")
	flags.StringArrayVar(&f.loseReplies, "lose-reply", nil, "serve `METHOD[:PATH]`, then drop the connection; repeatable")
	flags.IntVar(&f.faultTimes, "fault-times", 0, "how often each fault strikes (default always)")
	return cmd
}

func (f fakeIronicFlags) build() (*fakeironic.Server, error) {
	if err := f.options.Validate(); err != nil {
		return nil, err
	}
	fake := fakeironic.New(f.options)
	for _, flag := range []struct {
		name   string
		values []string
		add    func(head, tail string) error
	}{
		{"fail-step", f.failSteps, func(step, node string) error {
			return addFault(fake.FailStep, fakeironic.StepFault{Step: fakeironic.Step(step), Node: node, Times: f.faultTimes})
		}},
		{"stall-step", f.stallSteps, func(step, node string) error {
			return addFault(fake.FailStep, fakeironic.StepFault{Step: fakeironic.Step(step), Node: node, Times: f.faultTimes, Stall: true})
		}},
		{"fail-request", f.failRequests, func(code, path string) error {
			status, err := strconv.Atoi(code)
			if err != nil {
				return fmt.Errorf("%q is not an HTTP status", code)
			}
			return addFault(fake.FailRequests, fakeironic.RequestFault{Status: status, Path: path, Times: f.faultTimes})
		}},
		{"lose-reply", f.loseReplies, func(method, path string) error {
			return addFault(fake.FailRequests, fakeironic.RequestFault{Method: method, Path: path, Times: f.faultTimes, LoseReply: true})
		}},
	} {
		for _, value := range flag.values {
			head, tail, _ := strings.Cut(value, ":")
			if err := flag.add(head, tail); err != nil {
				return nil, fmt.Errorf("--%s %s: %w", flag.name, value, err)
			}
		}
	}
	return fake, nil
}

func addFault[F interface{ Validate() error }](add func(F), fault F) error {
	if err := fault.Validate(); err != nil {
		return err
	}
	add(fault)
	return nil
}

func serveFakeIronic(ctx context.Context, address string, fake http.Handler, stdout io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(stdout, "fake Ironic listening on http://%s\n", listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: fake, ReadHeaderTimeout: time.Minute}
	// There is nothing to drain: the state ends with the process.
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

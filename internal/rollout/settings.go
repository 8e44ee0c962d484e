// Package rollout decides whose turn it is to go down, and whether a host is ready.
package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

const (
	// DefaultTimeout allows for a server's own tests, and a first boot.
	DefaultTimeout = 30 * time.Minute
	longestTimeout = 7 * 24 * time.Hour
	largestBudget  = 100_000
)

// Settings are a deployment's ready and rollout arguments. The zero value has neither.
type Settings struct {
	Ready Check
	// HasRollout says that rollout is set. Without a Group, the hosts that one run takes down are the group.
	HasRollout bool
	Group      string
	Budget     Budget
	// Before and After are the commands that begin and end the host's turn.
	Before, After []string
}

// Check tells whether a host is ready. It has at most one of URL, TCP and Command.
type Check struct {
	URL, TCP string
	Command  []string
	TLS      web.TLS
	Timeout  time.Duration
}

// IsSet reports whether there is anything to check.
func (c Check) IsSet() bool { return c.URL != "" || c.TCP != "" || len(c.Command) > 0 }

// Equal reports whether two checks are configured alike.
func (c Check) Equal(other Check) bool {
	return c.URL == other.URL && c.TCP == other.TCP && slices.Equal(c.Command, other.Command) && c.TLS == other.TLS && c.Timeout == other.Timeout
}

func (c Check) timeout() time.Duration { return cmp.Or(c.Timeout, DefaultTimeout) }

// Budget is max_unavailable. The zero value is one host.
type Budget struct {
	amount  int
	percent bool
}

// ParseBudget reads a number or a percentage.
func ParseBudget(text string) (Budget, error) {
	digits, percent := strings.CutSuffix(usertext.Trim(text), "%")
	amount, err := strconv.Atoi(usertext.Trim(digits))
	if err != nil || amount < 1 || amount > largestBudget || (percent && amount > 100) {
		return Budget{}, fmt.Errorf(`%.80q is neither a number of hosts from 1 to %d nor a percentage from "1%%" to "100%%"`, text, largestBudget)
	}
	return Budget{amount, percent}, nil
}

// Of returns how many members may be down. A percentage is rounded down, but never to nothing.
func (b Budget) Of(members int) int {
	if b.percent {
		return max(1, members*b.amount/100)
	}
	return max(1, b.amount)
}

// All is the budget that lets every member be down.
var All = Budget{amount: 100, percent: true}

// IsAll reports whether any number of members may be down.
func (b Budget) IsAll() bool { return b == All }

// IsShare reports whether the budget is a percentage, and so depends on the number of members.
func (b Budget) IsShare() bool { return b.percent }

// String returns the budget as max_unavailable is written.
func (b Budget) String() string {
	if b.percent {
		return strconv.Itoa(b.amount) + "%"
	}
	return strconv.Itoa(b.Of(0))
}

var groupName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,79}$`)

// ParseGroup reads a group's name in any letter case, so that a capital cannot split a group.
func ParseGroup(text string) (string, error) {
	name := strings.ToLower(usertext.Trim(text))
	if !groupName.MatchString(name) {
		return "", fmt.Errorf("%.100q is not 1 to 80 letters, digits and . _ -, starting with a letter or a digit", text)
	}
	return name, nil
}

// ParseURL checks a URL without repeating it, as it may hold a token.
func ParseURL(text string) (string, error) {
	if len(text) > 2000 {
		return "", errors.New("the URL is longer than the limit of 2,000 characters")
	}
	address, err := web.ParseURL("the URL", text)
	if err != nil {
		return "", err
	}
	if _, err := ParseTCP(socketOf(address)); err != nil || web.CheckHostPort(address) != nil {
		return "", errors.New("its host or port is not valid; an IPv6 address goes in brackets")
	}
	return address.String(), nil
}

func socketOf(address *url.URL) string {
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme]))
}

var hostName = regexp.MustCompile(`^[\w.:%-]{1,255}$`)

// ParseTCP reads HOST:PORT.
func ParseTCP(text string) (string, error) {
	host, port, err := net.SplitHostPort(usertext.Trim(text))
	if number, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || number == 0 || !hostName.MatchString(host) {
		return "", fmt.Errorf(`%.300q is not HOST:PORT, such as "192.0.2.10:22" or "[2001:db8::10]:22"`, text)
	}
	return net.JoinHostPort(host, port), nil
}

// ParseTimeout reads a duration in any letter case.
func ParseTimeout(text string) (time.Duration, error) {
	timeout, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err != nil || timeout < time.Second || timeout > longestTimeout {
		return 0, fmt.Errorf(`%.80q is not a duration from "1s" to "168h", such as "20m"`, text)
	}
	return timeout, nil
}

// CheckCommand refuses a command that names no program.
func CheckCommand(command []string) error {
	if len(command) == 0 || usertext.Trim(command[0]) == "" {
		return errors.New(`it names no program; write a list, such as ["ssh", "master-0", "true"]`)
	}
	return nil
}

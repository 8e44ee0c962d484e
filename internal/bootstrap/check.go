package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Verdict is the outcome of one check.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Warning Verdict = "WARNING"
	Failed  Verdict = "FAILED"
	Skipped Verdict = "skipped"
)

// Result is one check. Only a failure or a warning has a cure.
type Result struct {
	Name         string
	Verdict      Verdict
	Detail, Cure string
}

// Checker looks at any bootstrap host, ours or not, and changes nothing.
type Checker struct {
	Host   bootimage.Host
	Ironic *ironic.Client
	Web    *http.Client
	// Token is that of "cache serve", if there is one.
	Token string
	// Architectures have agents of their own. With none, the generic agent is looked for.
	Architectures []bootimage.Architecture
	// Own has the settings of a host from Init, which gets more checks. It is zero for any other.
	Own Settings
}

const (
	checkTimeout = 15 * time.Second
	// maxClockSkew is less than the minute after which Ironic takes a conductor for dead.
	maxClockSkew = 45 * time.Second

	needTLS = "Read provider.env into this shell, or set IRONIC_BOOTSTRAP_SCHEME and IRONIC_CACERT."
	seeLogs = `On a host from "bootstrap init", see: journalctl --unit 'ironic-bootstrap-*'`
)

func judge(name string, err error, cure, format string, args ...any) Result {
	if err != nil {
		return Result{name, Failed, err.Error(), cure}
	}
	return Result{name, Passed, fmt.Sprintf(format, args...), ""}
}

// Run returns the same checks each time. Those that follow from a failed one are skipped.
func (c Checker) Run(ctx context.Context) (results []Result) {
	for _, group := range []struct {
		names []string
		run   func(context.Context) []Result
	}{
		{[]string{"API", "version", "clock", "login", "conductor", "drivers", "boot"}, c.checkIronic},
		{[]string{"cache", "agent", "token"}, c.checkWebServer},
		{[]string{"certificate"}, c.checkCertificate},
		{[]string{"boot-files"}, c.bootServices().checkFiles},
		{[]string{"NTP"}, c.bootServices().checkTime},
		{[]string{"DHCP", "TFTP"}, c.bootServices().checkNetworkBoot},
	} {
		limited, cancel := context.WithTimeout(ctx, checkTimeout)
		found := group.run(limited)
		cancel()
		for _, name := range group.names[len(found):] {
			found = append(found, Result{Name: name, Verdict: Skipped, Detail: "it needs what failed above"})
		}
		results = append(results, found...)
	}
	return results
}

func (c Checker) checkIronic(ctx context.Context) []Result {
	const needLogin = `Read provider.env into this shell, or set IRONIC_HTTP_BASIC_USERNAME and IRONIC_HTTP_BASIC_PASSWORD.`
	server, err := c.Ironic.Describe(ctx)
	answers := Result{Name: "API", Verdict: Passed, Detail: "Ironic answers"}
	switch ironic.KindOf(err) {
	case ironic.TooNew:
		return []Result{answers, judge("version", err, "Upgrade Ironic, or unset IRONIC_MICROVERSION.", "")}
	case ironic.Denied:
		hidden := "the server asks for the login first"
		return []Result{answers, {Name: "version", Verdict: Skipped, Detail: hidden}, {Name: "clock", Verdict: Skipped, Detail: hidden}, judge("login", err, needLogin, "")}
	case ironic.Untrusted:
		return []Result{judge("API", err, needTLS, "")}
	default:
	}
	results := []Result{judge("API", err, "Start Ironic, and open its port to this machine. If it uses TLS, pass --scheme https. "+seeLogs, "Ironic answers at %s", server.URL)}
	if err != nil {
		return results
	}
	results = append(results, judge("version", nil, "", "it offers API %s, and the provider needs %s", server.Newest, ironic.OldestVersion), checkClock(server.Clock))

	drivers, err := c.Ironic.Drivers(ctx)
	if err != nil && ironic.KindOf(err) != ironic.Denied {
		return append(results, Result{Name: "login", Verdict: Skipped, Detail: "Ironic fails before it tells"}, judge("conductor", err, "Look into Ironic's log and its database. "+seeLogs, ""))
	}
	if results = append(results, judge("login", err, needLogin, "Ironic lets us in")); err != nil {
		return results
	}
	return append(results, checkDrivers(drivers)...)
}

func checkClock(theirs time.Time) Result {
	if theirs.IsZero() {
		return Result{Name: "clock", Verdict: Skipped, Detail: "Ironic's reply has no date"}
	}
	var err error
	if skew := time.Since(theirs).Abs(); skew > maxClockSkew {
		err = fmt.Errorf("it differs from this machine's by %s", skew.Round(time.Second))
	}
	return judge("clock", err, "Set the time on whichever is wrong, as with: timedatectl set-ntp true. The agent's certificates depend on it.", "it agrees with this machine's")
}

func checkDrivers(drivers []ironic.Driver) []Result {
	if len(drivers) == 0 {
		return []Result{judge("conductor", errors.New("none is alive, since Ironic lists no driver"), "Start the conductor, or give it a minute. "+seeLogs, "")}
	}
	var names, boots []string
	for _, driver := range drivers {
		if !strings.HasPrefix(driver.Name(), "fake") && driver.Name() != "manual-management" {
			names, boots = append(names, driver.Name()), append(boots, driver.Enabled("boot")...)
		}
	}
	results := []Result{judge("conductor", nil, "", "one is alive")}
	if len(names) == 0 {
		return append(results, judge("drivers", errors.New("none of them controls a real BMC"), "Add redfish or ipmi to enabled_hardware_types in ironic.conf.", ""))
	}
	slices.Sort(names)
	slices.Sort(boots)
	var err error
	if boots = slices.Compact(boots); !slices.ContainsFunc(boots, func(name string) bool {
		return strings.HasSuffix(name, "ipxe") || strings.HasSuffix(name, "virtual-media")
	}) {
		err = fmt.Errorf("the drivers have neither iPXE nor virtual media, which a node's bmc asks for, but only: %s", strings.Join(boots, ", "))
	}
	return append(results, judge("drivers", nil, "", "%s", strings.Join(names, ", ")),
		judge("boot", err, "Add ipxe or redfish-virtual-media to enabled_boot_interfaces in ironic.conf.", "%s", strings.Join(boots, ", ")))
}

func (c Checker) checkWebServer(ctx context.Context) []Result {
	// Any web server may be the cache, so a missing file is a good answer.
	_, err := imagecache.Probe(ctx, c.Web, c.Host.Kernel())
	if web.HandshakeFailed(err) || errors.Is(err, web.ErrNeedsTLS) {
		return []Result{judge("cache", err, needTLS, "")}
	}
	if imagecache.IsUnreachable(err) {
		return []Result{judge("cache", err, `Start "cache serve" or another web server there, or pass its --http-port and --scheme. `+seeLogs, "")}
	}
	return []Result{judge("cache", nil, "", "a web server answers at %s", c.Host.URL("")), c.checkAgents(ctx), c.checkToken(ctx)}
}

func (c Checker) checkAgents(ctx context.Context) Result {
	architectures := c.Architectures
	if len(architectures) == 0 {
		architectures = []bootimage.Architecture{""}
	}
	var served []string
	for _, architecture := range architectures {
		kernel, ramdisk := architecture.AgentPaths()
		for _, file := range []string{kernel, ramdisk} {
			if _, err := imagecache.Probe(ctx, c.Web, c.Host.URL(file)); err != nil {
				return judge("agent", err, `Fetch the agent with "cache fetch --kernel URL --ramdisk URL". For one architecture's, give both commands --arch.`, "")
			}
			served = append(served, file)
		}
	}
	return judge("agent", nil, "", "%s", strings.Join(served, ", "))
}

func (c Checker) checkToken(ctx context.Context) Result {
	if usertext.Trim(c.Token) == "" {
		return Result{Name: "token", Verdict: Skipped, Detail: `IRONIC_CACHE_TOKEN is not set, and only fill = "server" needs it`}
	}
	_, err := imagecache.Remote{URL: c.Host.URL(""), Token: c.Token, HTTP: c.Web}.Look(ctx, imagecache.Request{SourceURL: c.Host.URL("/bootstrap-check")})
	if errors.Is(err, imagecache.ErrNotCached) {
		err = nil
	}
	return judge("token", err, `Give IRONIC_CACHE_TOKEN the value that "cache serve" was started with. If that is not the web server, unset it.`, "the cache accepts it")
}

package bootfiles

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const (
	// sourceKey is the key of driver_info for a BMC whose requests come from another address than its own, as through NAT.
	sourceKey = "bmc_source_address"

	ironicTimeout = 20 * time.Second
	// refreshTimeout is short because the last answer can serve, and a host may be waiting for a block of its CD.
	refreshTimeout = 2 * time.Second
	// bmcLifetime spares Ironic, since a BMC reads a CD in thousands of requests.
	bmcLifetime = 10 * time.Second
)

// bmc says who may fetch a node's virtual CDs and firmware.
type bmc struct {
	addresses []netip.Addr
	// withoutTLS is set for a node whose own external_http_url is plain, which is the way out for a BMC that has no HTTPS.
	withoutTLS bool
	found      time.Time
}

func (s *Server) serveToBMC(w http.ResponseWriter, r *http.Request, node string) {
	ctx := r.Context()
	refuse := func(status int, reason string) {
		// The BMC passes on no reason, so the log is where an operator finds it.
		s.log.WarnContext(ctx, "refused a BMC's file: "+reason, "path", r.URL.Path, "client", r.RemoteAddr)
		http.Error(w, http.StatusText(status), status)
	}
	client, _ := netip.ParseAddrPort(r.RemoteAddr) // The zero address is no BMC's.
	switch own, err := s.bmcs.of(ctx, node); {
	case ironic.KindOf(err) == ironic.NotFound:
		http.NotFound(w, r)
	case err != nil:
		refuse(http.StatusServiceUnavailable, "the node's BMC is not known: "+err.Error())
	case !slices.Contains(own.addresses, client.Addr().Unmap()):
		refuse(http.StatusForbidden, fmt.Sprintf("the node's BMC is at %v. If this client is that BMC, put its address into the node's driver_info as %s", own.addresses, sourceKey))
	case r.TLS == nil && !own.withoutTLS:
		refuse(http.StatusForbidden, "it was asked for without TLS, and the node's driver_info has no plain external_http_url")
	default:
		s.files.ServeHTTP(w, r)
	}
}

// bmcAddresses remembers what Ironic has said of each node's BMC.
type bmcAddresses struct {
	ironic *ironic.Client
	mutex  sync.Mutex
	known  map[string]bmc
}

func (b *bmcAddresses) of(ctx context.Context, uuid string) (bmc, error) {
	b.mutex.Lock()
	last, isKnown := b.known[uuid]
	b.mutex.Unlock()
	if isKnown && time.Since(last.found) < bmcLifetime {
		return last, nil
	}
	timeout := ironicTimeout
	if isKnown {
		timeout = refreshTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	current, err := b.ask(ctx, uuid)

	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch {
	case ironic.KindOf(err) == ironic.NotFound:
		delete(b.known, uuid)
		return current, err
	case err != nil && !isKnown:
		return current, err
	case err != nil:
		// A host that runs from its CD must outlast a restart of Ironic.
		current = last
	}
	current.found = time.Now()
	b.known[uuid] = current
	return current, nil
}

func (b *bmcAddresses) ask(ctx context.Context, uuid string) (found bmc, err error) {
	node, err := b.ironic.Nodes().Get(ctx, uuid)
	if err != nil {
		return found, err
	}
	info := node.DriverInfo()
	found.withoutTLS = strings.HasPrefix(strings.ToLower(info.Text("external_http_url")), "http://")
	host, _ := hardware.SplitBMCAddress(cmp.Or(strings.TrimSpace(info.Text(sourceKey)), info.Text("redfish_address")))
	found.addresses, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for i, address := range found.addresses {
		found.addresses[i] = address.Unmap()
	}
	return found, err
}

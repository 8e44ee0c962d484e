package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/provision"
)

// ownURLTimeout is for a URL that the user wrote. It is short because this machine may be unable to reach a server that
// the host can, so silence proves nothing.
const ownURLTimeout = 10 * time.Second

// preflight runs those checks of a turn's preflight that are possible at plan time, on the node as the plan will leave
// it. early says that Terraform undeploys the host before it fills the cache.
func (p *Planner) preflight(ctx context.Context, have plan.Deployed, want Wanted, action plan.DiskAction, early bool) (notices plan.Notices) {
	if !have.Runs() {
		return nil
	}
	if want.Source.URL != "" {
		var err error
		if want.UserData, err = want.Source.Fetch(ctx); err != nil {
			notices.Fail("user_data_url", "Unable to fetch user data", "Host %s is not undeployed: %v.", have.Label(), err)
			return notices
		}
	}
	if early && slices.ContainsFunc(p.pendingFills(want), func(use imagecache.Use) bool { return use.Filler != imagecache.ByDownloader }) {
		notices.Fail("", "Host "+have.Label()+" would be undeployed before its image is cached",
			"Its node changes or is replaced, so Terraform undeploys it first. If the download then failed, the host would be left empty. "+
				"Apply with -target on the ironic_image_cache first, or change the node and the image one at a time.")
		return notices
	}
	if p.Client == nil {
		return nil
	}
	if err := p.checkWrite(ctx, have, want, action); err != nil {
		notices.Fail("", "Host "+have.Label()+" would not come back",
			"It keeps running, because the %s would fail: %s.", action, strings.TrimSuffix(err.Error(), "."))
		return notices
	}
	return p.uncheckedChecksum(have, want)
}

func (p *Planner) checkWrite(ctx context.Context, have plan.Deployed, want Wanted, action plan.DiskAction) error {
	client, goal := p.Client.ForRefresh(), provision.Undeploy
	write := provision.Write{Content: want.Content, Verb: ironic.VerbDeploy, VIFs: want.VIFs, Unknown: want.Unknown}
	if action == plan.Rebuild {
		goal, write.Verb = provision.Rebuild, ironic.VerbRebuild
	}
	node, err := client.RefreshNode(ctx, cmp.Or(want.Node, have.UUID))
	if ironic.KindOf(err) == ironic.NotFound && p.isPlannedName(want.Node) {
		node, err = client.RefreshNode(ctx, have.UUID)
	}
	if err != nil {
		return err
	}
	status, fit := node.Status, provision.FitOf(node)
	p.ledger.with(func(l *ledger) {
		if entry := l.nodes[node.UUID]; entry != nil && entry.want != nil {
			fit = fit.AsPlanned(entry.have.NodeSettings, *entry.want)
			status.Maintenance = entry.want.InMaintenance(entry.have.NodeSettings, status.Maintenance)
		}
	})
	if node.UUID == have.UUID && status.Running() == "" {
		if err := provision.Obstacle(status, goal); err != nil {
			return err
		}
	}
	fills := p.pendingFills(want)
	for _, use := range fills {
		if err := p.once("fill "+use.Image.URL, func() error { return p.Caches.Check(ctx, use) }); err != nil {
			return fmt.Errorf("%w. Correct the ironic_image_cache, or apply it first with -target", err)
		}
	}
	if len(fills) == 0 && !fit.OtherDeployInterface && plan.WritesImage(node, want.InstanceInfo) {
		if _, err := p.Describe(ctx, want.InstanceInfo); err != nil {
			return err
		}
	}
	return write.Check(ctx, client, fit, func(ctx context.Context, earlier string, urls ...string) error {
		for _, url := range urls {
			// An image that apply puts into the cache is not served yet, and neither is its checksum file.
			if slices.ContainsFunc(fills, func(use imagecache.Use) bool { return strings.HasPrefix(url, use.Image.URL) }) {
				continue
			}
			if err := p.once(earlier+" "+url, func() error { return p.CheckServed(ctx, earlier, url) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// CheckServed fails for the first URL that can be seen not to be served. It implements provision.CheckServed, which
// explains earlier.
func (p *Planner) CheckServed(ctx context.Context, earlier string, urls ...string) error {
	for _, url := range urls {
		err := p.fetch(ctx, url)
		// A server that does not answer may only be out of this machine's reach. That excuse does not hold for a URL that the
		// provider computed, or if the server of the earlier URL does answer.
		if imagecache.IsUnreachable(err) && !p.computes(url) && (!p.canLookAt(earlier) || imagecache.IsUnreachable(p.fetch(ctx, earlier))) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%w. Correct the URL, or serve the file. If only this machine cannot get it, set wait_for_images = false on the provider", err)
		}
	}
	return nil
}

func (p *Planner) canLookAt(url string) bool {
	return !p.Caches.Outside && !ironic.IsMasked(url) && (strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://"))
}

func (p *Planner) computes(url string) bool { return p.Bootstrap != nil && p.Bootstrap.Computes(url) }

func (p *Planner) fetch(ctx context.Context, url string) error {
	switch {
	case !p.canLookAt(url):
		return nil
	case p.computes(url):
		return imagecache.CheckServed(ctx, p.Caches.Web, url)
	default:
		ctx, cancel := context.WithTimeout(ctx, ownURLTimeout)
		defer cancel()
		return imagecache.CheckServed(ctx, p.Caches.Mirrors, url)
	}
}

// isPlannedName reports whether the plan gives a node this name.
func (p *Planner) isPlannedName(name string) (planned bool) {
	p.ledger.with(func(l *ledger) {
		for _, node := range l.nodes {
			planned = planned || (node.want != nil && node.want.Name == name)
		}
		planned = planned || slices.Contains(l.emptyNodes, name)
	})
	return planned
}

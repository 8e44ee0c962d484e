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

// ownURLTimeout is short because only an answer counts: the user's own URLs may be served where this machine cannot look.
const ownURLTimeout = 10 * time.Second

// rehearse makes the checks of a deploy before a running host is undeployed for it.
func (p *Planner) rehearse(ctx context.Context, have plan.Deployed, want Wanted, action plan.DiskAction) (notices plan.Notices) {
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
	if p.Client == nil {
		return nil
	}
	verb := ironic.VerbDeploy
	if action == plan.Rebuild {
		verb = ironic.VerbRebuild
	}
	if err := p.checkDeploy(ctx, have, want, verb); err != nil {
		notices.Fail("", "Host "+have.Label()+" could not be deployed again",
			"It keeps running, because the deploy that would follow its undeploy would fail: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	return notices
}

func (p *Planner) checkDeploy(ctx context.Context, have plan.Deployed, want Wanted, verb ironic.Verb) error {
	client := p.Client.ForRefresh()
	if err := client.Supports(ctx, want.Transition(verb)); err != nil {
		return err
	}
	node, err := client.RefreshNode(ctx, cmp.Or(want.Node, have.UUID))
	if ironic.KindOf(err) == ironic.NotFound && p.isPlannedName(want.Node) {
		node, err = client.RefreshNode(ctx, have.UUID)
	}
	if err != nil {
		return err
	}
	urls, images, fit := plan.AgentURLs(node), plan.ImageURLs(want.InstanceInfo), provision.FitOf(node)
	p.ledger.with(func(l *ledger) {
		if entry := l.nodes[node.UUID]; entry != nil && entry.want != nil {
			urls = entry.want.AgentURLs
			fit.Retired = entry.want.Lifecycle.Retired || (fit.Retired && !entry.have.Lifecycle.Retired)
			fit.RootDevice, fit.NetworkInterface = entry.want.RootDevice, entry.want.NetworkInterface
		}
	})
	if !slices.Contains(want.Unknown, "vifs") && !slices.Contains(want.Unknown, "instance_info") {
		if err := fit.Check(ctx, client, want.InstanceInfo, want.VIFs, verb); err != nil {
			return err
		}
	}
	for _, use := range p.pendingFills(want) {
		if err := p.once("fill "+use.Image.URL, func() error { return p.Caches.Check(ctx, use) }); err != nil {
			return fmt.Errorf("%w. Correct the ironic_image_cache, or apply it first with -target", err)
		}
		images = slices.DeleteFunc(images, func(url string) bool { return strings.HasPrefix(url, use.Image.URL) }) // With its checksum file.
	}
	for _, url := range slices.Concat(urls, images) {
		if err := p.once(url, func() error { return p.CheckServed(ctx, url) }); err != nil {
			return err
		}
	}
	return nil
}

// CheckServed fails for the first of a host's boot URLs that can be seen not to be served now.
func (p *Planner) CheckServed(ctx context.Context, urls ...string) error {
	for _, url := range urls {
		if err := p.checkURL(ctx, url); err != nil {
			return fmt.Errorf("%w. Correct the URL, or serve the file. If only this machine cannot get it, set wait_for_images = false on the provider", err)
		}
	}
	return nil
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

func (p *Planner) checkURL(ctx context.Context, url string) error {
	switch {
	case p.Caches.Outside || ironic.IsMasked(url) || (!strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://")):
		return nil
	case p.Bootstrap != nil && p.Bootstrap.Computes(url):
		return imagecache.CheckServed(ctx, p.Caches.Web, url)
	default:
		ctx, cancel := context.WithTimeout(ctx, ownURLTimeout)
		defer cancel()
		return imagecache.UnlessUnreachable(imagecache.CheckServed(ctx, p.Caches.Mirrors, url))
	}
}

// warnOfLateFill is for a replacement, whose destroy Terraform runs before any other change.
func (p *Planner) warnOfLateFill(have plan.Deployed, want Wanted) (notices plan.Notices) {
	if have.Runs() && slices.ContainsFunc(p.pendingFills(want), func(use imagecache.Use) bool { return use.Filler != imagecache.ByDownloader }) {
		notices.Warn("Host "+have.Label()+" is undeployed before its image is cached",
			"If the download fails or its digest is wrong, the host is left empty. To fill the cache first, apply with -target on the ironic_image_cache alone.")
	}
	return notices
}

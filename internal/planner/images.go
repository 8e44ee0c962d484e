package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// imageEntry is what a run knows of one image's URL.
type imageEntry struct {
	plan.ImageFacts
	// fill is set while the image is not in its cache until apply.
	fill *imagecache.Use
	// saidUnchecked is set once the plan has warned that the image's checksum cannot be checked.
	saidUnchecked bool
}

func (l *ledger) image(url string) *imageEntry {
	if l.images[url] == nil {
		l.images[url] = &imageEntry{}
	}
	return l.images[url]
}

// ImageChange is the plan of an ironic_image_cache whose URLs are known.
type ImageChange struct {
	Use imagecache.Use
	// Prior is nil for a create.
	Prior *imagecache.Use
	// Fills says that apply fills the cache.
	Fills bool
	// Undecided says that a digest is not known yet.
	Undecided bool
}

// SawImage notes what the cache holds.
func (p *Planner) SawImage(url string, contents imagecache.Contents) {
	p.ledger.with(func(l *ledger) {
		*l.image(url) = imageEntry{}
		if contents.Format != "" {
			l.image(url).ImageFacts = plan.ImageFacts{Format: contents.Format, Size: contents.Size}
		}
	})
}

// PlanImage notes a change of the cache, and says what it means for hosts.
func (p *Planner) PlanImage(ctx context.Context, change ImageChange) (notices plan.Notices) {
	use, prior := change.Use, change.Prior
	if change.Fills {
		p.ledger.with(func(l *ledger) { *l.image(use.Image.URL) = imageEntry{fill: &use} })
	}
	if unchecked := p.Caches.UncheckedDigests(use); len(unchecked) > 0 && (change.Fills || (prior != nil && use.HasNewDigest(*prior))) {
		notices.Warn("A digest of "+use.Source.Name+" is not checked",
			`With fill = "external", the provider does not see the download, so it cannot check %s. Only the bootstrap host's downloader can. `+
				"The provider checks uncompressed_sha256, if it can reach the bootstrap host.", strings.Join(unchecked, " or "))
	}
	if prior == nil || change.Undecided {
		return notices
	}
	if err := p.Caches.CheckName(ctx, use, *prior); err != nil {
		notices.Fail("layout", "Unable to cache image", "In the cache, %v.", err)
		return notices
	}
	switch use.Succeeds(*prior) {
	case imagecache.URLFollowsContent:
	case imagecache.OtherSourceSameURL:
		notices = append(notices, p.sameURLNotices(ctx, use, *prior)...)
	case imagecache.SameSourceOtherURL:
		notices.Warn("Image "+use.Source.Name+" gets a new URL",
			"Its source is the same, but the layout, or the digest that the URL follows from, is not. Hosts that use it are written again even if the content is the same. "+
				"To spare them, make this edit together with the next upgrade.")
	}
	return notices
}

// sameURLNotices is for a layout in which another source, or another digest, leaves the image's URL as it is.
func (p *Planner) sameURLNotices(ctx context.Context, use, prior imagecache.Use) (notices plan.Notices) {
	const summary = "The new image would have the old one's URL"
	switch external := use.Filler == imagecache.ByDownloader; {
	case external && use.Source.Given.UncompressedSHA256 == "":
		notices.Fail("source_url", summary,
			`The source or the digest of %s has changed, but with fill = "external" its URL follows from the file's name alone. Hosts would keep the old image. `+
				`Set layout = "versioned", and fetch the image with "cache fetch --layout versioned". If it is the same image, give its uncompressed_sha256.`, use.Source.Name)
	case external:
		notices.Warn("Deployed hosts keep the old image",
			`The source of %s has changed and its URL in the cache has not, so only later deploys get the new content. With layout = "versioned", new content upgrades the hosts.`, use.Source.Name)
	case use.Contradicts(prior):
		if named, err := p.HostImageURLs(ctx); err != nil || slices.ContainsFunc(named, use.IsAt) {
			notices.Fail("layout", summary,
				`The digest of %s has changed, and layout = %q would put the new image in the place of one that hosts may have been deployed from. `+
					`Remove layout, so that the new image gets a URL of its own and the hosts are upgraded.`, use.Source.Name, use.Layout)
		}
	}
	return notices
}

// imageNotices is about the image of a deployment. writes says that the plan puts it on a disk.
func (p *Planner) imageNotices(want Wanted, writes bool) plan.Notices {
	if !writes {
		return nil
	}
	return plan.CheckImage(want.InstanceInfo, p.factsOf(want.InstanceInfo.Text("image_source")).Format)
}

// pendingFills returns those of a deployment's images that are not in their cache until apply.
func (p *Planner) pendingFills(want Wanted) (fills []imagecache.Use) {
	p.ledger.with(func(l *ledger) {
		for _, url := range plan.ImageURLs(want.InstanceInfo) {
			if entry := l.images[url]; entry != nil && entry.fill != nil {
				fills = append(fills, *entry.fill)
			}
		}
	})
	return fills
}

// HostImageURLs returns the URLs that the nodes in Ironic were deployed from.
func (p *Planner) HostImageURLs(ctx context.Context) (urls []string, err error) {
	if !p.Reaches(ctx) {
		return nil, errNoAnswer
	}
	nodes, _, _, err := p.Client.ForRefresh().AllNodes(ctx, "uuid,instance_info")
	for _, node := range nodes {
		urls = append(urls, plan.ImageURLs(node.InstanceInfo())...)
	}
	return urls, err
}

package planner

import (
	"context"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
)

// imageEntry is what a run knows of one URL of the cache.
type imageEntry struct {
	// fill is set while the image is not in its cache until apply.
	fill   *imagecache.Use
	format bootimage.Format
	// unplanned says that the cache resource has been refreshed and not planned yet. A tainted one stays so.
	unplanned bool
	// renewed says that a replacement may fetch other content for the same URL. It is cleared once the plan has warned of
	// that.
	renewed bool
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
	// Fills says that apply fills the cache, and Replaces that a create is half of a replacement.
	Fills, Replaces bool
	// Undecided says that a digest is not known yet.
	Undecided bool
}

const keepOldImage = "Deployed hosts keep the old image"

const adviseVersions = `so no host is reimaged: deployed hosts keep what they run, and later deploys get the new content. ` +
	`With layout = "versioned" and a digest, or a source URL for each version, new content upgrades the hosts.`

// SawImage notes what the cache holds. refreshed says that a plan of the resource may follow.
func (p *Planner) SawImage(url string, contents imagecache.Contents, refreshed bool) {
	p.ledger.with(func(l *ledger) { *l.image(url) = imageEntry{format: contents.Format, unplanned: refreshed} })
}

// PlanImage notes a change of the cache, and says what it means for hosts.
func (p *Planner) PlanImage(ctx context.Context, change ImageChange) (notices plan.Notices) {
	use, prior := change.Use, change.Prior
	p.ledger.with(func(l *ledger) {
		entry := l.image(use.Image.URL)
		if change.Fills {
			entry.fill, entry.format = &use, ""
		}
		if prior == nil && (change.Replaces || entry.unplanned) {
			entry.renewed = use.Source.Pin() == "" && use.Filler != imagecache.ByDownloader
		}
		if prior != nil {
			l.image(prior.Image.URL).unplanned = false
		}
	})
	if prior == nil || change.Undecided {
		return nil
	}
	if err := p.Caches.CheckName(ctx, use, *prior); err != nil {
		notices.Fail("layout", "Unable to cache image", "In the cache, %v.", err)
		return notices
	}
	switch use.Succeeds(*prior) {
	case imagecache.Plain:
	case imagecache.Unseen:
		notices.Warn(keepOldImage, "The source of %s has changed and its URL in the cache has not, %s", use.Source.Name, adviseVersions)
	case imagecache.Relabelled:
		notices.Warn("Image "+use.Source.Name+" gets a new URL",
			"Its source is the same, but the layout, or the digest that the URL follows from, is not. Hosts that use it are reimaged even if the content is the same. "+
				"To spare them, make this edit together with the next upgrade.")
	}
	return notices
}

// imageNotices is about the image of a deployment. writes says that the plan puts it on a disk.
func (p *Planner) imageNotices(want Wanted, writes bool) (notices plan.Notices) {
	url := want.InstanceInfo.Text("image_source")
	p.ledger.with(func(l *ledger) {
		switch entry := l.image(url); {
		case writes:
			notices = plan.CheckImage(want.InstanceInfo, entry.format)
		case entry.renewed && entry.fill != nil:
			// Terraform drops the warnings of the replacement itself.
			entry.renewed = false
			notices.Warn(keepOldImage, "The cache fetches %s again, and the source may have changed. Its URL in the cache stays, %s", entry.fill.Source.Name, adviseVersions)
		}
	})
	return notices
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

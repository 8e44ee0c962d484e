package planner

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/plan"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// Describe is part of provision.Images. A file that this machine cannot get has no facts.
func (p *Planner) Describe(ctx context.Context, info ironic.Document) (plan.ImageFacts, error) {
	url := info.Text("image_source")
	var err error
	switch facts := p.factsOf(url); {
	case facts.Format != "" || !p.canLookAt(url):
	case p.computes(url) && facts.Size == 0:
		// The bootstrap host may have served nothing yet at an earlier look.
		err = p.readHead(ctx, url)
	case !p.computes(url):
		ctx, cancel := context.WithTimeout(ctx, ownURLTimeout)
		defer cancel()
		err = p.once("head "+url, func() error { return p.readHead(ctx, url) })
	}
	if err != nil {
		return plan.ImageFacts{}, err
	}
	facts := p.factsOf(url)
	return facts, facts.Check(info)
}

func (p *Planner) factsOf(url string) (facts plan.ImageFacts) {
	p.ledger.with(func(l *ledger) { facts = l.image(url).ImageFacts })
	return facts
}

// readHead fails only for what the header shows. CheckServed is what reports a file that is missing.
func (p *Planner) readHead(ctx context.Context, url string) error {
	head, size, failure := imagecache.ReadHead(ctx, p.clientFor(url), url)
	if failure != nil {
		return nil //nolint:nilerr // CheckServed reports it.
	}
	if err := bootimage.CheckHeader(head); err != nil {
		return fmt.Errorf("%s cannot be used: %w", web.Redact(url), err)
	}
	p.ledger.with(func(l *ledger) { l.image(url).ImageFacts = plan.ImageFacts{Format: bootimage.Sniff(head), Size: size} })
	return nil
}

func (p *Planner) clientFor(url string) *http.Client {
	if p.computes(url) {
		return p.Caches.Web
	}
	return p.Caches.Mirrors
}

// Verify is part of provision.Images. It reads the whole image, since the agent finds a wrong
// checksum only after it has written over the host's system.
func (p *Planner) Verify(ctx context.Context, info ironic.Document) error {
	facts, err := p.Describe(ctx, info)
	url := info.Text("image_source")
	checksum := plan.ChecksumToVerify(info, p.computes(url))
	if err != nil || checksum == "" || facts.Size == 0 || !p.canLookAt(url) {
		return err
	}
	return p.once("verify "+url+" "+checksum, func() error {
		digest, err := p.digestOf(ctx, url, checksum)
		if err == nil && digest.Hex != "" {
			p.Caches.Log(ctx, "reading "+web.Redact(url)+" to check its checksum")
			err = imagecache.Verify(ctx, p.clientFor(url), url, digest)
		}
		if imagecache.UnlessUnreachable(err) != nil {
			return fmt.Errorf("%w. Correct the checksum or the image_source in instance_info", err)
		}
		return nil
	})
}

// digestOf returns no digest for an algorithm that we do not compute, or a checksum that we cannot get.
func (p *Planner) digestOf(ctx context.Context, url, checksum string) (bootimage.Digest, error) {
	if !strings.Contains(checksum, "://") {
		return bootimage.DigestOf(checksum), nil
	}
	source, invalid := bootimage.ParseSource(url)
	if invalid != nil || !p.canLookAt(checksum) {
		return bootimage.Digest{}, nil //nolint:nilerr // The cache's rules for names do not bind Ironic.
	}
	return imagecache.ReadListed(ctx, p.clientFor(checksum), checksum, source)
}

// uncheckedChecksum says, once for each image, that apply cannot make the check of Verify.
func (p *Planner) uncheckedChecksum(have plan.Deployed, want Wanted) (notices plan.Notices) {
	url := want.InstanceInfo.Text("image_source")
	if plan.ChecksumToVerify(want.InstanceInfo, p.computes(url)) == "" || len(plan.ImageChanges(have.InstanceInfo, want.InstanceInfo)) == 0 {
		return nil
	}
	p.ledger.with(func(l *ledger) {
		if entry := l.image(url); !entry.saidUnchecked && (!p.canLookAt(url) || (entry.Size == 0 && entry.fill == nil)) {
			entry.saidUnchecked = true
			notices.Warn("The image's checksum is not checked beforehand",
				"This machine does not read %s, so only Ironic's agent compares it with the checksum in instance_info. "+
					"If that is wrong, the first host is lost until you correct it.", web.Redact(url))
		}
	})
	return notices
}

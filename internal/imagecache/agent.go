package imagecache

import (
	"context"
	"fmt"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// AgentFile is the kernel or the ramdisk of the agent.
type AgentFile struct {
	SourceURL string
	// ChecksumListURL, if set, is where the file's digest is published.
	ChecksumListURL string
	// Path is one of bootimage's agent paths.
	Path string
	// Report may be nil.
	Report func(Progress)
}

// PlaceAgent publishes the agent's files as they are, in place of any others. A kernel does not boot with another
// version's ramdisk, so it publishes none until it has them all. It downloads each again unless its URL has a
// digest, because the Ironic project publishes new agents at the same URLs.
func (s Store) PlaceAgent(ctx context.Context, files ...AgentFile) ([]Entry, error) {
	entries, staged := make([]Entry, len(files)), map[slot]*record{}
	for i, file := range files {
		if !bootimage.IsAgentPath(file.Path) {
			return nil, fmt.Errorf("%q is not the path of the agent's kernel or ramdisk", file.Path)
		}
		source, err := bootimage.ParseSource(file.SourceURL)
		if err != nil {
			return nil, err
		}
		want := wanted{source: source, path: file.Path, agentFile: true}
		if err := parseOptional(&want.listURL, "checksum URL", file.ChecksumListURL, bootimage.ParseListURL); err != nil {
			return nil, err
		}
		if want.listed, err = s.readList(ctx, want); err != nil {
			return nil, fmt.Errorf("reading the published digest of %s: %w", source, err)
		}
		place, err := s.slotOf(want)
		if err != nil {
			return nil, err
		}
		unlock, err := place.lock(ctx)
		if err != nil {
			return nil, err
		}
		defer unlock() // A staged file lasts as long as its lock.

		held, err := place.readRecord()
		if err != nil {
			return nil, err
		}
		if want.pinned() && place.check(held, want) == nil {
			entries[i] = held.Entry
			continue
		}
		got, err := s.fetch(ctx, place, want, file.Report)
		if err != nil {
			return nil, fmt.Errorf("fetching %s: %w. The cache keeps the agent that it had", source, err)
		}
		entries[i], staged[place] = got.Entry, newRecord().with(want, got)
	}
	for place, next := range staged {
		if err := place.publish(next); err != nil {
			return nil, fmt.Errorf("publishing %s: %w", place.path, err)
		}
	}
	return entries, nil
}

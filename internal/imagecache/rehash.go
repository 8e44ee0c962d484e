package imagecache

import (
	"context"
	"os"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// rehash reads the image in the slot, and returns a record for it if it is still the one that is wanted. So a
// cache that was copied or restored needs no mirror, although its files have other times or have lost their record.
func (s slot) rehash(ctx context.Context, held *record, want wanted) *record {
	if held == nil && want.checksum == "" || held != nil && s.checkRecord(held, want) != nil {
		return nil
	}
	file, size, err := openRegular(s.image)
	if err != nil {
		return nil
	}
	defer file.Close()
	sums := hashes{}
	sums.addIf(true, bootimage.SHA256)
	sums.addIf(want.md5, bootimage.MD5)
	info, err := os.Stat(s.image)
	if err != nil || held != nil && size != held.Size || fanOut(ctx, file, sums.writers()...) != nil {
		return nil
	}
	found := sums.digests()
	entry := Entry{Path: s.path, Size: size, SHA256: found.of(bootimage.SHA256), MD5: found.of(bootimage.MD5), Format: bootimage.Identify(file)}

	next := record{Users: map[string]recordUser{}, Sources: []string{want.source.Identity()}, Listed: want.listURL != ""}
	switch {
	case held != nil && held.SHA256 == entry.SHA256:
		next = *held
	case held != nil || !entry.has(want.checksum):
		return nil
	case want.verify(found, found) != nil:
		return nil // Only the download could show that it has the digest which is asked for.
	default:
		next.Downloads = []string{entry.SHA256}
	}
	next.Entry, next.Modified = entry, info.ModTime()
	return &next
}

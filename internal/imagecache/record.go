package imagecache

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// record is what the cache knows of a published file. It holds no secret.
type record struct {
	Entry
	Modified time.Time `json:"modified"`
	// Sources are the identities of the sources that give this image.
	Sources []string `json:"sources"`
	// Downloads are the SHA-256 digests of the downloads that unpack to it.
	Downloads []string `json:"downloads"`
	// OtherDownloads and OtherDigests are the digests of other algorithms that were asked for, of the downloads and of the image.
	OtherDownloads digests `json:"other_downloads,omitempty"`
	OtherDigests   digests `json:"other_digests,omitempty"`
	// Listed says that a vendor's checksum list has vouched for the image.
	Listed bool `json:"listed,omitempty"`

	Users map[string]recordUser `json:"users"`
	// Adopted says that someone else put the same image there first, so it outlives its users.
	Adopted bool `json:"adopted,omitempty"`
	// Unclaimed says that the image has had no user but pendingUser, so no host can have come from it.
	Unclaimed bool `json:"unclaimed,omitempty"`
}

type recordUser struct {
	Pinned bool `json:"pinned"`
}

func newRecord() *record { return &record{Users: map[string]recordUser{}} }

// with makes the record describe an image that was just fetched.
func (r *record) with(want wanted, got fetched) *record {
	r.Entry, r.Modified = got.Entry, got.modified
	r.addDigests(got)
	r.add(want)
	return r
}

func (r *record) add(want wanted) {
	r.Unclaimed = r.Unclaimed && want.user == pendingUser
	r.Sources = withMember(r.Sources, want.source.Identity())
	r.Users[want.user] = recordUser{Pinned: want.pinned()}
	r.Listed = r.Listed || want.listURL != ""
}

func (r *record) addDigests(got fetched) {
	for _, digest := range got.downloads {
		if digest.Algorithm == bootimage.SHA256 {
			r.Downloads = withMember(r.Downloads, digest.Hex)
		} else {
			r.OtherDownloads = withMember(r.OtherDownloads, digest)
		}
	}
	if hex := got.image.of(bootimage.SHA512); hex != "" {
		r.OtherDigests = digests{{Algorithm: bootimage.SHA512, Hex: hex}}
	}
}

func (r *record) digests() (image, downloads digests) {
	downloads = slices.Clone(r.OtherDownloads)
	for _, hex := range r.Downloads {
		downloads = append(downloads, bootimage.Digest{Algorithm: bootimage.SHA256, Hex: hex})
	}
	return append(digests{{Algorithm: bootimage.SHA256, Hex: r.SHA256}}, r.OtherDigests...), downloads
}

// comesFrom reports whether the source is known to give this image.
func (r *record) comesFrom(want wanted) bool {
	return slices.Contains(r.Sources, want.source.Identity()) || (r.mayComeFrom(want) && want.checksum != "" && r.has(want.checksum))
}

// mayComeFrom reports whether the record names a source that differs at most in parameters, which earlier releases did not store.
func (r *record) mayComeFrom(want wanted) bool {
	return slices.ContainsFunc(r.Sources, func(identity string) bool {
		former, _, _ := strings.Cut(identity, "#")
		return former == want.source.FormerIdentity()
	})
}

func withMember[T comparable](set []T, member T) []T {
	if slices.Contains(set, member) {
		return set
	}
	return append(set, member)
}

// readRecord returns nil if there is none.
func (s slot) readRecord() (*record, error) {
	if _, err := s.readFormat(); err != nil {
		return nil, err
	}
	content, err := os.ReadFile(s.own(recordSuffix))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var held record
	if json.Unmarshal(content, &held) != nil || held.Path != s.path || len(held.Sources) == 0 || held.Users == nil {
		return nil, fmt.Errorf("the record of %s is damaged: remove %s and fill the cache again", s.path, s.own(recordSuffix))
	}
	return &held, nil
}

func (s slot) writeRecord(held *record) error {
	content, err := json.MarshalIndent(held, "", "  ")
	if err != nil {
		return err
	}
	staged := s.own(recordSuffix + unfinishedSuffix)
	if err := writeSynced(staged, content); err != nil {
		return err
	}
	return renameSynced(staged, s.own(recordSuffix))
}

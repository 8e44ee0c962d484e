package imagecache

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

func useOf(t *testing.T, dir, url string, layout bootimage.Layout, given bootimage.Digests) Use {
	source, err := bootimage.ParseSource(url)
	storeMust(t, err)
	source.Given = given
	return Use{ID: "id", Filler: ByDirectory, Directory: dir, Source: source, SourceURL: url, Layout: layout}
}

func TestAKeptImageNamesItsPlaceAndNoSecret(t *testing.T) {
	const url = "https://me:hush@m/a%20b/os.raw.xz?version=2&signature=hush"
	one, other, long := storeDigest(nil), storeDigest(smallDisk), sha512Of(nil)
	for _, layout := range []bootimage.Layout{bootimage.LayoutCached, bootimage.LayoutVersioned} {
		for _, query := range []string{"", "&sha256=" + other, "&sha512=" + long} {
			for _, given := range []bootimage.Digests{{}, {SHA256: one}, {UncompressedSHA256: one, SHA512: long}, {SHA512: long}} {
				use := useOf(t, "cache", url+query, layout, given)
				kept := use.kept()
				if want, err := kept.Request.parse(); err != nil || want.path != use.path() || strings.Contains(fmt.Sprint(kept), "hush") {
					t.Errorf("%s with %+v: %+v, %v", query, given, kept, err)
				}
			}
		}
	}
}

func TestNoVersionIsRetiredWhileIronicCannotBeAsked(t *testing.T) {
	dir := t.TempDir()
	version := func(name string) Use {
		return useOf(t, dir, "http://m/"+name+"/os", bootimage.LayoutVersioned, bootimage.Digests{})
	}
	for failure, want := range map[error]int{nil: 1, errors.New("no answer"): 2} {
		kept, err := new(Caches).Retire(t.Context(), version("v3"), version("v2"), []Kept{version("v1").kept()},
			func(context.Context) ([]string, error) { return nil, failure })
		if err != nil || len(kept) != want || kept[0] != version("v2").kept() {
			t.Errorf("with %v: %+v, %v", failure, kept, err)
		}
	}
}

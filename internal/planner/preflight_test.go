package planner

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

func TestServerThatDoesNotAnswerCountsOnlyWhereTheEarlierOneDoes(t *testing.T) {
	images, closed := testbed.NewImages(t, "127.0.0.1"), netip.MustParseAddrPort(testbed.ClosedAddress(t))
	images.Add("/os", "a system")
	served, missing, silent := images.URL+"/os", images.URL+"/typo", "http://"+closed.String()+"/os"
	bootstrap := &bootimage.Host{IP: closed.Addr(), Port: int(closed.Port())}
	for name, c := range map[string]struct {
		earlier, url   string
		outside, fails bool
	}{
		"served":                             {url: served},
		"served, and the earlier is silent":  {earlier: silent, url: served},
		"missing":                            {url: missing, fails: true},
		"missing, and the earlier is silent": {earlier: silent, url: missing, fails: true},
		"silent, with no earlier":            {url: silent},
		"silent, like the earlier":           {earlier: silent + "-old", url: silent},
		"silent, and the earlier is served":  {earlier: served, url: silent, fails: true},
		"silent, and the earlier is missing": {earlier: missing, url: silent, fails: true},
		"silent, and the earlier is masked":  {earlier: served + "?token=******", url: silent},
		"silent, and the earlier is a file":  {earlier: "file:///os", url: silent},
		"silent, on the bootstrap host":      {url: bootstrap.URL(testbed.KernelPath), fails: true},
		"a file on the conductor":            {earlier: served, url: "file:///os"},
		"under wait_for_images = false":      {earlier: served, url: missing, outside: true},
	} {
		p := &Planner{Bootstrap: bootstrap, Caches: &imagecache.Caches{Web: &http.Client{}, Mirrors: &http.Client{}, Outside: c.outside}}
		err := p.CheckServed(t.Context(), c.earlier, served, c.url)
		if (err != nil) != c.fails || (err != nil && (!strings.Contains(err.Error(), c.url) || !strings.Contains(err.Error(), "wait_for_images"))) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

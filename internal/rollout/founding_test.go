package rollout

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

// The simulation has the founding of whole groups. These are the markers that a kill leaves only in a narrow window.
func TestWhoFounds(t *testing.T) {
	type parts = [3]marker.Founding
	const follower, candidate, founder = marker.Follower, marker.Candidate, marker.Founder
	for name, c := range map[string]struct {
		// Host h1 asks. No member passes its check.
		stored    parts
		unchecked bool
		want      marker.Founding
		refusal   string
	}{
		"a candidate goes on":                  {stored: parts{follower, candidate, follower}, want: founder},
		"a candidate of another run stays one": {stored: parts{follower, follower, candidate}, want: follower},
		"the higher of two withdraws":          {stored: parts{candidate, candidate, follower}, want: follower},
		"the lower of two waits for that":      {stored: parts{follower, candidate, candidate}, refusal: "make h2 the founder"},
		"a candidate yields to a founder":      {stored: parts{follower, candidate, founder}, want: follower},
		"the founder has left, maybe ready":    {stored: parts{follower, follower, follower}, want: follower},
		"the founder has left unready":         {stored: parts{marker.Vacancy, follower, follower}, want: founder},
		"a marker of an earlier release":       {stored: parts{"", founder, follower}, want: marker.HasRun},
		"a marker of a later release":          {stored: parts{"unknown", founder, follower}, want: marker.HasRun},
		"a member cannot be checked":           {stored: parts{follower, founder, follower}, unchecked: true, refusal: "h0 cannot be checked"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(len(c.stored))
			for i, part := range c.stored {
				s.members[i].Founding, s.failing[s.members[i].Name] = part, true
			}
			if c.unchecked {
				s.members[0].CheckDigest = "of a command"
			}
			run := s.run()
			run.ChangeFounding = func(_ context.Context, member Member, part marker.Founding) error {
				s.members[member.Name[1]-'0'].Founding = part
				return nil
			}
			got, err := run.Elect(t.Context(), Host{UUID: "h1", Name: "h1", Settings: settingsOf("h1", 1)}, func(_ context.Context, part marker.Founding) error {
				s.members[1].Founding = part
				return nil
			})
			if got != c.want || (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
				t.Errorf("%s: got %q, want %q: %v", name, got, c.want, err)
			}
			if got == founder && (s.members[1].Founding != founder || s.members[0].Founding != follower) {
				t.Errorf("%s: the markers are %v", name, s.members)
			}
		})
	}
}

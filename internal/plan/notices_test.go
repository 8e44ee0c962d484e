package plan

import (
	"strings"
	"testing"
)

var wipesAllowed = Policy{AllowWipe: true}

// says compares the notices with "SUMMARY; SUMMARY", where an error starts with "!".
func says(t *testing.T, notices Notices, want string) {
	t.Helper()
	var summaries []string
	for _, notice := range notices {
		if notice.Error {
			notice.Summary = "!" + notice.Summary
		}
		summaries = append(summaries, notice.Summary)
		// A detail ends with a full stop, or with a line of HCL to add.
		last := notice.Detail[strings.LastIndex(notice.Detail, "\n")+1:]
		if (!strings.HasSuffix(last, ".") && !strings.HasPrefix(last, "  ")) || strings.Contains(notice.Detail, "%!") {
			t.Errorf("%q has the detail %q", notice.Summary, notice.Detail)
		}
	}
	if got := strings.Join(summaries, "; "); got != want {
		t.Errorf("it says %q, want %q", got, want)
	}
}

func TestLongListsAreCounted(t *testing.T) {
	for words, want := range map[string]string{"": "", "a": "a", "a b": "a or b", "a b c d e f": "a, b, c, d, e or f", "a b c d e f g": "a, b, c, d, e or 2 more"} {
		if got := listed(strings.Fields(words), "or"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

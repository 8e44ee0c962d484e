package testbed_test

import (
	"runtime"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/test/testbed"
)

// endingTest notes how a test would have ended.
type endingTest struct {
	testing.TB
	ending chan string
}

func (e endingTest) Skip(...any)           { e.ending <- "skipped"; runtime.Goexit() }
func (e endingTest) Fatalf(string, ...any) { e.ending <- "failed"; runtime.Goexit() }

func TestOldTerraformFailsATestUnlessItWasChosen(t *testing.T) {
	for _, row := range []struct{ oldest, chosen, want string }{
		{"1.0.0", "", "ran"},
		{"1.0.0", "1", "ran"},
		{"99.0.0", "", "failed"},
		{"99.0.0", "1", "skipped"},
	} {
		t.Setenv("IRONIC_TEST_OLDER_TERRAFORM", row.chosen)
		ending := make(chan string)
		w := testbed.NewWorkspace(endingTest{t, ending})
		go func() {
			w.RequireVersion(row.oldest, "features")
			ending <- "ran"
		}()
		if got := <-ending; got != row.want {
			t.Errorf("%+v: the test %s", row, got)
		}
	}
}

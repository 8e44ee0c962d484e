// Package savedplan reads what "terraform show -json" prints of a saved plan, and finds the hosts
// that the plan may take down or write. It asks neither Terraform nor Ironic.
package savedplan

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// MaxSize is the most input that Read takes, in bytes.
const MaxSize = 1 << 30

// Usage says how to make the input.
const Usage = `Run "terraform plan -out=saved", then "terraform show -json saved | terraform-provider-ironic check-plan"`

// zipSignature opens the file that "terraform plan -out" writes.
const zipSignature = "PK\x03\x04"

// Plan is a saved plan.
type Plan struct{ document document }

// document is the part of Terraform's JSON that matters here.
type document struct {
	FormatVersion string `json:"format_version"`
	// PlannedValues is in every plan, even an empty one, and in no state.
	PlannedValues *struct{} `json:"planned_values"`
	// LogLevel is in each line that "terraform plan -json" prints.
	LogLevel string `json:"@level"`
	// Lineage is in a state file.
	Lineage string `json:"lineage"`
	Errored bool   `json:"errored"`

	PriorState struct {
		Values struct {
			Root stateModule `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`
	Changes         []resourceChange `json:"resource_changes"`
	DeferredChanges []struct {
		Change resourceChange `json:"resource_change"`
	} `json:"deferred_changes"`
	Invocations         []invocation `json:"action_invocations"`
	DeferredInvocations []struct {
		Invocation invocation `json:"action_invocation"`
	} `json:"deferred_action_invocations"`
}

// block identifies a resource or an action.
type block struct {
	Address  string `json:"address"`
	Type     string `json:"type"`
	Provider string `json:"provider_name"`
}

type stateModule struct {
	Resources []struct {
		block
		Values    any `json:"values"`
		Sensitive any `json:"sensitive_values"`
	} `json:"resources"`
	Children []stateModule `json:"child_modules"`
}

type resourceChange struct {
	block
	Mode   string `json:"mode"`
	Change struct {
		Actions         []string `json:"actions"`
		Before          any      `json:"before"`
		BeforeSensitive any      `json:"before_sensitive"`
		After           any      `json:"after"`
		AfterUnknown    any      `json:"after_unknown"`
		AfterSensitive  any      `json:"after_sensitive"`
	} `json:"change"`
}

type invocation struct {
	block
	Values    any `json:"config_values"`
	Unknown   any `json:"config_unknown"`
	Sensitive any `json:"config_sensitive"`
}

// Read takes UTF-8, or UTF-16 with a BOM. Its errors quote none of the input, which holds secrets.
func Read(input io.Reader) (Plan, error) { return read(input, MaxSize) }

func read(input io.Reader, limit int64) (Plan, error) {
	limited := &io.LimitedReader{R: input, N: limit + 1}
	text := bufio.NewReader(usertext.NewReader(limited))
	if start, _ := text.Peek(len(zipSignature)); string(start) == zipSignature {
		return Plan{}, notAPlan("is the saved plan itself, not its JSON")
	}

	var found document
	decoder := json.NewDecoder(text)
	err := decoder.Decode(&found)
	_, afterEnd := decoder.Token()
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch major, _, _ := strings.Cut(found.FormatVersion, "."); {
	case limited.N == 0:
		return Plan{}, fmt.Errorf("the input is larger than %d MiB. Split the configuration, and check the plan of each part", limit>>20)
	case errors.Is(err, io.EOF):
		return Plan{}, notAPlan("is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Plan{}, notAPlan("is cut short")
	case errors.As(err, &syntax):
		return Plan{}, notAPlan("is not JSON")
	case err != nil && !errors.As(err, &mismatch):
		return Plan{}, fmt.Errorf("cannot read the input: %w", err)
	case found.LogLevel != "":
		return Plan{}, notAPlan(`is the log that "terraform plan -json" prints`)
	case found.FormatVersion != "" && major != "1":
		return Plan{}, errors.New(`the input's format_version is not 1.x, the only one that this release reads. ` +
			`Run "terraform show -json" with Terraform 1.3 or later; if yours is later, run the check-plan of a newer provider`)
	case found.Lineage != "" || (found.FormatVersion != "" && found.PlannedValues == nil && err == nil):
		return Plan{}, notAPlan("is a state, not a plan")
	case found.FormatVersion == "" || err != nil:
		return Plan{}, notAPlan("is JSON, but not that of a plan")
	case !errors.Is(afterEnd, io.EOF):
		return Plan{}, notAPlan("goes on after the plan")
	case found.Errored:
		return Plan{}, errors.New(`the plan failed, so it may lack changes. Correct its errors, and run "terraform plan -out=saved" again`)
	}
	return Plan{found}, nil
}

func notAPlan(problem string) error { return fmt.Errorf("the input %s. %s", problem, Usage) }

// Defers reports whether Terraform has left changes that it could not plan yet to a later plan.
// A plan under -target defers none: its apply does only what it shows.
func (p Plan) Defers() bool {
	return len(p.document.DeferredChanges)+len(p.document.DeferredInvocations) > 0
}

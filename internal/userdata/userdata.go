// Package userdata fetches, unpacks, checks and compares the user data of a config drive.
package userdata

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// MaxBytes leaves room in the agent's 64 MiB config drive.
const MaxBytes = 16 << 20

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)

// Identity is the text without what an editor or a checkout on another system
// changes: the byte order mark and the kind of line end. Stored digests depend on it.
func Identity(data string) string { return strings.ReplaceAll(usertext.Decode(data), "\r\n", "\n") }

// Check refuses data that cannot go into a config drive.
func Check(data string) error {
	if len(data) > MaxBytes {
		return errTooLarge
	}
	if !utf8.ValidString(data) {
		return errors.New("it is not UTF-8 text, and Ironic's JSON config drive takes nothing else")
	}
	return nil
}

package provider

import (
	"fmt"
	"strings"
)

// stateVersion starts at 1, because both older providers stored version 0.
const stateVersion = 1

// secondNameNote opens the description of a type's name in the older provider.
func secondNameNote(typeName string) string {
	first, isSecond := strings.CutSuffix(typeName, "_v1")
	if !isSecond {
		return ""
	}
	return fmt.Sprintf("A second name of `%s`, for configurations of the older provider. ", first)
}

package userdata

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	// ignitionStart also matches a config that does not parse.
	ignitionStart   = regexp.MustCompile(`(?s)^\s*\{.*"ignition"\s*:\s*\{`)
	ignitionVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.-]+)?$`)
)

func readIgnition(text string) (Reading, bool) {
	if !ignitionStart.MatchString(text) {
		return Reading{}, false
	}
	var config struct {
		Ignition *struct{ Version any }
		Storage  struct{ Files []struct{ Path string } }
	}
	reading := Reading{Program: Ignition}
	// A value of the wrong type is left for Ignition to judge, and decoding goes on past it.
	if syntax := new(json.SyntaxError); errors.As(json.Unmarshal([]byte(text), &config), &syntax) {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		reading.Broken = fmt.Errorf("it is an Ignition config whose JSON does not parse on line %d; check the commas and the quotes, or write it with jsonencode", line)
		return reading, true
	}
	if config.Ignition == nil {
		return Reading{}, false
	}
	if version, _ := config.Ignition.Version.(string); !ignitionVersion.MatchString(version) {
		reading.Broken = errors.New(`it is an Ignition config without a valid ignition.version; write three numbers in quotes, such as "3.2.0"`)
	}
	for _, file := range config.Storage.Files {
		reading.NamesHost = reading.NamesHost || file.Path == "/etc/hostname"
	}
	return reading, true
}

package userdata

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	// ignitionStart also matches a config that does not parse, such as one below a comment.
	ignitionStart   = regexp.MustCompile(`^(?:\s*(?://|#).*\n)*\s*\{(?s:.*)"ignition"\s*:\s*\{`)
	ignitionVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.-]+)?$`)
)

func readIgnition(text string) (Reading, bool) {
	if !ignitionStart.MatchString(text) {
		return Reading{}, false
	}
	var config struct {
		Ignition *struct{ Version any }
		Storage  struct {
			Files, Directories []struct {
				Path string
				Mode int
			}
		}
	}
	reading := Reading{Program: Ignition}
	err := json.Unmarshal([]byte(text), &config)
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		reading.Broken = fmt.Errorf("it is an Ignition config whose JSON does not parse on line %d; check the commas and the quotes, remove any comment, or write it with jsonencode", line)
		return reading, true
	}
	if config.Ignition == nil {
		return Reading{}, false
	}
	if version, _ := config.Ignition.Version.(string); !ignitionVersion.MatchString(version) {
		reading.Broken = errors.New(`it is an Ignition config without a valid ignition.version; write three numbers in quotes, such as "3.2.0"`)
	}
	if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
		reading.Broken = fmt.Errorf("it is an Ignition config in which %s has the wrong type; files and directories are lists, "+
			"and a mode is a whole decimal number without quotes, such as 420 for 0644", strings.ToLower(wrong.Field))
	}
	for _, file := range config.Storage.Files {
		reading.NamesHost = reading.NamesHost || file.Path == "/etc/hostname"
	}
	return reading, true
}

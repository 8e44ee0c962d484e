package hardware

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// Firmware is a file to flash onto one part of a host.
type Firmware struct {
	Component string `json:"component"`
	URL       string `json:"url"`
	// Wait is how many seconds Ironic leaves the part alone afterwards.
	Wait int64 `json:"wait,omitempty"`
}

// ParseComponent reads a part's name. The ID of a network card keeps its letter case.
func ParseComponent(text string) (string, error) {
	kind, id, hasID := strings.Cut(usertext.Trim(text), ":")
	switch kind, id = strings.ToLower(usertext.Trim(kind)), usertext.Trim(id); {
	case !hasID && (kind == "bios" || kind == "bmc"):
		return kind, nil
	case kind == "nic" && id != "":
		return "nic:" + id, nil
	default:
		return "", fmt.Errorf("%.80q is not bios, bmc or nic:ID", text)
	}
}

const maxFirmwareURLBytes = 8 << 10

// ParseFirmwareURL checks where a firmware file is. Errors never repeat the URL, which may hold a token.
func ParseFirmwareURL(text string) (string, error) {
	text = usertext.Trim(text)
	address, err := url.Parse(text)
	switch {
	case len(text) > maxFirmwareURLBytes:
		return "", fmt.Errorf("the URL is longer than the limit of %d bytes", maxFirmwareURLBytes)
	case err != nil || !slices.Contains([]string{"http", "https", "swift", "file"}, address.Scheme) || (address.Host == "" && address.Scheme != "file"):
		return "", errors.New("expected an http, https, swift or file URL, such as http://172.22.0.2/firmware/bios.bin")
	case strings.ContainsAny(text, " \t"):
		return "", errors.New("the URL holds a space; write it as %20")
	case address.Path == "" || strings.HasSuffix(address.Path, "/"):
		return "", errors.New("the URL names no file")
	default:
		return text, nil
	}
}

// FirmwareSteps returns the step that flashes the files in their order, or none for no files.
func FirmwareSteps(files []Firmware) []Step {
	if len(files) == 0 {
		return nil
	}
	return []Step{{Interface: "firmware", Step: "update", Args: map[string]any{"settings": files}}}
}

// FirmwareOf returns the files that steps from FirmwareSteps or ParseManualSteps flash.
func FirmwareOf(steps []Step) (files []Firmware) {
	for _, step := range steps {
		settings, _ := step.Args["settings"].([]Firmware)
		files = append(files, settings...)
	}
	return files
}

// FirmwareURLs returns the URLs of FirmwareOf.
func FirmwareURLs(steps []Step) (urls []string) {
	for _, file := range FirmwareOf(steps) {
		urls = append(urls, file.URL)
	}
	return urls
}

func parseFirmwareSettings(text string) ([]Step, error) {
	var items []json.RawMessage
	if err := decodeDocument(text, &items); err != nil {
		return nil, err
	}
	files, err := decodeEach("", items, func(file Firmware) (_ Firmware, err error) {
		if file.Component, err = ParseComponent(file.Component); err != nil {
			return file, within("component", err)
		}
		if file.URL, err = ParseFirmwareURL(file.URL); err != nil {
			return file, within("url", err)
		}
		if file.Wait < 0 {
			return file, fieldErrorf("wait", "must not be negative")
		}
		return file, nil
	})
	return FirmwareSteps(files), err
}

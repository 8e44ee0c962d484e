package hardware

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// RootDeviceHints choose the disk to deploy to, in the terms of OpenShift's install-config.
type RootDeviceHints struct {
	DeviceName         string `json:"deviceName"`
	HCTL               string `json:"hctl"`
	Model              string `json:"model"`
	Vendor             string `json:"vendor"`
	SerialNumber       string `json:"serialNumber"`
	WWN                string `json:"wwn"`
	WWNWithExtension   string `json:"wwnWithExtension"`
	WWNVendorExtension string `json:"wwnVendorExtension"`
	MinSizeGigabytes   int64  `json:"minSizeGigabytes"`
	Rotational         *bool  `json:"rotational"`
}

// HintError names the root device hint that is wrong, in snake case.
type HintError struct {
	Hint   string
	Reason string
}

func (e *HintError) Error() string {
	return fmt.Sprintf("root device hint %s: %s", e.Hint, e.Reason)
}

var scsiAddress = regexp.MustCompile(`^\d+:\d+:\d+:\d+$`)

// Ironic returns the hints as the value of a node's properties.root_device.
// The map is empty if no hint is set. Any error is a *HintError.
func (h RootDeviceHints) Ironic() (map[string]any, error) {
	hints := map[string]any{}
	match := func(key, operator, value string) {
		if value = usertext.Trim(value); value != "" {
			hints[key] = operator + " " + value
		}
	}

	if name := usertext.Trim(h.DeviceName); name != "" {
		key, err := deviceNameKey(name)
		if err != nil {
			return nil, err
		}
		match(key, "s==", name)
	}
	if hctl := usertext.Trim(h.HCTL); hctl != "" && !scsiAddress.MatchString(hctl) {
		return nil, &HintError{"hctl", fmt.Sprintf("%q is not host:channel:target:lun, such as 0:2:0:0", hctl)}
	}
	if h.MinSizeGigabytes < 0 {
		return nil, &HintError{"min_size_gigabytes", "must not be negative"}
	}

	match("hctl", "s==", h.HCTL)
	match("model", "<in>", h.Model)
	match("vendor", "<in>", h.Vendor)
	match("serial", "s==", h.SerialNumber)
	match("wwn", "s==", h.WWN)
	match("wwn_with_extension", "s==", h.WWNWithExtension)
	match("wwn_vendor_extension", "s==", h.WWNVendorExtension)
	if h.MinSizeGigabytes > 0 {
		match("size", ">=", strconv.FormatInt(h.MinSizeGigabytes, 10))
	}
	if h.Rotational != nil {
		hints["rotational"] = strconv.FormatBool(*h.Rotational)
	}
	return hints, nil
}

// deviceNameKey picks the hint that can match name. The agent knows a disk by
// its kernel name and its by-path link only.
func deviceNameKey(name string) (string, error) {
	directory, file := path.Split(name)
	if hint := hintForLink(name); hint != "" {
		return "", &HintError{"device_name", fmt.Sprintf("the agent knows no disk by its link in %s; write %s instead", byID, hint)}
	}
	if file == "" || !slices.Contains([]string{"/dev/", "/dev/disk/by-path/"}, directory) {
		return "", &HintError{"device_name", fmt.Sprintf(
			"%q is not directly in /dev/ or /dev/disk/by-path/; to choose a disk by its ID, use wwn or serial_number", name)}
	}
	if strings.HasSuffix(directory, "/by-path/") {
		return "by_path", nil
	}
	return "name", nil
}

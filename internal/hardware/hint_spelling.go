package hardware

import (
	"maps"
	"regexp"
	"strings"
)

// This file turns a disk's identity, as labels, tools and /dev/disk/by-id spell it, into the agent's spelling.

const byID = "/dev/disk/by-id/"

var (
	// wwnForm has a WWN's prefix and its digits. A leading 3 is how SCSI and multipath name a disk by its WWN.
	wwnForm       = regexp.MustCompile(`^(wwn-0x|0x|naa\.|scsi-3|3|nvme-eui\.|eui\.|)([0-9a-f]{16}|[0-9a-f]{32})$`)
	wwnSeparators = regexp.MustCompile(`([0-9a-f])[-: ]`)
	serialLink    = regexp.MustCompile(`^` + byID + `(?:ata|nvme|scsi|usb|virtio)-(.+)$`)
)

// AsAgentSpells returns hints in Ironic's form with each WWN and serial number as the agent has it. A hint that the agent
// could match as it is written stays as it is.
func AsAgentSpells(hints map[string]any) map[string]any {
	hints = maps.Clone(hints)
	for name, value := range hints {
		expression, _ := value.(string)
		operator, values := splitHint(expression)
		if len(values) != 1 || (operator != "" && operator != "s==") {
			continue
		}
		switch spellings := agentSpellings(name, values[0]); {
		case len(spellings) > 1:
			hints[name] = "<or> " + strings.Join(spellings, " <or> ")
		case len(spellings) == 1 && spellings[0] != values[0]:
			hints[name] = "s== " + spellings[0]
		}
	}
	return hints
}

// agentSpellings takes a value in lower case, and returns nothing for one that it does not recognise.
func agentSpellings(hint, value string) []string {
	if link := serialLink.FindStringSubmatch(value); hint == "serial" && link != nil {
		return link[1:]
	}
	if !strings.HasPrefix(hint, "wwn") {
		return nil
	}
	value = strings.TrimPrefix(value, byID)
	form := wwnForm.FindStringSubmatch(value)
	if form == nil {
		form = wwnForm.FindStringSubmatch(wwnSeparators.ReplaceAllString(value, "$1"))
	}
	switch {
	case form == nil:
		return nil
	case strings.HasSuffix(form[1], "eui."):
		return []string{"eui." + form[2]}
	case form[1] == "" && hint == "wwn":
		// Digits alone do not tell a SCSI or SATA disk from an NVMe one.
		return []string{"0x" + form[2], "eui." + form[2]}
	default:
		return []string{"0x" + form[2]}
	}
}

// hintForLink returns the hint that stands for a link in /dev/disk/by-id, or "".
func hintForLink(link string) string {
	link = strings.ToLower(link)
	if !strings.HasPrefix(link, byID) || strings.Contains(link, "-part") {
		return ""
	}
	if wwn := agentSpellings("wwn", link); wwn != nil {
		return `wwn = "` + wwn[0] + `"`
	}
	if serial := agentSpellings("serial", link); serial != nil {
		return `serial_number = "` + serial[0] + `"`
	}
	return ""
}

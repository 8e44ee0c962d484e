package userdata

import (
	"regexp"
	"strings"
)

const (
	maxLabelBytes = 63
	// maxHostNameBytes is the limit of Linux.
	maxHostNameBytes = 64
)

var notInHostName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// HostName makes a valid host name of a node's name, which may be longer and may hold "_" and "~".
// It returns "" if nothing is left.
func HostName(nodeName string) string {
	var labels []string
	for label := range strings.SplitSeq(nodeName, ".") {
		label = strings.TrimLeft(notInHostName.ReplaceAllString(label, "-"), "-")
		if label = strings.TrimRight(label[:min(len(label), maxLabelBytes)], "-"); label != "" {
			labels = append(labels, label)
		}
	}
	if name := strings.Join(labels, "."); len(name) <= maxHostNameBytes {
		return name
	}
	return labels[0]
}

package provision

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// MarkerKey is the key of the provider's notes in a node's or allocation's
// extra, and in a node's instance_info. Markers are a stored format: see
// docs/guides/how-it-works.md before changing one.
const MarkerKey = "terraform_provider_ironic"

// NoteKeys are all the keys that the provider keeps for itself.
var NoteKeys = []string{MarkerKey, allocationNoteKey, rolloutMarkerKey, takeoverKey}

const markerVersion = 1

// markerHeader opens every marker.
type markerHeader struct {
	Version int `json:"version"`
	// Claim is random, and is also in the state of the resource that owns the object.
	Claim string `json:"claim"`
	// Digest is a Fingerprint of what was asked for.
	Digest string `json:"digest"`
}

func newHeader(digest string) markerHeader {
	return markerHeader{Version: markerVersion, Claim: strings.ToLower(rand.Text()), Digest: digest}
}

// readMarker returns the marker in a map, or nil if there is none.
func readMarker[M any](holder ironic.Document) (*M, error) {
	if holder[MarkerKey] == nil {
		return nil, nil
	}
	stored := []byte(holder.Text(MarkerKey))
	var header markerHeader
	if err := json.Unmarshal(stored, &header); err == nil && header.Version > markerVersion {
		return nil, fmt.Errorf("its %s marker has format %d, from a newer release of the provider; upgrade the provider", MarkerKey, header.Version)
	}
	marker := new(M)
	if err := json.Unmarshal(stored, marker); err != nil || header.Version < 1 {
		return nil, fmt.Errorf("its %s marker is damaged; remove that key in Ironic, then import the resource again", MarkerKey)
	}
	return marker, nil
}
